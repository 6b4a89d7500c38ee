package repeat

import (
	"slices"

	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// A join ties a later payment to an earlier one if laterHash of the first equals
// earlierHash of the second, and allows, if set, returns true.
type join struct {
	laterHash, earlierHash func(*Candidate) fingerprint.Hash
	allows                 func(later, earlier traits) bool
}

// The joins. A payment that format 1 purged has that format's hash as its destination.
var (
	byExactness   = []join{{exact, exact, nil}, {withReference(format1), withReference(destination), nil}}
	byDebt        = []join{{resends, resends, nil}, {resends, number, nil}, {number, resends, nil}}
	byBarcode     = []join{{barcode, barcode, nil}, {format1, destination, nil}}
	byDestination = []join{
		{destination, destination, banksMayAgree}, {alias, destination, banksMayAgree}, {destination, alias, banksMayAgree},
		{format1, destination, nil},
	}
	byPayee = append(slices.Clip(byDestination), join{document, document, nil})
	// A supplier's two boletos are two debts, however alike they are.
	byPayeeNotBarcodes = append(slices.Clip(byDestination), join{document, document, notTwoBarcodes},
		join{nameWithAmount, nameWithAmount, func(later, earlier traits) bool {
			return lacksDocument(later, earlier) && notTwoBarcodes(later, earlier)
		}})

	// Two long references that differ only after the cut are two references.
	byReference = []join{
		{unlessLabel(reference), unlessLabel(reference), nil}, {unlessLabel(plainReference), unlessLabel(plainReference), nil},
		{unlessLabel(cutReference), plainReference, nil}, {plainReference, unlessLabel(cutReference), nil},
	}
	byReferenceAndPayee = both(byReference, byPayee)
)

func document(c *Candidate) fingerprint.Hash       { return c.Document }
func destination(c *Candidate) fingerprint.Hash    { return c.Destination }
func alias(c *Candidate) fingerprint.Hash          { return c.Alias }
func format1(c *Candidate) fingerprint.Hash        { return c.Format1 }
func nameWithAmount(c *Candidate) fingerprint.Hash { return c.nameWithAmount }
func reference(c *Candidate) fingerprint.Hash      { return c.Reference }
func plainReference(c *Candidate) fingerprint.Hash { return c.plainReference }
func cutReference(c *Candidate) fingerprint.Hash   { return c.cutReference }
func number(c *Candidate) fingerprint.Hash         { return fingerprint.Hash(c.Number) }
func resends(c *Candidate) fingerprint.Hash        { return fingerprint.Hash(c.Resends) }
func ordered(c *Candidate) fingerprint.Hash        { return fingerprint.Hash(c.Ordered) + 1 }

// exact returns zero for a payment with no reference, not even a label, since two equal
// payments without one may both be intended.
func exact(c *Candidate) fingerprint.Hash {
	if c.Reference == 0 {
		return 0
	}
	return c.Exact
}

func barcode(c *Candidate) fingerprint.Hash {
	return combine(fingerprint.Hash(c.Barcode), c.Destination)
}

func withReference(hash func(*Candidate) fingerprint.Hash) func(*Candidate) fingerprint.Hash {
	return func(c *Candidate) fingerprint.Hash { return combine(c.Reference, hash(c)) }
}

func unlessLabel(hash func(*Candidate) fingerprint.Hash) func(*Candidate) fingerprint.Hash {
	return func(c *Candidate) fingerprint.Hash {
		if c.label {
			return 0
		}
		return hash(c)
	}
}

// combine returns a hash of two others, or zero if either is zero. It is never stored.
func combine(a, b fingerprint.Hash) fingerprint.Hash {
	if a == 0 || b == 0 {
		return 0
	}
	return fingerprint.Hash(indexKey{payee: a, reference: b}.sum() | 1) //nolint:gosec // Only the bits matter.
}

// both returns the joins that need one of first and one of second. Only second may have an allows.
func both(first, second []join) (joins []join) {
	for _, a := range first {
		for _, b := range second {
			joins = append(joins, join{
				func(c *Candidate) fingerprint.Hash { return combine(a.laterHash(c), b.laterHash(c)) },
				func(c *Candidate) fingerprint.Hash { return combine(a.earlierHash(c), b.earlierHash(c)) },
				b.allows,
			})
		}
	}
	return joins
}

func banksMayAgree(later, earlier traits) bool  { return later.bank.MayBe(earlier.bank) }
func notTwoBarcodes(later, earlier traits) bool { return !later.hasBarcode || !earlier.hasBarcode }
func lacksDocument(later, earlier traits) bool  { return !later.hasDocument || !earlier.hasDocument }
