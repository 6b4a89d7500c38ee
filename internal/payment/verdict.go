package payment

import (
	"slices"
	"time"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

// A Repeat says that a payment looks like another, its original. A Repeat with no original is
// for an unmatched line in a new version of a batch, which may be a correction.
type Repeat struct {
	Number, Original int64
	// IsCopy means that the two are identical, so the later one is refused instead of held.
	IsCopy bool
	Why    Likeness
}

// ApplyRepeat refuses or holds a new payment that repeats another. versionOf is the
// batch that its own is a new version of, if any. Doing so twice is harmless.
func (e *Entry) ApplyRepeat(repeat Repeat, versionOf *BatchHeader, load Loader, now time.Time) error {
	if e.Original() != 0 || e.Holds&HoldRepeat != 0 {
		return nil
	}
	if repeat.Original == 0 {
		if e.requireUnsent() == nil {
			e.hold(HoldRepeat, bySystem(now, e.versionReason(versionOf)))
		}
		return nil
	}
	original, err := load(repeat.Original)
	if err != nil {
		return err
	}
	// A copy that may itself have been paid must not be reported as refused.
	isCopy := repeat.IsCopy && !e.unverified()
	switch {
	case e.requireUnsent() != nil: // After a restore, the rail has shown it as sent.
		e.Link(LinkRepeat, original.Number, Guessed)
	case isCopy:
		// If its file was exported anew, the original may have been cancelled, and the first export paid.
		if e.heldByRestore() {
			original.holdIfMaybeReplaced(e, now)
		}
		e.Link(LinkCopy, original.Number, Certain)
		e.refuse(CodeRepeat, VerbRefuse, bySystem(now, e.copyReason(original)))
		e.FollowOriginal(original, now)
		return nil
	default:
		e.holdAsRepeat(original, repeat.Why, now)
	}
	if !e.State.Live() || e.Sent() || e.heldByRestore() {
		original.holdIfMaybeReplaced(e, now)
	}
	return nil
}

func (e *Entry) holdAsRepeat(original *Entry, why Likeness, now time.Time) {
	e.Link(LinkRepeat, original.Number, Guessed)
	e.hold(HoldRepeat, bySystem(now, e.repeatReason(original, why)))
}

// IsCopy reports whether the payment stands refused as an exact copy of another.
func (s *Status) IsCopy() bool {
	return s.State == Refused && s.Code == CodeRepeat && s.Original() != 0 && !s.Sent()
}

// FollowOriginal brings a copy up to date with its original. If the
// original has gone unpaid, the copy needs a person, who may retry it: a refused copy is
// never sent automatically.
func (e *Entry) FollowOriginal(original *Entry, now time.Time) {
	// If the copy's own version or a newer one ended the original, that version decides what is owed.
	unpaid := !original.State.Live() && max(original.ReplacedBy(), original.linkedTo(LinkCancelledThrough)) < e.Batch.First
	basis := Certain
	if e.isDecidedCopy() && e.Batch.MaySee(original.Batch) {
		// It shows whatever the bank or the rail did as its own, and a retry reaches the original.
		// Only a cancel here, in the earlier version, may have been meant for that version and not for the debt.
		basis, unpaid = Decided, unpaid && original.State == Cancelled && !original.InFile()
	}
	if !e.IsCopy() || e.Body == "" || e.HasRetryableRefusal() == unpaid && e.Original() == original.Number {
		return
	}
	e.Link(LinkCopy, original.Number, basis)
	e.OriginalUnpaid, e.AttemptFailed, e.Attention = unpaid, false, ""
	e.Reason, e.UpdatedAt = e.copyReason(original), now
	if unpaid {
		e.Attention = UnpaidCopy
	}
}

func (e *Entry) copyReason(original *Entry) reason.Reason {
	name := e.nameOf(original)
	switch {
	case !e.OriginalUnpaid:
		return reason.Copy.With(name)
	case e.Batch.MaySee(original.Batch):
		name = message.New("%s, which is now %s", name, message.Term(original.State))
	}
	return reason.UnpaidCopy.With(name)
}

func (e *Entry) versionReason(versionOf *BatchHeader) reason.Reason {
	if e.Batch.MaySee(versionOf) {
		return reason.NewVersion.With(versionOf.ID)
	}
	return reason.NewVersionOfAnothers.With()
}

func (e *Entry) repeatReason(original *Entry, why Likeness) reason.Reason {
	seen := e.Batch.MaySee(original.Batch)
	switch {
	case original.IsInstruction && seen:
		return reason.FailedCancellation.With(original.Sequence(), original.Batch.ID)
	case original.IsInstruction:
		return reason.AnothersFailedCancellation.With()
	case !seen:
		return reason.Repeat.With(e.nameOf(original))
	}
	described := message.New("%s, which was then %s", e.nameOf(original), message.Term(original.State))
	if differences := e.Differences(original); len(differences) > 0 {
		described = message.New("%s, and differs in %s", described, message.Terms(differences))
	}
	if e.AmountCents != original.AmountCents {
		described = message.New("%s (that one is for %s)", described, money.Reais(original.AmountCents))
	}
	if why != 0 {
		described = message.Join(": ", described, likenessWords[why])
	}
	return reason.Repeat.With(described)
}

// Differences names what differs between a payment and another, as far as retention has left them.
func (e *Entry) Differences(other *Entry) []string {
	var names []string
	note := func(name string, differs bool) {
		if differs {
			names = append(names, name)
		}
	}
	note("amount", e.AmountCents != other.AmountCents)
	note("date", e.Date != other.Date)
	note("reference", e.Fingerprint.Reference != other.Fingerprint.Reference)
	ours, ourErr := e.Details()
	theirs, theirErr := other.Details()
	if ourErr == nil && theirErr == nil {
		note("document", ours.Payment.Payee.TaxID != theirs.Payment.Payee.TaxID)
		note("destination", !slices.Equal(fingerprint.ExactDestination(&ours.Payment), fingerprint.ExactDestination(&theirs.Payment)))
	}
	return names
}

// Comparable reports whether the entry takes part in the search for repeats.
// One that was refused for its own fields can never be paid, and does not.
func (e *Entry) Comparable() bool {
	if e.IsInstruction {
		return e.FailedCancellation()
	}
	return e.State != Refused || e.HasRetryableRefusal() || e.Original() != 0
}

// WhyNotSendAgain says why an unpaid payment must not be offered for a new batch, if so.
func (e *Entry) WhyNotSendAgain(load Loader) (why message.Message, err error) {
	original, err := loadIfAny(e.linkedTo(LinkCopy), load)
	switch {
	case e.InDoubt || e.Attention == PaidTwice || e.Attention == PaidAfterAll || e.Attention == CopyAtBank:
		why = message.New("it may have been paid after all: see its history")
	case e.wasDeclined():
		why = message.New("an approver declined it")
	case original != nil && original.wasDeclined() && !e.Sent():
		why = message.New("it is a copy of a payment that an approver declined")
	case e.Damaged():
		why = errDamagedDetails.Message()
	case e.Body == "":
		why = message.New("the payment is past the retention period")
	}
	return why, err
}
