package payment

import "slices"

// A Link ties a payment, or an instruction, to another payment.
type Link struct {
	Kind LinkKind
	// To is the other payment's number. The payer writes the number of a [LinkResends], so that one may
	// name no payment, or another customer's.
	To    int64
	Basis Basis
}

// A LinkKind says what the other payment is to this one. The values are stored.
type LinkKind string

// The kinds of link. An entry has at most one of the first three, which names its [Status.Original].
const (
	// LinkCopy means that this payment was refused as an exact copy of the other. Its basis
	// is [Decided] once a replace has made it stand for the other.
	LinkCopy LinkKind = "copy"
	// LinkRepeat means that this payment looks like the other, and was held for it.
	LinkRepeat LinkKind = "repeat"
	// LinkTarget means that this instruction named the other payment.
	LinkTarget LinkKind = "target"

	// LinkAccepted means that a person chose to pay this payment as well as the other.
	LinkAccepted LinkKind = "accepted-beside"
	// LinkResends means that this payment pays the debt of the other, which went unpaid.
	LinkResends LinkKind = "resends"
	// LinkReplacedBy means that this payment was cancelled in favour of the other.
	LinkReplacedBy LinkKind = "replaced-by"
	// LinkReplacedByBatch means that this payment was cancelled in favour of a whole batch, of
	// which the other is the first payment. A new version that leaves a payment out does that.
	LinkReplacedByBatch LinkKind = "replaced-by-batch"
	// LinkCancelledThrough means that this payment was cancelled through a copy that stands for it.
	// The other is the first payment of that copy's batch.
	LinkCancelledThrough LinkKind = "cancelled-through"

	// The next three name an unpaid payment's [Status.Successor], and it has at most one of them.
	// LinkOrderedAgain means that the successor has no outcome yet, or is only a guess.
	LinkOrderedAgain LinkKind = "ordered-again"
	// LinkOwedBy means that the successor went unpaid too, and the debt is counted there.
	LinkOwedBy LinkKind = "owed-by"
	// LinkPaidBy means that the successor is settled, or has been made good in its turn.
	LinkPaidBy LinkKind = "paid-by"
	// LinkSucceeds is the other end of those three.
	LinkSucceeds LinkKind = "succeeds"
)

// A Basis says how a link is known. The values are stored.
type Basis string

// The bases.
const (
	Certain Basis = "certain"
	Guessed Basis = "guessed"
	// Decided means that a person, or the payer's own file, settled the matter.
	Decided Basis = "decided"
)

func (l Link) namesOriginal() bool {
	return l.Kind == LinkCopy || l.Kind == LinkRepeat || l.Kind == LinkTarget
}

// findLink returns the first link that matches, or the zero Link.
func (s *Status) findLink(matches func(Link) bool) Link {
	if i := slices.IndexFunc(s.Links, matches); i >= 0 {
		return s.Links[i]
	}
	return Link{}
}

// Link adds a link, unless to is zero or the entry has the link already. A new original takes the place of the old one.
func (s *Status) Link(kind LinkKind, to int64, basis Basis) {
	link := Link{kind, to, basis}
	if to == 0 || slices.Contains(s.Links, link) {
		return
	}
	if link.namesOriginal() {
		s.UnlinkOriginal()
	}
	s.Links = append(slices.Clip(s.Links), link)
}

// unlink removes every link of the given kinds.
func (s *Status) unlink(kinds ...LinkKind) {
	var kept []Link
	for _, l := range s.Links {
		if !slices.Contains(kinds, l.Kind) {
			kept = append(kept, l)
		}
	}
	s.Links = kept
}

// UnlinkOriginal removes the link that names the entry's original.
func (s *Status) UnlinkOriginal() { s.unlink(LinkCopy, LinkRepeat, LinkTarget) }

// Original returns the number of the payment that this one copies or repeats or, for an
// instruction, of the payment that it named. It returns zero if there is none.
func (s *Status) Original() int64 { return s.findLink(Link.namesOriginal).To }

// Accepted lists the payments that a person chose to pay as well as this one.
func (s *Status) Accepted() (numbers []int64) {
	for _, l := range s.Links {
		if l.Kind == LinkAccepted {
			numbers = append(numbers, l.To)
		}
	}
	return numbers
}

// Accepts reports whether a person chose to pay this payment as well as another.
func (s *Status) Accepts(number int64) bool { return slices.Contains(s.Accepted(), number) }

// Resends returns the number of the unpaid payment whose debt this one pays, or zero.
func (s *Status) Resends() int64 { return s.linkedTo(LinkResends) }

// ReplacedBy returns the number of the payment that replaced this one, or zero. If a new version
// left this payment out, that is the number of the new version's first payment.
func (s *Status) ReplacedBy() int64 {
	return s.findLink(func(l Link) bool { return l.Kind == LinkReplacedBy || l.Kind == LinkReplacedByBatch }).To
}

// linkedTo returns the payment that a link of some kind names, or zero.
func (s *Status) linkedTo(kind LinkKind) int64 {
	return s.findLink(func(l Link) bool { return l.Kind == kind }).To
}

// isDecidedRepeat reports whether somebody confirmed the guess that the payment is a repeat, by cancelling it.
func (s *Status) isDecidedRepeat() bool {
	return slices.Contains(s.Links, Link{LinkRepeat, s.Original(), Decided})
}
