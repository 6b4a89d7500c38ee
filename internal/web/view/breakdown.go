package view

import (
	"cmp"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Breakdown says what the counts by state cannot: who is really not paid, and why.
type Breakdown struct {
	// Unpaid is of the kind payment alone.
	Unpaid payment.Tally `json:"unpaid"`
	// Unseen is the refusals and returns that nobody has marked as seen.
	Unseen payment.Tally `json:"unseen"`
	// Parts have every entry once.
	Parts []Part `json:"parts"`
	// Reasons are those of the payments that are unpaid or held, commonest first.
	// A payment with several holds counts under each.
	Reasons []Reason `json:"reasons"`
}

// A Part tallies the entries of one kind in one state.
type Part struct {
	Kind  payment.Kind  `json:"kind"`
	State payment.State `json:"state"`
	payment.Tally
}

// Text counts the part in words: "3 refused", "19,863 copies".
func (p Part) Text(l locale.Locale) string {
	switch p.Kind {
	case payment.KindCopy:
		return l.Text("%d copy|%d copies", p.Count)
	case payment.KindMadeGood:
		return l.Text("%d made good|%d made good", p.Count)
	case payment.KindReordered:
		return l.Text("%d ordered again|%d ordered again", p.Count)
	case payment.KindRepeat:
		return l.Text("%d repeat cancelled|%d repeats cancelled", p.Count)
	case payment.KindReplaced:
		return l.Text("%d replaced|%d replaced", p.Count)
	case payment.KindLeftOut:
		return l.Text("%d left out|%d left out", p.Count)
	case payment.KindDeclined:
		return l.Text("%d declined|%d declined", p.Count)
	case payment.KindInstruction:
		if p.State == payment.Refused {
			return l.Text("%d instruction refused|%d instructions refused", p.Count)
		}
		return l.Text("%d instruction applied|%d instructions applied", p.Count)
	default:
		return l.Text(countsByState[p.State], p.Count)
	}
}

// countsByState has a plural for each, since Portuguese needs one.
var countsByState = map[payment.State]string{
	payment.Settled:   "%d settled|%d settled",
	payment.Pending:   "%d pending|%d pending",
	payment.Scheduled: "%d scheduled|%d scheduled",
	payment.Held:      "%d held|%d held",
	payment.Refused:   "%d refused|%d refused",
	payment.Returned:  "%d returned|%d returned",
	payment.Cancelled: "%d cancelled|%d cancelled",
}

// A Reason tallies the payments in a state that have one code, or one hold.
type Reason struct {
	State payment.State `json:"state"`
	Code  splitter.Code `json:"code,omitzero"`
	Hold  string        `json:"hold,omitzero"`
	payment.Tally
}

// Paused tallies the payments that are held because their batch was paused.
func (b Breakdown) Paused() payment.Tally {
	for _, r := range b.Reasons {
		if payment.HoldNamed(r.Hold) == payment.HoldPaused {
			return r.Tally
		}
	}
	return payment.Tally{}
}

// OfBreakdown describes tallies.
func OfBreakdown(b payment.Breakdown) Breakdown {
	v := Breakdown{Unpaid: b.Sum(payment.Filter{Unpaid: true}), Unseen: b.Unseen(), Reasons: reasonsOf(b)}
	for _, kind := range payment.Kinds {
		for _, state := range payment.States {
			if tally := b.Sum(payment.Filter{Kind: kind, State: state}); tally.Count > 0 {
				v.Parts = append(v.Parts, Part{kind, state, tally})
			}
		}
	}
	return v
}

func reasonsOf(b payment.Breakdown) []Reason {
	reasons := map[Reason]Reason{}
	add := func(key Reason, tally payment.Tally) {
		sum := key
		sum.Tally = reasons[key].Plus(tally)
		reasons[key] = sum
	}
	for group, tally := range b {
		if group.Unpaid() {
			add(Reason{State: group.State, Code: group.Code}, tally)
		}
		for _, hold := range group.Holds.Names() {
			add(Reason{State: group.State, Hold: hold}, tally)
		}
	}
	return slices.SortedFunc(maps.Values(reasons), func(a, b Reason) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.State, b.State), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Hold, b.Hold))
	})
}

// Of adds up the entries of a kind.
func (b Breakdown) Of(kind payment.Kind) (sum payment.Tally) {
	for _, part := range b.Parts {
		if part.Kind == kind {
			sum = sum.Plus(part.Tally)
		}
	}
	return sum
}
