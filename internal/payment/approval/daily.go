package approval

import (
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// A Day is one of the two sums that the daily limit bounds. With only the day of sending, a week of
// batches could all be dated Friday; with only the day of payment, one morning could fill the whole year.
type Day struct {
	Date splitter.Date
	// OfSending tells the day on which a batch was accepted from the day on which a payment is due.
	OfSending bool
}

// Totals are the cents of a payer's unapproved payments, by day.
type Totals map[Day]int64

// Add counts cents that were sent on one day, to be paid on another.
func (t Totals) Add(sent, due splitter.Date, cents int64) {
	t[Day{Date: sent, OfSending: true}] += cents
	t[Day{Date: max(sent, due)}] += cents
}

// AddPayment counts a payment that can go out with no approval. One that is held for another
// reason counts too, since an operator can release it alone.
func (t Totals) AddPayment(e *payment.Entry) {
	if isUnapproved(e) {
		t.Add(e.Batch.Date, e.DayOfPayment(), e.AmountCents)
	}
}

func isUnapproved(e *payment.Entry) bool {
	return !e.IsInstruction && e.State.Live() && (e.Holds|e.Waived)&payment.HoldApproval == 0
}

// Pass reports whether the totals, on top of others, pass the limit on any of their own days.
func (t Totals) Pass(limit int64, others ...Totals) bool {
	for day, cents := range t {
		for _, other := range others {
			cents += other[day]
		}
		if limit > 0 && cents > limit {
			return true
		}
	}
	return false
}

// Gain returns what a change to an unsent payment adds to the totals: a retry adds to both of its
// days, and a new date or a delay to that day alone. It is nil for any other change.
func Gain(e, was *payment.Entry) Totals {
	switch {
	case was.State.Live() && e.DayOfPayment() == was.DayOfPayment(), !isUnapproved(e), !e.Unsent():
		return nil
	case was.State.Live():
		return Totals{Day{Date: e.DayOfPayment()}: e.AmountCents}
	}
	gain := Totals{}
	gain.AddPayment(e)
	return gain
}

// RetriesOnAFinding reports whether a change pays again what only a person's word says was not paid.
func RetriesOnAFinding(e, was *payment.Entry) bool {
	return e.Attempt > was.Attempt && e.Unsent() && was.ByFinding()
}

// RevivesACopy reports whether a change lets a refused copy go out with no approval. Staging did not judge
// its destination, since it was not to be paid, and its original may have been cancelled while it waited for that.
func RevivesACopy(e, was *payment.Entry) bool {
	return was.IsCopy() && isUnapproved(e) && e.Unsent()
}

// Bounds reports whether a policy bounds what is paid through a payment, which one person could
// otherwise pay over and over by recording each attempt as not paid.
func Bounds(p account.ApprovalPolicy, e *payment.Entry) bool {
	return p.DailyAboveCents > 0 || p.InForce() && e.Waived&payment.HoldApproval != 0
}
