package payment

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// A restored journal has no record of what was sent, retried or cancelled since its
// backup. The rail can be asked what was sent and retried, but only a person can say what
// was cancelled.

// returnsWithin is how long after it was paid a PIX can still be returned.
const returnsWithin = 90 * 24 * time.Hour

// MarkInDoubt marks an entry of a restored journal if it may have changed since the
// backup. One that is open is held until a person releases it.
func (e *Entry) MarkInDoubt(load Loader, now time.Time) error {
	switch {
	case e.IsInstruction || e.Body == "":
	case e.State.Open():
		e.State, e.Holds, e.InDoubt = Held, e.Holds|HoldRestore, true
		e.DueAt, e.Parked, e.Calling, e.Failing, e.UpdatedAt = time.Time{}, false, false, false, now
	case e.HasRetryableRefusal():
		e.InDoubt = true
	case e.IsCopy():
		// Its original may have been cancelled or returned since, and the copy retried.
		original, err := load(e.Original())
		e.InDoubt = err == nil && (original.State != Settled || now.Sub(original.SettledAt) < returnsWithin)
		return err
	}
	return nil
}

// doubtIfAfterRestore holds a new payment of a batch that the lost part of the journal may have had too.
func (e *Entry) doubtIfAfterRestore() {
	if e.Batch.AfterRestore {
		e.Holds, e.InDoubt = e.Holds|HoldRestore, true
	}
}

// dayAccepted is the day against which a payment's date is judged. After a restore, a payment
// that may have been made on its own day must not be refused as too late.
func (r *Rules) dayAccepted(batch *BatchHeader, date splitter.Date) splitter.Date {
	if batch.AfterRestore && !r.TakePastDates {
		return min(batch.Date, date)
	}
	return batch.Date
}

// spareAttempts is how many attempts past the last known one are asked about,
// since an attempt may never have reached the rail.
const spareAttempts = 3

// AsksAbout reports whether the rail is to be asked about a payment's next
// attempt, given its responses about the first few.
func (e *Entry) AsksAbout(responses []Response) bool {
	known := e.Attempt
	for _, r := range responses {
		if r.Status == RailUnknown {
			return false
		}
		if r.Status != RailAbsent {
			known = max(known, r.Attempt)
		}
	}
	return len(responses) < known+spareAttempts
}

// Recover ends the doubt about a payment, given the rail's response about each
// attempt, in order. A rail that cannot be asked gives none.
func (r *Rules) Recover(e *Entry, responses []Response, load Loader, now time.Time) error {
	if !e.InDoubt {
		return nil
	}
	var latest *Response
	for i := range responses {
		response := &responses[i]
		switch response.Status {
		case RailSettled, RailReturned:
			response.At = cmp.Or(response.At, e.likelySentAt(now))
			e.conclude(response, now)
			latest = response
		case RailAccepted, RailRefused, RailUnfunded:
			latest = response
		default:
		}
	}
	verified := len(responses) > 0 && !slices.ContainsFunc(responses, func(r Response) bool { return r.Status == RailUnknown })
	switch {
	case e.PaidAttempt() != 0:
	case latest != nil && latest.Attempt >= e.Attempt:
		r.catchUp(e, latest, now)
	case verified && e.State.Open() && !e.HasRetryableRefusal() && responses[e.Attempt-1].NothingSent:
		e.markUnsent()
		e.Holds &^= HoldUnknown
	}
	e.endDoubt(verified, now)
	e.InDoubt, e.UpdatedAt = false, now

	if e.Original() == 0 || e.Accepts(e.Original()) || verified && !e.State.Live() {
		return nil
	}
	original, err := load(e.Original())
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	// A copy that may have been retried, and paid, must not go on being reported as refused.
	if e.IsCopy() && original.State != Settled {
		if err := e.holdFormerCopy(load, now); err != nil {
			return err
		}
		e.Code, e.NeedsDeadLetter = "", false
		e.Holds |= HoldRestore | HoldUnverified
		e.holdAsRepeat(original, Identical, now)
	}
	original.holdIfMaybeReplaced(e, now)
	// A replacement also cancels what its original repeats in turn.
	chain, err := e.originals(load)
	for _, earlier := range chain {
		earlier.holdIfMaybeReplaced(e, now)
	}
	return err
}

// catchUp brings a payment to the last attempt that the rail has, which has not paid.
func (r *Rules) catchUp(e *Entry, latest *Response, now time.Time) {
	if latest.Attempt == e.Attempt && e.HasRetryableRefusal() && latest.failed() {
		return
	}
	sentAt := e.likelySentAt(now)
	if latest.Attempt > e.Attempt {
		e.beginAttempt(latest.Attempt)
	}
	e.SentAt, e.SentTo, e.RailID = cmp.Or(e.SentAt, sentAt), r.Rail.Name, cmp.Or(latest.RailID, e.RailID)
	e.AttemptFailed, e.OriginalUnpaid = false, false
	switch latest.Status {
	case RailAccepted:
		e.Holds, e.Reason, e.NeedsDeadLetter = 0, reason.Reason{}, false
		r.reopen(e, now)
	case RailRefused:
		e.concludeWithoutMessage(latest, now)
	default:
		e.beginAttempt(e.Attempt + 1)
		e.Holds |= HoldRestore
		r.reopen(e, now)
	}
}

// endDoubt holds a payment that may have been paid, unless the rail's responses have ruled that out.
func (e *Entry) endDoubt(verified bool, now time.Time) {
	switch {
	case verified && e.HasRetryableRefusal() && e.State == Held:
		e.confirmRefusal()
	case verified:
		e.Holds &^= HoldUnverified
	case e.State == Held, e.CanRetry():
		e.Attention, e.NeedsDeadLetter = "", false
		e.hold(HoldRestore|HoldUnverified, bySystem(now, reason.NotAskedSinceRestore.With()))
	}
}

// likelySentAt is when a payment was sent, or else when it would have been sent in the
// time between the backup and the restore.
func (e *Entry) likelySentAt(now time.Time) time.Time {
	if e.Sent() {
		return e.SentAt
	}
	if e.Date < calendar.DateOf(now) {
		return calendar.TimeOfDay{Hour: 12}.On(e.Date)
	}
	return now
}

// holdIfMaybeReplaced holds a payment of a restored journal that a later payment repeats.
// Since the backup, a person may have replaced the earlier payment with the later one.
func (e *Entry) holdIfMaybeReplaced(later *Entry, now time.Time) {
	unsent := !e.Sent() || e.unverified()
	if e.State.Open() && unsent && e.WasHeldByRestore() && e.Holds&HoldRepeat == 0 && !e.IsInstruction {
		e.holdAsRepeat(later, 0, now)
	}
}

// DoubtForVersion holds a payment of a restored journal that a new version of
// its batch leaves out, since a person may have had it cancelled by a replace.
func (e *Entry) DoubtForVersion(now time.Time) {
	if e.heldByRestore() && e.Holds&HoldRepeat == 0 {
		e.hold(HoldRepeat, bySystem(now, reason.MaybeReplaced.With()))
	}
}

// confirmRefusal puts back in the refused state a payment that was held because a retry
// since the backup might have paid it.
func (e *Entry) confirmRefusal() {
	e.State, e.Holds = Refused, 0
	if e.IsCopy() {
		e.Attention = UnpaidCopy
	}
}
