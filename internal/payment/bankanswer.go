package payment

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// ActorBank is the actor of what a retorno caused.
const ActorBank = "bank"

// VerbTakeRetorno records who gave a retorno.
const VerbTakeRetorno Verb = "took a retorno"

// AttemptNews is all that a bank has said of one attempt, in any order.
type AttemptNews struct {
	Attempt int
	News    []bankrecord.News
}

var noon = calendar.TimeOfDay{Hour: 12}

// AnswerDue is when a bank must have given the outcome of a payment: noon of the business day after its date.
// A date on which banks are closed counts as the next business day, since that is when they pay it.
func AnswerDue(banking calendar.Banking, date splitter.Date) time.Time {
	return noon.On(banking.BusinessDayFrom(calendar.AddDays(banking.BusinessDayFrom(date), 1)))
}

// LastDateDue returns the latest date of a payment whose [AnswerDue] has come.
func LastDateDue(banking calendar.Banking, now time.Time) splitter.Date {
	date := calendar.DateOf(now)
	for now.Before(AnswerDue(banking, date)) {
		date = calendar.AddDays(date, -1)
	}
	return date
}

// ApplyBankNews brings a payment up to date with every record of every attempt, oldest attempt first.
// The outcome is due for the orders dated up to lastDateDue. Doing so twice changes nothing.
func (e *Entry) ApplyBankNews(attempts []AttemptNews, lastDateDue splitter.Date, now time.Time) {
	sent := splitter.Payment{AmountCents: e.AmountCents}
	if len(attempts) > 0 {
		if details, err := e.Details(); err == nil { // After retention, only the amount is left to compare.
			sent = details.Payment
		}
	}
	current, live, before := bankrecord.Verdict{Standing: bankrecord.Silent}, 0, len(e.Events)
	for _, a := range attempts {
		v := bankrecord.Judge(&sent, a.News)
		e.recordBankPayouts(a.Attempt, &v, now)
		live += v.Live
		if a.Attempt == e.Attempt {
			current = v
		}
	}
	for i := before; i < len(e.Events); i++ {
		e.Events[i].Actor = ActorBank
	}
	if e.InFile() {
		e.followVerdict(&current, e.BankOrder.Date <= lastDateDue, now)
		if current.Live > 0 && (e.State.Open() || e.ByFinding()) {
			live-- // That one is the order that the payment waits for.
		}
	}
	e.watchCopies(live, now)
}

func (e *Entry) recordBankPayouts(attempt int, v *bankrecord.Verdict, now time.Time) {
	for _, n := range v.Paid {
		paidAt := now
		if n.PaidOn != "" && n.PaidOn < calendar.DateOf(now) {
			paidAt = noon.On(n.PaidOn)
		}
		e.recordPayout(&Response{Attempt: attempt, RailID: n.NossoNumero, At: paidAt}, now)
	}
	for _, n := range v.Returned {
		e.recordReturn(&Response{Attempt: attempt, RailID: n.NossoNumero, Reason: bankSays(reason.BankReturned, &n)}, now)
	}
	for _, n := range slices.Concat(v.Paid, v.Returned) {
		if e.IsMainPayout(Payout{Attempt: attempt, RailID: n.NossoNumero}) {
			e.BankOrder.NossoNumero, e.BankOrder.Authentication = n.NossoNumero, cmp.Or(n.Authentication, e.BankOrder.Authentication)
			if e.Method == splitter.Pix && isEndToEndID(n.Authentication) {
				e.EndToEndID = n.Authentication
			}
		}
	}
}

// isEndToEndID tells a PIX's id, which Bradesco gives as its authentication: an E, an ISPB, a time and 11 characters.
func isEndToEndID(s string) bool {
	return len(s) == 32 && s[0] == 'E' && strings.Trim(s[1:21], "0123456789") == ""
}

func bankSays(code reason.Code, n *bankrecord.News) reason.Reason {
	if n.Codes == "" {
		return code.With(message.New("no code"))
	}
	return code.With(message.New("%s (%s)", n.Codes, message.Term(n.Meaning)))
}

