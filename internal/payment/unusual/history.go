package unusual

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// HistoryDays is how long a payee stays known. It covers one who is paid once a year.
const HistoryDays = 400

const (
	// usualOf is how many of a payee's latest payments its usual amount is the median of.
	usualOf = 5
	// smallShare says what is small where no policy does: a tenth of the payment that is being judged.
	smallShare = 10
)

// A LookUp fills a history, by calling [History.Add] with the payer's earlier payments, oldest first.
type LookUp func(*History) error

// A History is what a payer has paid before to the payees of some payments. Its size depends on
// those payments alone, however many earlier ones are added.
type History struct {
	// More means that another history may be looked up after this one, for more payments of the same batch.
	More bool

	orders []order
	// payees has a key for each payee that is sought, and nil for one who has not been paid.
	payees map[payeeKey]*record
	// weights has the greatest weight of the payments to each payee at each destination that is sought.
	weights map[payeeAt]int64
	// unapproved sums those of the same payments that need no approval, also while they are held for another reason.
	unapproved map[payeeAt]int64
}

type payeeAt struct {
	payeeKey
	destination fingerprint.Hash
}

// An earlier payment is evidence of where a payee is paid.
type earlier struct {
	Number             int64
	payee, destination fingerprint.Hash
	// weight is its amount, or more than any amount if it was approved.
	weight int64
}

// A record sums up one payee's earlier payments.
type record struct {
	first, heaviest, latest earlier
	// amounts is a ring of the latest amounts, and count is how many have been put in it.
	amounts [usualOf]int64
	count   int
}

func newHistory(orders []order) *History {
	h := &History{More: len(orders) == ordersPerPage, orders: orders, payees: map[payeeKey]*record{}, weights: map[payeeAt]int64{}, unapproved: map[payeeAt]int64{}}
	for i := range orders {
		for _, key := range orders[i].sought() {
			if key.hash != 0 {
				h.payees[key], h.weights[payeeAt{key, orders[i].destination}] = nil, 0
			}
		}
	}
	return h
}

// SearchKeys yields the match keys under which the payees' earlier payments are indexed.
func (h *History) SearchKeys() iter.Seq[repeat.SearchKey] {
	return func(yield func(repeat.SearchKey) bool) {
		for i := range h.orders {
			f := &h.orders[i].fingerprint
			key := repeat.SearchKey{Group: f.Group, Hash: f.Document}
			if key.Hash == 0 {
				key.Hash = f.Destination
			}
			if !yield(key) {
				return
			}
		}
	}
}

// Seeks reports whether an earlier payment has the name of one of the payees, whatever its case, accents and punctuation.
func (h *History) Seeks(p *Past) bool {
	_, sought := h.payees[payeeKey{hash: p.name}]
	return sought
}

// Add takes in an earlier payment. One that is held, or went unpaid, makes no payee or destination known.
func (h *History) Add(p *Past) {
	if !p.IsEvidence() {
		return
	}
	paid := earlier{p.Number, cmp.Or(p.document, p.name, p.destination), p.destination, p.cents}
	if p.approved {
		paid.weight = math.MaxInt64
	}
	for _, key := range p.filedUnder() {
		r, sought := h.payees[key]
		at := payeeAt{key, p.destination}
		if _, soughtThere := h.weights[at]; soughtThere && !p.needsApproval {
			h.unapproved[at] += p.cents
		}
		if !sought || p.held {
			continue
		}
		if r == nil {
			r = &record{first: paid}
			h.payees[key] = r
		}
		r.add(paid, p.cents)
		if weight, sought := h.weights[at]; sought {
			h.weights[at] = max(weight, paid.weight)
		}
	}
}

func (r *record) add(paid earlier, cents int64) {
	r.latest = paid
	if paid.weight >= r.heaviest.weight {
		r.heaviest = paid
	}
	r.amounts[r.count%usualOf] = cents
	r.count++
}

// usualCents is the median of the latest amounts. Of an even number, it is the lower.
func (r *record) usualCents() int64 {
	amounts := r.amounts
	latest := amounts[:min(r.count, usualOf)]
	slices.Sort(latest)
	return latest[(len(latest)-1)/2]
}

// A verdict is what a history says of one payment.
type verdict struct {
	// usualCents is zero if the payee is new.
	usualCents int64
	// movedFrom is set if the destination is new. It is a payment to one that is known.
	movedFrom earlier
	// unapprovedThere is what earlier batches pay the payee at this destination with no approval.
	unapprovedThere int64
}

// judge asks the payee's document and its name in turn, since a fraudster keeps a supplier's name and
// changes the CNPJ. A payee that is known by neither may still be known by its destination.
func (h *History) judge(o *order, smallCents int64) verdict {
	if smallCents == 0 {
		smallCents = o.AmountCents / smallShare
	}
	v := h.judgeAs(o, smallCents, payeeKey{hash: o.fingerprint.Document})
	// Two people with one name and two CPFs are namesakes.
	if name := (payeeKey{hash: o.name}); !o.isPerson || h.payees[name] != nil {
		named := h.judgeAs(o, smallCents, name, payeeKey{o.name, true})
		v = verdict{cmp.Or(v.usualCents, named.usualCents), cmp.Or(v.movedFrom, named.movedFrom), max(v.unapprovedThere, named.unapprovedThere)}
	}
	if v.usualCents == 0 && o.fingerprint.Document == 0 {
		return h.judgeAs(o, smallCents, payeeKey{hash: o.destination})
	}
	return v
}

// judgeAs takes a destination as known if a payment there, under one of the keys, was approved or was not
// small. If the payee has had no such payment anywhere, only the destination of its first payment is known.
func (h *History) judgeAs(o *order, smallCents int64, keys ...payeeKey) (v verdict) {
	var first, trusted earlier
	isKnown := false
	for _, key := range keys {
		r := h.payees[key]
		if r == nil {
			continue
		}
		if first.Number == 0 || r.first.Number < first.Number {
			first, v.usualCents = r.first, r.usualCents()
		}
		for _, paid := range []earlier{r.heaviest, r.latest} {
			if paid.weight > smallCents && paid.Number > trusted.Number {
				trusted = paid
			}
		}
		v.unapprovedThere = max(v.unapprovedThere, h.unapproved[payeeAt{key, o.destination}])
		isKnown = isKnown || h.weights[payeeAt{key, o.destination}] > smallCents
	}
	switch {
	case isKnown:
	case trusted.Number != 0:
		v.movedFrom = trusted
	case first.destination != o.destination:
		v.movedFrom = first
	}
	return v
}
