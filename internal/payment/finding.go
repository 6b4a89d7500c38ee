package payment

import (
	"cmp"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Finding is what a person learned, at the bank, about a payment that was sent.
type Finding struct {
	Paid   bool
	RailID string
	// PaidOn is the day on which it was paid. If empty, the day it was sent.
	PaidOn splitter.Date
}

// findingTime is how long calls about a payment stay stopped while a person looks for it at the bank.
const findingTime = 30 * time.Minute

// ErrNoAnswer refuses to take a payment for unpaid while the rail's look-up, which could show otherwise, is failing.
const ErrNoAnswer = StateError("the rail did not answer, and may have paid it: try again later, " +
	"or check the bank's statement and ask again with statementChecked (--statement-checked)")

// StopCalls keeps a sent payment from being sent again for a while. Otherwise a call could pay it
// just after a person had seen, at the bank, that it was not paid.
func (e *Entry) StopCalls(now time.Time) {
	if e.State == Pending && e.Sent() && !e.InFile() {
		e.NoCallsUntil = now.Add(findingTime)
	}
}

// resumeCalls undoes [Entry.StopCalls], and makes the next call due at once.
func (e *Entry) resumeCalls(now time.Time) {
	e.NoCallsUntil = time.Time{}
	if e.State == Pending && e.DueAt.After(now) {
		e.DueAt = now
	}
}

// resolve records a finding, or corrects an earlier one. The rail's own answer comes first. Unlike
// other transitions, resolve may change the payment and still refuse: it keeps that answer, or stops or resumes the calls.
func (e *Entry) resolve(d *Decision) error {
	f, now := d.Finding, d.Cause.At
	switch {
	case e.agreesWith(f):
		return nil
	case !e.State.Open() && !e.ByFinding():
		return StateErrorf("the payment is already %s", message.Term(e.State))
	case !e.Sent() && (!f.Paid || e.Holds&HoldRestore == 0):
		return StateError("the payment has not been sent: cancel or release it instead")
	case f.PaidOn != "" && e.Sent() && f.PaidOn < calendar.DateOf(e.SentAt):
		return StateErrorf("it cannot have been paid on %s: it was sent on %s", message.Date(f.PaidOn), message.Date(calendar.DateOf(e.SentAt)))
	}
	switch lookUp := d.lookUpFor(e); {
	case lookUp == nil:
	case lookUp.ends() && lookUp.Status != RailUnfunded && !e.inCall(now):
		return e.preferRail(lookUp, f, now)
	case lookUp.Status == RailAccepted && e.State.Open():
		// The rail may still pay or refuse it, and further calls are what brings that outcome.
		e.resumeCalls(now)
		return lookUp.refuseFinding()
	}
	if err := e.checkFinding(d); err != nil {
		e.StopCalls(now)
		return err
	}
	if f.Paid {
		e.findPaid(f, d.Cause)
	} else {
		e.findUnpaid(d.Cause)
	}
	return nil
}

func (e *Entry) agreesWith(f Finding) bool {
	return e.Sent() && (f.Paid && e.State == Settled || !f.Paid && e.State == Refused)
}

// preferRail records the outcome that the rail gives, and refuses a finding that differs from it.
func (e *Entry) preferRail(lookUp *LookUp, f Finding, now time.Time) error {
	if e.State == Settled && lookUp.Status == RailRefused {
		e.SettledAt = time.Time{}
	}
	e.concludeWithoutMessage(&lookUp.Response, now)
	if e.agreesWith(f) {
		return nil
	}
	return lookUp.refuseFinding()
}

func (l *LookUp) refuseFinding() error {
	return StateErrorf("the finding was not recorded, since %s", l.answer())
}

// checkFinding says why a finding cannot be believed, if the rail has given no outcome.
func (e *Entry) checkFinding(d *Decision) error {
	now, lookUp, paid := d.Cause.At, d.lookUpFor(e), d.Finding.Paid
	// After a restore, a payment may have been paid from another export, and so under another key.
	denied := lookUp.showsNeverArrived(e) && !e.WasHeldByRestore() || lookUp != nil && lookUp.Status == RailUnfunded
	// A request with an ETag shows that no call was made since the person looked. Without an ETag, the calls must have been stopped.
	noCallSince := d.ETag != "" || e.State != Pending || d.SendingPaused || now.Before(e.NoCallsUntil) || e.InFile()
	switch {
	case now.Before(e.Deadline):
		return StateErrorf("the last call to the rail may still take effect for %s. No other will be made: check the bank after that, and try again",
			e.Deadline.Sub(now).Round(time.Second))
	case paid && denied, !paid && lookUp != nil && lookUp.Status == RailAccepted:
		return lookUp.refuseFinding()
	case paid || denied:
		return nil
	case !noCallSince:
		return StateError("it was still being sent again, so it may have been paid since you looked. The calls are now stopped: check the bank once more, and try again")
	case d.NeedsLookUp(e) && lookUp.Failed() && !d.StatementChecked:
		return ErrNoAnswer
	}
	return nil
}

func (e *Entry) findUnpaid(cause Cause) {
	e.SettledAt = time.Time{}
	code := CodeNotCompleted
	if e.Reason.Code == reason.BankMaybeRefused { // The person confirms the bank's own refusal.
		code = e.Code
	}
	e.refuse(code, VerbFindUnpaid, cause)
	e.AttemptFailed, e.DueAt = true, cause.At
	e.MarkByFinding()
}

func (e *Entry) findPaid(f Finding, cause Cause) {
	paidAt, reportedUnpaid := e.likelySentAt(cause.At), e.State == Refused
	// This attempt was refused, so it was paid by a retry that was made after the backup, and
	// is missing from the restored journal.
	if e.HasRetryableRefusal() && !reportedUnpaid {
		e.beginAttempt(e.Attempt + 1)
	}
	if f.PaidOn != "" && f.PaidOn != calendar.DateOf(paidAt) {
		paidAt = calendar.TimeOfDay{Hour: 12}.On(f.PaidOn)
	}
	e.SentAt = cmp.Or(e.SentAt, paidAt)
	e.settle(Payout{Attempt: e.Attempt, RailID: cmp.Or(f.RailID, e.RailID)}, paidAt, cause.At)
	e.MarkByFinding()
	e.record(VerbFindPaid, cause)
	if reportedUnpaid {
		e.Attention, e.Reason = PaidAfterAll, reason.PaidAfterFinding.With()
	}
}

// checkRetryAfterFinding refuses a new attempt while the rail does not bear out a person's finding
// that the last one failed. If the rail has paid it after all, that is recorded.
func (e *Entry) checkRetryAfterFinding(d *Decision) error {
	lookUp := d.lookUpFor(e)
	switch {
	case !d.NeedsLookUp(e), lookUp.Failed() && d.StatementChecked:
		return nil
	case lookUp.Failed():
		return ErrNoAnswer
	case lookUp.Status == RailSettled, lookUp.Status == RailReturned:
		e.conclude(&lookUp.Response, d.Cause.At)
	case lookUp.Status != RailAccepted:
		return nil
	}
	return StateErrorf("it was not sent again, since %s", lookUp.answer())
}
