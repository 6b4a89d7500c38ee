package payment

import (
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A bank cannot be asked what it was sent. After a restore, an account's archive of remessas says so instead.
// The archive may have been lost too, so it only ever shows that a payment was sent, and never that it was not.

// An ArchivedOrder is an order in a remessa that was made after the backup.
type ArchivedOrder struct {
	Account   account.Name
	SeuNumero string
	File      FileID
	NSA       int
	FiledAt   time.Time
	Date      splitter.Date

	AmountCents           int64
	Destination, Document fingerprint.Hash
}

// SeuNumerosSinceBackup returns the seu número of the current attempt, and then those of a few later ones.
func (e *Entry) SeuNumerosSinceBackup(sandbox bool) []string {
	all := make([]string, 1+spareAttempts)
	for i := range all {
		all[i] = SeuNumero(e.ID(), e.Attempt+i, sandbox)
	}
	return all
}

// FindInArchive marks a payment as sent by an order of the archive, which is that of one of its attempts.
// It overrides what was decided without knowing of that order: a hold, a cancellation, or a refusal as too late.
func (e *Entry) FindInArchive(o *ArchivedOrder, attempt int, now time.Time) {
	if attempt > e.Attempt {
		e.beginAttempt(attempt)
	}
	e.Holds, e.Code, e.Attention = e.Holds&HoldDamaged, "", ""
	e.AttemptFailed, e.OriginalUnpaid, e.NeedsDeadLetter, e.Unseen = false, false, false, false
	e.PutInFile(&BankFile{ID: o.File, Account: o.Account}, o.Date, now)
	e.SentAt = o.FiledAt
	if e.Holds != 0 {
		e.State = Held
	}
}

// ConfirmInArchive lifts a restore's holds from a payment that was in a file at the backup, since the archive has that file.
func (e *Entry) ConfirmInArchive(now time.Time) {
	if e.InFile() && e.heldByRestore() && !e.HasRetryableRefusal() {
		e.Holds &^= HoldRestore | HoldUnverified
		if e.Holds == 0 {
			e.State, e.Reason = Pending, reason.Reason{}
		}
		e.UpdatedAt = now
	}
}

// MayRepeatArchive reports whether [Rules.HoldIfInArchive] could hold the payment.
func (e *Entry) MayRepeatArchive() bool {
	return e.State.Open() && !e.Sent() && !e.IsInstruction && (e.Holds|e.Waived)&HoldRepeat == 0
}

// HoldIfInArchive holds a payment that looks like an order of the archive whose own batch was not sent
// again. payees has such orders to the payment's destination or document.
func (r *Rules) HoldIfInArchive(e *Entry, payees []*ArchivedOrder, now time.Time) {
	i := slices.IndexFunc(payees, func(o *ArchivedOrder) bool {
		apart := int(max(calendar.DayOf(o.Date), calendar.DayOf(e.Date)) - min(calendar.DayOf(o.Date), calendar.DayOf(e.Date)))
		if e.Fingerprint.Charge {
			return o.Destination == e.Fingerprint.Destination
		}
		return apart <= correctedWithinDays || o.AmountCents == e.AmountCents && apart <= r.RepeatDays
	})
	if i >= 0 && e.MayRepeatArchive() {
		o := payees[i]
		e.hold(HoldRepeat, bySystem(now, reason.InArchive.With(o.NSA, message.Verbatim(string(o.Account)), message.Date(o.Date))))
	}
}

// correctedWithinDays is how near in date another amount to the same payee is taken for a correction. A file's
// date may be a long weekend later than the payment's own.
const correctedWithinDays = 4

// ReleaseMayPayTwice reports whether a release could send to a bank a payment that it already has.
// A rail would know the payment by its key, but a bank pays the same order again.
func (e *Entry) ReleaseMayPayTwice() bool {
	return e.Batch.Account != "" && e.unverified() && !e.Sent()
}

// ReleasesUnverifiedToBank reports whether the decision is such a release.
func (d *Decision) ReleasesUnverifiedToBank(e *Entry) bool {
	return d.Action == Release && d.Lift&(HoldRestore|HoldUnverified) != 0 && e.ReleaseMayPayTwice()
}
