package repeat

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// A pairing matches later payments to earlier ones, one for one, in time that
// grows with their number and not with its square.
type pairing struct {
	later, earlier []Candidate
	// pairs has, for each later payment, the earlier one that it was matched to.
	pairs []pair
	taken []bool
	index index
	// skipped remembers how many of one key's and day's candidates did not fit some traits,
	// so that the next payment with those traits starts after them.
	skipped map[scan]int
}

type pair struct {
	earlier *Candidate
	like    *likeness
}

// copied replaces the likeness of an identical pair that is surely one payment.
var copied = likeness{why: payment.Identical}

func (p pair) isCopy() bool { return p.like == &copied }

func (p pair) repeat(later *Candidate) payment.Repeat {
	return payment.Repeat{Number: later.Number, Original: p.earlier.Number, IsCopy: p.isCopy(), Why: p.like.why}
}

// newPairing reorders earlier. The newest batch is matched first, since a third version of
// a batch corrects the second.
func newPairing(later, earlier []Candidate) *pairing {
	slices.SortFunc(earlier, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(b.Batch.First, a.Batch.First), cmp.Compare(a.Number, b.Number))
	})
	return &pairing{later: later, earlier: earlier, pairs: make([]pair, len(later)), taken: make([]bool, len(earlier))}
}

func (p *pairing) countPairs() (n int) {
	for _, found := range p.pairs {
		if found.like != nil {
			n++
		}
	}
	return n
}

func (p *pairing) match(l *likeness) {
	for _, join := range l.joins {
		p.matchBy(l, join)
	}
}

func (p *pairing) matchBy(l *likeness, join join) {
	ready := false
	for i := range p.later {
		if p.pairs[i].like != nil {
			continue
		}
		later := &p.later[i]
		hash := join.laterHash(later)
		if hash == 0 {
			continue
		}
		if !ready {
			p.indexEarlier(l, join)
			ready = true
		}
		if len(p.index) == 0 {
			return
		}
		best := none
		for day := range l.within(later, p.index.find(l.keyOf(later, hash))) {
			best = min(best, p.firstFit(l, join, later.traits(), day))
		}
		if best != none {
			p.pairs[i] = pair{earlier: &p.earlier[best], like: l}
			p.taken[best] = p.taken[best] || !l.shared
		}
	}
}

const (
	// none is above every position.
	none int32 = math.MaxInt32
	// everyDay is the day under which a payment is indexed if it fits whatever its dates.
	everyDay calendar.Day = 0
	// maxRescan is the most candidates that are scanned again instead of being remembered.
	maxRescan = 8
)

type scan struct {
	first  *indexed
	traits traits
}

// firstFit returns the position of the first of one day's candidates that fits, or none.
func (p *pairing) firstFit(l *likeness, join join, own traits, day index) int32 {
	this, found := scan{&day[0], own}, none
	n := p.skipped[this]
	for ; n < len(day); n++ {
		j := day[n].position
		theirs := p.earlier[j].traits()
		if (l.shared || !p.taken[j]) && (!own.answered || theirs.retried) &&
			(join.allows == nil || join.allows(own, theirs)) && (l.fits == nil || l.fits(own, theirs)) {
			found = j
			break
		}
	}
	if n > maxRescan {
		p.skipped[this] = n
	}
	return found
}

// within yields, a day at a time, the candidates of one key whose dates are close enough to a payment's.
func (l *likeness) within(later *Candidate, candidates index) iter.Seq[index] {
	return func(yield func(index) bool) {
		if len(candidates) == 0 || !candidates.between(everyDay, everyDay).eachDay(yield) || l.days == anyDay {
			return
		}
		for _, day := range later.dates.all() {
			last := day
			if later.dates.everyDayBetween && day == later.dates.first() {
				last = later.dates.last()
			}
			if !candidates.between(day.Plus(-l.days), last.Plus(l.days)).eachDay(yield) {
				return
			}
		}
	}
}

func (p *pairing) indexEarlier(l *likeness, join join) {
	p.index, p.skipped = slices.Grow(p.index[:0], len(p.earlier)), map[scan]int{}
	for j := range p.earlier {
		c := &p.earlier[j]
		if p.taken[j] && !l.shared || l.among == nil && !c.Live || l.among != nil && !l.among(c) {
			continue
		}
		hash := join.earlierHash(c)
		if hash == 0 {
			continue
		}
		days := c.dates.all()
		if l.days == anyDay || l.orOpen && c.open {
			days = []calendar.Day{everyDay}
		}
		for _, day := range days {
			p.index = append(p.index, indexed{l.keyOf(c, hash), day, int32(j)})
		}
	}
	p.index.sort()
}

// keyOf combines what must be equal in a pair.
func (l *likeness) keyOf(c *Candidate, hash fingerprint.Hash) uint64 {
	key := indexKey{payee: hash}
	if l.sameAmount {
		key.cents = c.AmountCents
	}
	return key.sum()
}

// unmatch undoes some of the pairs.
func (p *pairing) unmatch(undo func(pair) bool) {
	freed := map[*Candidate]bool{}
	for i, found := range p.pairs {
		if found.like != nil && undo(found) {
			freed[found.earlier], p.pairs[i] = true, pair{}
		}
	}
	for j := range p.earlier {
		p.taken[j] = p.taken[j] && !freed[&p.earlier[j]]
	}
}
