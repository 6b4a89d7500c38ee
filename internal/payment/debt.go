package payment

import (
	"errors"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A payment that went unpaid may have a successor: the payment that orders the same debt again. Each payment has at
// most one successor and one predecessor, so the orders for one debt form a chain, and only its last can count as owed.
// The kind of the link says how the successor stands, and [Entry.FollowSuccessor] keeps that up to date.

func (l Link) namesSuccessor() bool {
	return l.Kind == LinkOrderedAgain || l.Kind == LinkOwedBy || l.Kind == LinkPaidBy
}

// Successor returns the link to the payment that orders this one's debt again, or the zero Link.
func (s *Status) Successor() Link { return s.findLink(Link.namesSuccessor) }

// Predecessor returns the number of the payment whose successor this one is, or zero.
func (s *Status) Predecessor() int64 {
	return s.findLink(func(l Link) bool { return l.Kind == LinkSucceeds }).To
}

// IsSure reports whether there is a link, and it is more than a guess.
func (l Link) IsSure() bool { return l.To != 0 && l.Basis != Guessed }

// StandsAlone reports whether the entry orders a payment of its own, and so can be a successor.
func (e *Entry) StandsAlone() bool {
	kind := e.Kind()
	return kind != KindInstruction && kind != KindCopy && kind != KindRepeat
}

// isSameLine reports whether two payments are one line, exported twice.
func (e *Entry) isSameLine(other *Entry) bool {
	return e.Fingerprint.Exact != 0 && e.Fingerprint.Exact == other.Fingerprint.Exact && e.Fingerprint.Ordered == other.Fingerprint.Ordered
}

// Tie makes next the successor of an unpaid payment. It does nothing if either has a link that is as good already.
func (e *Entry) Tie(next *Entry, basis Basis, load Loader) error {
	if e.State.Live() || !e.StandsAlone() || !next.StandsAlone() || e.Number == next.Number || !e.Batch.mayTouch(next.Batch) {
		return nil
	}
	rival, err := loadIfAny(next.Predecessor(), load)
	if err != nil {
		return err
	}
	// A guess gives way to a surer link, unless the two are one line.
	if rival != nil && rival.StandsAlone() && (basis == Guessed || rival.Successor().IsSure() || rival.isSameLine(next) && rival != e) {
		return nil
	}
	current, err := loadIfAny(e.Successor().To, load)
	if err != nil || e.Successor().IsSure() {
		return err
	}
	if basis == Guessed && current != nil && current.State.Live() && current.AmountCents == e.AmountCents && !e.isSameLine(next) {
		return nil
	}
	if rival != nil {
		rival.untie(next)
	}
	e.untie(current)
	e.Link(LinkOrderedAgain, next.Number, basis)
	next.Link(LinkSucceeds, e.Number, basis)
	return e.FollowSuccessor(load)
}

// untie ends the link to a successor, which is nil if it no longer exists.
func (e *Entry) untie(next *Entry) {
	e.unlink(LinkOrderedAgain, LinkOwedBy, LinkPaidBy)
	if next != nil {
		next.unlink(LinkSucceeds)
	}
}

// loadIfAny returns nil for a number that names no payment.
func loadIfAny(number int64, load Loader) (*Entry, error) {
	e, err := load(number)
	if errors.Is(err, ErrNotFound) {
		return nil, nil //nolint:nilnil // Having none is no fault.
	}
	return e, err
}

// LastOrder follows the payment's chain to the order that now stands for its debt, which may be the payment itself.
func (e *Entry) LastOrder(load Loader) (*Entry, error) {
	for link := e.Successor(); link.IsSure() || link.To != 0 && link.Kind != LinkOrderedAgain; link = e.Successor() {
		next, err := loadIfAny(link.To, load)
		if next == nil {
			return e, err
		}
		if e = next; e.State.Live() {
			break
		}
	}
	return e, nil
}

// TieResend makes a row of the unpaid download the successor of the payment that it names. The payer writes
// that number, so it counts only for an earlier payment of their own, and is a guess if the two name different
// companies as payers, or have nothing in common.
func (e *Entry) TieResend(load Loader) error {
	if e.Resends() >= e.Batch.First {
		return nil
	}
	named, err := loadIfAny(e.Resends(), load)
	if named == nil || !e.Batch.MaySee(named.Batch) {
		return err
	}
	last, err := named.LastOrder(load)
	if err != nil {
		return err
	}
	ours, theirs := &e.Fingerprint, &named.Fingerprint
	same := func(a, b fingerprint.Hash) bool { return a != 0 && a == b }
	alike := same(ours.Document, theirs.Document) || same(ours.Destination, theirs.Destination) || same(ours.Reference, theirs.Reference) ||
		e.PayeeName != "" && fingerprint.LettersOf(e.PayeeName) == fingerprint.LettersOf(named.PayeeName)
	if alike && ours.Group == theirs.Group {
		return last.Tie(e, Certain, load)
	}
	return last.Tie(e, Guessed, load)
}

// TieRepeat is for a payment that copies or repeats an original which has just gone unpaid.
// sameReference searches the journal, so it is called only if the answer matters.
func (e *Entry) TieRepeat(original *Entry, sameReference func() (bool, error), load Loader) error {
	last, err := original.LastOrder(load)
	switch {
	case err != nil || e.Accepts(original.Number) || last.Number >= e.Number:
		return err
	case original.ReplacedBy() == e.Number:
		return original.Tie(e, Decided, load)
	case e.Resends() != 0:
		return e.TieResend(load)
	case e.IsCopy():
		return last.Tie(e, Certain, load)
	}
	switch same, err := sameReference(); {
	case err != nil:
		return err
	case same:
		return last.Tie(e, Certain, load)
	}
	return last.Tie(e, Guessed, load)
}

// FollowSuccessor brings the payment up to date with its successor, after either has changed.
func (e *Entry) FollowSuccessor(load Loader) error {
	link := e.Successor()
	if link.To == 0 {
		return nil
	}
	next, err := loadIfAny(link.To, load)
	switch {
	case err != nil:
		return err
	case next == nil, !e.StandsAlone():
		e.untie(next)
		return nil
	case next.Number < e.Number && !next.State.Live():
		// Among unpaid payments a chain only leads to later ones, so it cannot close on itself.
		e.untie(next)
		return next.Tie(e, link.Basis, load)
	case e.State.Live():
		return e.overtake(next, load)
	case !next.StandsAlone():
		// What it copies or repeats pays in its place.
		e.untie(next)
		original, err := loadIfAny(next.Original(), load)
		if original == nil || !original.State.Live() {
			return err
		}
		if !next.IsCopy() {
			link.Basis = Guessed
		}
		return e.Tie(original, link.Basis, load)
	}

	kind := LinkOrderedAgain
	switch sameDebt := link.IsSure() || !next.State.Live() && e.isSameLine(next); {
	case !sameDebt || next.State.Open():
	case next.State == Settled || next.Successor().Kind == LinkPaidBy:
		kind = LinkPaidBy
	default:
		kind = LinkOwedBy
	}
	if kind != link.Kind {
		e.unlink(link.Kind)
		e.Link(kind, link.To, link.Basis)
	}
	if kind != LinkOrderedAgain && e.Attention == UnpaidCopy {
		e.Attention = ""
	}
	return nil
}

// overtake is for a payment that has been retried: it now pays the debt that its successors left unpaid.
func (e *Entry) overtake(next *Entry, load Loader) error {
	link := e.Successor()
	e.untie(next)
	if link.Kind != LinkOwedBy {
		return nil
	}
	last, err := next.LastOrder(load)
	if err != nil {
		return err
	}
	return last.Tie(e, link.Basis, load)
}

// confirmPaidBy records a person's word that another payment made this one good: the one with
// a number or, if that is zero, the one that was guessed.
func (e *Entry) confirmPaidBy(number int64, cause Cause, load Loader) error {
	link := e.Successor()
	if number == 0 {
		number = link.To
	}
	if link.Kind == LinkPaidBy && link.To == number {
		return nil
	}
	next, err := loadIfAny(number, load)
	switch {
	case err != nil:
		return err
	case !e.Unpaid():
		return StateError("the payment is not unpaid")
	case next == nil:
		return StateError("no payment is thought to have paid it: name the one that did")
	case !e.Batch.mayTouch(next.Batch):
		return StateError("the other payment is another customer's")
	case next.State != Settled:
		return StateErrorf("the other payment is %s, not settled", message.Term(next.State))
	}
	last, err := e.LastOrder(load)
	if err != nil {
		return err
	}
	if err := last.Tie(next, Decided, load); err != nil {
		return err
	}
	if now := last.Successor(); now.To != next.Number || !now.IsSure() {
		return StateError("one of the two is already tied to another payment, and a payment makes good only one")
	}
	cause.Reason = reason.PaidBy.With(cause.Reason, e.nameOf(next))
	e.record(VerbMakeGood, cause)
	return nil
}

// DescribeOrder says that a live payment orders this one's debt again.
func (e *Entry) DescribeOrder(live *Entry) message.Message {
	return message.New("ordered again as %s, which is %s", e.describe(live), message.Term(live.State))
}

// describe names another payment with its date and amount, if this one's submitter may see it.
func (e *Entry) describe(other *Entry) message.Message {
	if !e.Batch.MaySee(other.Batch) {
		return e.nameOf(other)
	}
	return message.New("%s, of %s, for %s", e.nameOf(other), message.Date(other.PaidOrDueOn()), money.Reais(other.AmountCents))
}

// DescribeSuccessor says what a later order means for the payment: its [Entry.LastOrder], or
// else the successor that was guessed. It says nothing of a guess that went unpaid.
func (e *Entry) DescribeSuccessor(next *Entry) message.Message {
	other := e.describe(next)
	switch link := e.Successor(); {
	case link.Kind == LinkPaidBy:
		return message.New("made good by %s", other)
	case link.Kind == LinkOwedBy && next.State.Live():
		return e.DescribeOrder(next)
	case link.Kind == LinkOwedBy && next.Kind() == KindLeftOut:
		return message.New("ordered again as %s, which a newer version left out", other)
	case link.Kind == LinkOwedBy:
		return message.New("still owed: it was ordered again as %s, which is unpaid too", other)
	case link.IsSure():
		return e.DescribeOrder(next)
	case !next.State.Live():
		return message.Message{}
	}
	return message.New("still owed, unless it is the same debt as %s, which is %s", other, message.Term(next.State))
}

// PaidOrDueOn is the day on which the payment was paid or, if it has not been, its date.
func (e *Entry) PaidOrDueOn() splitter.Date {
	if e.State == Settled {
		return calendar.DateOf(e.SettledAt)
	}
	return e.Date
}