// followVerdict applies a verdict on the current attempt, apart from its payouts.
func (e *Entry) followVerdict(v *bankrecord.Verdict, isDue bool, now time.Time) {
	e.BankOrder.Codes = v.Codes
	if e.PaidAttempt() != 0 && !e.isPayoutInQuestion(v) {
		return
	}
	e.BankOrder.NossoNumero = v.By.NossoNumero
	byBank := func(code reason.Code) Cause { return Cause{At: now, Actor: ActorBank, Reason: bankSays(code, &v.By)} }
	mayBeLive := v.Standing == bankrecord.Accepted || v.Standing == bankrecord.Unclear
	switch {
	// A restore holds a refused payment for the retry that it may have lost, of which this attempt's records say nothing.
	case e.heldByRestore() && e.HasRetryableRefusal() && !mayBeLive:
	case v.Standing == bankrecord.Cancelled && e.State != Cancelled && !e.ByFinding():
		cause := byBank(reason.BankCancelled)
		e.finish(Cancelled, CodeCancelled, cause.Reason, now)
		e.record(VerbCancel, cause)
	case !e.State.Open() && !mayBeLive:
	case v.Standing == bankrecord.Refused, v.Standing == bankrecord.MaybeRefused && isDue:
		e.Waived |= e.Holds & HoldUnverified // A refusal ends every hold, but says nothing of a retry that a restore lost.
		e.refuse(v.By.Code, VerbRefuse, byBank(reason.BankRefused))
		e.AttemptFailed, e.DueAt = true, now
		e.holdIfRefusedSinceBackup(now)
	case v.Standing == bankrecord.MaybeRefused:
		e.awaitBank(HoldUnknown, RefusalCode(v.By.Code), byBank(reason.BankMaybeRefused))
	case v.Standing == bankrecord.Unclear:
		e.awaitBank(HoldUnknown, "", byBank(unclearBecause(v)))
	case isDue:
		e.awaitBank(HoldUnknown, "", bySystem(now, reason.BankSilent.With()))
	case v.Standing == bankrecord.Accepted:
		e.awaitBank(0, "", byBank(reason.BankAccepted))
	}
}

func unclearBecause(v *bankrecord.Verdict) reason.Code {
	if v.Differs {
		return reason.BankDiffers
	}
	return reason.BankUnclear
}

// isPayoutInQuestion reports whether the payment's one payout rested on records that a later one has made unclear.
func (e *Entry) isPayoutInQuestion(v *bankrecord.Verdict) bool {
	return v.Standing == bankrecord.Unclear && e.indexOfMain() < 0 && len(e.OtherPayouts()) == 0 && e.Body != ""
}

// awaitBank leaves a payment without an outcome: held as unknown, or with no hold waiting for the bank. It takes back
// an outcome that the records no longer bear out, since a refused payment could be retried while the bank has it.
// code is the one with which a person's finding would refuse it.
func (e *Entry) awaitBank(hold Holds, code splitter.Code, cause Cause) {
	if e.State.Open() && e.Holds&HoldUnknown == hold && e.Reason == cause.Reason {
		return
	}
	was := e.State
	if !was.Open() {
		e.finish(Pending, "", cause.Reason, cause.At)
		e.SettledAt, e.RailID, e.BankOrder.Authentication = time.Time{}, "", ""
	}
	e.State, e.Code, e.Reason, e.Holds = Pending, code, cause.Reason, e.Holds&^HoldUnknown|hold
	if e.Holds != 0 {
		e.State = Held
	}
	if hold != 0 {
		e.record(VerbHold, cause)
	} else {
		e.record(VerbAnswer, cause)
	}
	if !was.Open() {
		e.record(VerbRecheck, bySystem(cause.At, reason.BankReopened.With(message.Term(was))))
	}
}

// watchCopies is given the number of orders that the bank may still pay, beside the one that the payment waits for.
// It stops an attempt that is not yet in a file, and otherwise calls a person, who can stop the copy at the bank.
func (e *Entry) watchCopies(copies int, now time.Time) {
	cause := Cause{At: now, Actor: ActorBank, Reason: reason.BankHasCopy.With()}
	switch {
	case copies > 0 && e.Unsent():
		if e.Holds&HoldRail == 0 {
			e.hold(HoldRail, cause)
		}
	case copies > 0 && e.Attention == "":
		e.Attention, e.Reason = CopyAtBank, cmp.Or(e.Reason, cause.Reason)
		e.record(VerbAnswer, cause)
	case copies == 0 && e.Attention == CopyAtBank:
		e.Attention, e.UpdatedAt = "", now
		if e.Reason == cause.Reason {
			e.Reason = reason.Reason{}
		}
	}
}
