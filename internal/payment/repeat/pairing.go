package repeat

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/remessa/remessa/internal/payment"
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
}

type pair struct {
	earlier *Candidate
	row     *ruleRow
}

// newPairing reorders earlier. The newest batch is matched first, since a third version of
// a batch corrects the second.
func newPairing(later, earlier []Candidate) *pairing {
	slices.SortFunc(earlier, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(b.Batch.First, a.Batch.First), cmp.Compare(a.Number, b.Number))
	})
	return &pairing{later: later, earlier: earlier, pairs: make([]pair, len(later)), taken: make([]bool, len(earlier))}
}

// matchTable matches each row for every payment before the next row, so that a
// loose match never takes the earlier payment that a closer one needs.
func (p *pairing) matchTable(r *payment.Rules) {
	table := table(r)
	for i := range table {
		if row := &table[i]; row.rule == exactCopy || row.rule == sameDebt || slices.Contains(r.HoldRepeats, row.rule) {
			p.match(row)
		}
	}
}

func (p *pairing) match(row *ruleRow) {
	for _, join := range row.joins {
		p.matchBy(row, join)
	}
}

func (p *pairing) matchBy(row *ruleRow, join join) {
	needsMatch := func(i int) bool { return p.pairs[i].row == nil && join.laterHash(&p.later[i]) != 0 }
	first := 0
	for first < len(p.later) && !needsMatch(first) {
		first++
	}
	if first == len(p.later) {
		return
	}
	p.indexEarlier(row, join)

	// Remember how many candidates a payment has skipped, so that the next payment with the
	// same key and traits starts after them.
	type search struct {
		key    uint64
		traits traits
	}
	skipped := map[search]int{}
	for i := first; i < len(p.later) && len(p.index) > 0; i++ {
		key, ok := row.keyOf(&p.later[i], join.laterHash)
		if !ok || !needsMatch(i) {
			continue
		}
		bucket, own := p.index.find(key), search{key, p.later[i].traits()}
		n := skipped[own]
		for ; n < len(bucket); n++ {
			j := bucket[n].position
			if theirs := p.earlier[j].traits(); !p.taken[j] && join.allows(&own.traits, &theirs) && row.fits(&own.traits, &theirs) {
				// One failed cancellation holds any number of new payments.
				p.pairs[i], p.taken[j] = pair{&p.earlier[j], row}, row.rule != failedCancellation
				break
			}
		}
		if n > maxRescan {
			skipped[own] = n
		}
	}
}

// maxRescan is the most skipped candidates that are scanned again instead of being
// remembered.
const maxRescan = 8

func (p *pairing) indexEarlier(row *ruleRow, join join) {
	p.index = p.index[:0]
	for j := range p.earlier {
		c := &p.earlier[j]
		eligible := c.Live
		if row.rule == failedCancellation {
			eligible = c.FailedCancellation
		}
		if key, ok := row.keyOf(c, join.earlierHash); ok && eligible && !p.taken[j] {
			p.index = append(p.index, indexed{key, j})
		}
	}
	p.index.sort()
}

// keyOf combines what must be equal in a pair. It reports false for a payment that lacks some of it.
func (row *ruleRow) keyOf(c *Candidate, hash func(*Candidate) fingerprint.Hash) (uint64, bool) {
	key := indexKey{payee: hash(c)}
	if row.sameReference {
		key.reference = c.reference()
	}
	if row.sameAmount {
		key.cents = c.AmountCents
	}
	return key.sum(), key.payee != 0 && (!row.sameReference || key.reference != 0)
}

type indexKey struct {
	payee, reference fingerprint.Hash
	cents            int64
}

var indexSeed = maphash.MakeSeed()

func (k indexKey) sum() uint64 { return maphash.Comparable(indexSeed, k) }

// An index finds positions in a list by key. It is a sorted slice, since a map
// of lists would take several times the memory.
type index []indexed

type indexed struct {
	key      uint64
	position int
}

func (x index) sort() {
	slices.SortFunc(x, func(a, b indexed) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.position, b.position)) })
}

func (x index) find(key uint64) index {
	from, _ := slices.BinarySearchFunc(x, key, func(e indexed, key uint64) int { return cmp.Compare(e.key, key) })
	count, _ := slices.BinarySearchFunc(x[from:], key, func(e indexed, key uint64) int {
		return cmp.Or(cmp.Compare(e.key, key), -1) // Equal keys count as lower, so this finds their end.
	})
	return x[from : from+count]
}
