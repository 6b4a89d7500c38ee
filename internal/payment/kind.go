package payment

import (
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

// A Kind tells a payment from the entries that stand for no money of their own, which must
// not be counted as people who went unpaid. The values are stored.
type Kind string

// The kinds.
const (
	KindPayment Kind = "payment"
	// KindCopy was refused as a copy of a payment that is paid, or still may be.
	// If the original goes unpaid, the copy is a payment again.
	KindCopy Kind = "copy"
	// KindRepeat was cancelled while it was held as a repeat. Whether its payee is paid shows on the original.
	KindRepeat Kind = "repeat"
	// KindMadeGood went unpaid, and another payment has surely paid its debt.
	KindMadeGood Kind = "made-good"
	// KindReordered went unpaid, and so did a later order for its debt. In its own batch it counts as
	// an unpaid payment. Across batches only the last order does, so that the payee is counted once.
	KindReordered Kind = "reordered"
	// KindReplaced was cancelled in favour of a correction.
	KindReplaced Kind = "replaced"
	// KindLeftOut was cancelled because a new version of its batch does not have it.
	KindLeftOut Kind = "left-out"
	// KindDeclined was cancelled by an approver, so it never became a debt. One that ordered an
	// earlier payment's debt again stays a payment, since that debt is still owed and is counted there.
	KindDeclined    Kind = "declined"
	KindInstruction Kind = "instruction"
)

// Kinds lists every kind, in the order in which they are shown.
var Kinds = []Kind{KindPayment, KindReordered, KindMadeGood, KindCopy, KindRepeat, KindReplaced, KindLeftOut, KindDeclined, KindInstruction}

// Kind derives the entry's kind.
func (e *Entry) Kind() Kind {
	switch {
	case e.IsInstruction:
		return KindInstruction
	case e.IsCopy() && !e.HasRetryableRefusal():
		return KindCopy
	case e.State == Cancelled && e.linkedTo(LinkReplacedByBatch) != 0:
		return KindLeftOut
	case e.State == Cancelled && e.ReplacedBy() != 0:
		return KindReplaced
	case e.State == Cancelled && e.isDecidedRepeat():
		return KindRepeat
	case !e.State.Live() && e.Successor().Kind == LinkPaidBy:
		return KindMadeGood
	case e.wasDeclined() && e.Predecessor() == 0:
		return KindDeclined
	case !e.State.Live() && e.Successor().Kind == LinkOwedBy:
		return KindReordered
	}
	return KindPayment
}

func (e *Entry) wasDeclined() bool { return e.State == Cancelled && e.Reason.Code == reason.Declined }

// ForgetReason removes the reason, which may name a person. That the payment was declined stays, or it would turn into a debt.
func (e *Entry) ForgetReason() {
	if e.wasDeclined() {
		e.Reason = reason.Declined.With(message.New("the reason is no longer kept"))
		return
	}
	e.Reason = reason.Reason{}
}

// Unpaid reports whether the entry is a payment that has ended with its payee not paid.
func (e *Entry) Unpaid() bool { return e.Group().Unpaid() || e.Kind() == KindReordered }

// isUnseen reports whether it was refused or returned, and nobody has marked that as seen.
// A copy that was left unpaid needs a person by its [Attention] instead.
func (e *Entry) isUnseen() bool {
	return e.Unseen && e.State.failed() && !e.IsCopy() && e.Kind() != KindMadeGood && e.Kind() != KindReordered
}

// markSeen records that a person knows of a refusal or a return.
func (e *Entry) markSeen(cause Cause) {
	if e.isUnseen() {
		e.Unseen = false
		e.record(VerbSee, cause)
	}
}
