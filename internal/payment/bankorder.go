package payment

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"hash/maphash"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A BankOrder is the current attempt of a payment, as a [BankFile] orders it and as retornos answer it.
type BankOrder struct {
	File FileID
	// Date is the day written in the file. It is later than the payment's own if that had passed, or the bank was closed.
	Date        splitter.Date
	NossoNumero string
	// Codes are the bank's occurrences, of two characters each.
	Codes          string
	Authentication string
}

// ErrInFile refuses to change a payment that is in a bank file.
const ErrInFile = StateError("too late: the payment is in a file for the bank, and cannot be changed or cancelled here. " +
	"Cancel it in internet banking, and the bank's retorno will then say so")

// An OriginalInFileError refuses to replace a payment that is in a bank file.
type OriginalInFileError struct{ Original *Entry }

func (e *OriginalInFileError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the [StateError] that a person is told.
func (e *OriginalInFileError) Unwrap() error {
	return StateErrorf("payment %s, which it repeats, is in a file for the bank: cancel that one in internet banking, "+
		"and replace it once the bank's retorno says so", e.Original.ID())
}

// InFile reports whether the current attempt is in a bank file.
func (s *Status) InFile() bool { return s.BankOrder.File != "" }

// SeuNumero is what the bank knows an attempt by: 16 capitals and digits. It is derived, so it survives a restore.
// A batch has the same ids in a sandbox, so there the first letter differs, and no retorno fits both journals.
func SeuNumero(id splitter.PaymentID, attempt int, sandbox bool) string {
	sum := sha256.Sum256(binary.AppendVarint(id[:], int64(attempt)))
	digits := base32.HexEncoding.EncodeToString(sum[:10])[:15]
	if sandbox {
		return "S" + digits
	}
	return "R" + digits
}

// SeuNumero is that of the current attempt.
func (e *Entry) SeuNumero(sandbox bool) string { return SeuNumero(e.ID(), e.Attempt, sandbox) }

// awaitFile is the claim of a payment that goes by file. Pauses and hours are checked when the file is made.
func (r *Rules) awaitFile(e *Entry, now time.Time) {
	if !e.Sent() && e.Date > calendar.DateOf(now) {
		r.reopen(e, now)
		return
	}
	e.State, e.AwaitsFile = Pending, !e.Sent()
	e.wait(time.Time{}, now)
}

// Fileable reports whether the payment may be put in a file.
func (e *Entry) Fileable() bool {
	return (e.State == Pending || e.State == Scheduled) && !e.Sent() && !e.InDoubt && !e.IsInstruction && !e.Damaged()
}

// A Filing is a payment that was picked for a file.
type Filing struct {
	Number int64
	PayDay calendar.Day
	// orders is a hash of what the payment ordered when it was picked.
	orders uint64
}

var filingSeed = maphash.MakeSeed()

// Filing picks the payment for a file.
func (e *Entry) Filing(payDay splitter.Date) Filing {
	type order struct {
		attempt int
		body    string
	}
	return Filing{e.Number, calendar.DayOf(payDay), maphash.Comparable(filingSeed, order{e.Attempt, e.Body})}
}

// Fits reports whether the payment may still be put in a file, and orders what it did when it was picked.
func (f Filing) Fits(e *Entry) bool {
	return e != nil && e.Fileable() && e.Filing(e.Date).orders == f.orders
}

// PayDay is the first day, from the payment's own, on which a bank that gets it now can pay it. hours may be nil.
func PayDay(p *splitter.Payment, hours *account.Hours, now time.Time) splitter.Date {
	if p.Date > calendar.DateOf(now) {
		now = calendar.TimeOfDay{}.On(p.Date)
	}
	if hours != nil {
		now = hours.Next(p, now)
	}
	return calendar.DateOf(now)
}

// HoldIfOverdue holds a payment that would be late if it were paid on payDay, and reports whether it did. hours may be nil.
func (e *Entry) HoldIfOverdue(p *splitter.Payment, hours *account.Hours, payDay splitter.Date, now time.Time) bool {
	if hours == nil {
		return false
	}
	// A payer who dates a payment after its due date knows that it is late.
	lastDay := hours.LastDay(p)
	if lastDay == "" || payDay <= lastDay || p.Date > lastDay || e.Waived&HoldOverdue != 0 {
		return false
	}
	e.hold(HoldOverdue, bySystem(now, reason.Overdue.With(message.Date(p.DueDate), message.Date(payDay))))
	return true
}

// HoldUnwritable holds a payment that its account's bank can no longer carry, as after the account was changed.
func (e *Entry) HoldUnwritable(why error, now time.Time) {
	e.hold(HoldRail, bySystem(now, reason.Invalid.Saying(message.Of(why))))
}

// PutInFile marks the payment sent. From then on it cannot be cancelled or changed, unless the file is voided.
func (e *Entry) PutInFile(f *BankFile, payDay splitter.Date, now time.Time) {
	e.State, e.AwaitsFile, e.Reason = Pending, false, reason.Reason{}
	e.SentAt, e.SentTo, e.BankOrder = now, RailName("account:"+f.Account), BankOrder{File: f.ID, Date: payDay}
	e.wait(time.Time{}, now)
}

// restAfterVoid is how long the payments of a voided file stay out of the files that are made unasked.
// Otherwise they would be in the next one before the person who voided it could cancel any.
const restAfterVoid = 5 * time.Minute

// TakeOutOfFile makes a payment unsent, since its file was voided. Any hold stays.
func (e *Entry) TakeOutOfFile(cause Cause) {
	// An earlier attempt was paid late, and this one can now never be.
	if e.Attention == PaidTwice && e.Reason.Code == reason.MaybePaidTwice {
		e.Attention, e.Reason = PaidAfterAll, reason.PaidAfterRefusal.With()
		e.record(VerbVoid, cause)
	}
	if !e.State.Open() {
		return
	}
	e.Events = append(e.Events, e.sentEvent())
	e.markUnsent()
	if e.Holds == 0 {
		e.State, e.Reason, e.DueAt = Pending, reason.Reason{}, cause.At
		if cause.Actor != ActorSystem {
			e.DueAt = cause.At.Add(restAfterVoid)
		}
	}
	e.record(VerbVoid, cause)
	// An earlier attempt is live at the bank. Now that this one can be stopped, it must not go in the next file.
	if e.Attention == CopyAtBank {
		e.Attention = ""
		e.hold(HoldRail, bySystem(cause.At, reason.BankHasCopy.With()))
	}
}

// FindNotReceived refuses a payment whose file never reached the bank, so that a person can retry it.
func (e *Entry) FindNotReceived(cause Cause) {
	if !e.State.Open() {
		return
	}
	hasCopy := e.Attention == CopyAtBank // It is an earlier attempt's, so it came in another file.
	e.findUnpaid(cause)
	if hasCopy {
		e.Attention = CopyAtBank
	}
}

// NumbersOf returns the numbers of the payments that were picked.
func NumbersOf(filings []Filing) []int64 {
	numbers := make([]int64, len(filings))
	for i, f := range filings {
		numbers[i] = f.Number
	}
	return numbers
}
