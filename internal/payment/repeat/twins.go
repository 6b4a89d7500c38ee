package repeat

import (
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// twinKey is equal for two lines of one batch that pay one bill: the same barcode, or the very same line
// with a reference. It is zero for any other line with no reference, since two of those may both be meant.
func (c *Candidate) twinKey() fingerprint.Hash {
	if c.Barcode != 0 {
		return combine(barcode(c), fingerprint.Hash(c.AmountCents))
	}
	return combine(exact(c), ordered(c)+fingerprint.Hash(c.Payer)<<16)
}

// A TwinFinder tells whether a batch pays a bill twice, and keeps eight bytes for each line.
type TwinFinder []fingerprint.Hash

// Add notes a line.
func (f *TwinFinder) Add(c *Candidate) {
	if key := c.twinKey(); key != 0 {
		*f = append(*f, key)
	}
}

// Found reports whether two of the lines pay one bill.
func (f *TwinFinder) Found() bool {
	slices.Sort(*f)
	return len(slices.Compact(*f)) < len(*f)
}

var twin = likeness{why: payment.SameFile}

// matchTwins pairs each line that matched nothing with another of its own batch that pays the same bill.
// It does the same for a line that matched a held one, since a replace would let both twins go.
func (p *pairing) matchTwins(r *payment.Rules) {
	x := slices.Grow(p.index[:0], len(p.later))
	for i := range p.later {
		c, rule := &p.later[i], account.SameReference
		if c.Barcode != 0 {
			rule = account.SameBarcode
		}
		if key := c.twinKey(); key != 0 && slices.Contains(r.HoldRepeats, rule) {
			x = append(x, indexed{key: uint64(key), position: int32(i)}) //nolint:gosec // Only the bits matter.
		}
	}
	x.sort()
	var first indexed
	for _, e := range x {
		if e.key != first.key {
			first = e
		} else if found := p.pairs[e.position]; found.like == nil || found.earlier.heldAsRepeat && !found.isCopy() {
			p.pairs[e.position] = pair{earlier: &p.later[first.position], like: &twin}
		}
	}
}

// CountIdentical counts the lines of one batch that are the same as an earlier one, and are
// paid all the same because they have no reference.
func CountIdentical(batch []Candidate) int {
	var hashes []fingerprint.Hash
	for i := range batch {
		if c := &batch[i]; c.twinKey() == 0 {
			hashes = append(hashes, combine(c.Exact, ordered(c)))
		}
	}
	slices.Sort(hashes)
	return len(hashes) - len(slices.Compact(hashes))
}
