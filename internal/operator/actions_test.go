package operator_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/settlement"
)

func TestCancel_IsTooLateForWhatIsPaidAndHarmlessTwice(t *testing.T) {
	s := newSite(t)
	b := s.Send("settled=1 scheduled=3", rig.Pix(1, today), rig.Pix(2, tomorrow), rig.Pix(3, tomorrow), rig.Pix(4, tomorrow))
	e := s.Entries(b)
	requireBadInput(t, s.act(ana, e[1], payment.Cancel, input{Reason: " "}), "reason")
	requireConflict(t, s.act(ana, e[0], payment.Cancel), "too late")
	for range 2 {
		rig.Must(t, s.act(ana, e[1], payment.Cancel))
	}
	rig.Equal(t, "history", s.history(e[1]), "admin accepted, ana cancelled")
	rig.Equal(t, "the rest", counts(s.actOnBatch(ana, b, payment.Cancel)), "changed 2, left 1")
	rig.Equal(t, "the rest again", counts(s.actOnBatch(ana, b, payment.Cancel)), "changed 0, left 1")
	s.SetDay(tomorrow)
	s.Pay()
	s.RequirePaid("R1:[1001]")
}

func TestARequestIDGetsTheFirstResult(t *testing.T) {
	s := newSite(t)
	b := s.Send("scheduled=2", payroll(2)...)
	rig.Equal(t, "pausing", counts(s.actOnBatch(ana, b, payment.Pause, input{RequestID: "1"})), "changed 2, left 0")
	s.actOnBatch(ana, b, payment.Resume)
	rig.Equal(t, "the same request", counts(s.actOnBatch(ana, b, payment.Pause, input{RequestID: "1"})), "changed 2, left 0")
	s.Require(b, "scheduled=2")
	s.actOnBatch(ana, b, payment.Pause, input{RequestID: "2"})
	s.Require(b, "held=2")
}

func TestARepeatedRequestStillSaysWhyInPortuguese(t *testing.T) {
	s := newSite(t)
	b := s.Send("settled=1 scheduled=1", rig.Pix(1, today), rig.Pix(2, tomorrow))
	for range 2 {
		left := s.actOnBatch(ana, b, payment.Cancel, input{RequestID: "1"}).LeftPayments[0]
		rig.Contains(t, left.Reason.String(), "too late")
		rig.Contains(t, locale.Portuguese.Say(left.Reason), "tarde demais")
	}
}

var refusal = &settlement.Response{Status: settlement.Refused, Code: "PB"}

func TestRetry_SeeksRepeatsInLaterBatches(t *testing.T) {
	s := newSite(t)
	s.Respond = refusal
	b := s.Send("refused=4", rig.Pix(1, today), rig.Pix(2, today), rig.Pix(3, today), rig.Pix(4, "2027-01-01"))
	e := s.Entries(b)
	for range 2 {
		rig.Must(t, s.act(ana, e[0], payment.Retry, input{Attempt: 1}))
		s.Pay()
	}
	rig.Equal(t, "attempts after the same request twice", s.Entries(b)[0].Attempt, 2)

	s.Respond = nil
	s.SetDay("2027-01-20")
	renamed := rig.Pix(3, "2027-01-20")
	renamed.Reference = "again"
	s.Send("settled=2", rig.Pix(2, "2027-01-20"), renamed)
	s.SetDay("2027-02-10")

	requireConflict(t, s.act(ana, e[1], payment.Retry), "the payer has sent it again")
	requireConflict(t, s.act(ana, e[3], payment.Retry), "refused for its own fields")
	rig.Equal(t, "the batch's worth", counts(s.actOnBatch(ana, b, payment.Retry)), "changed 2, left 2")
	s.Pay()
	s.Require(b, "settled=1 held=1 refused=2")
	s.RequirePaid("R1:[1001] R2:[1002] again:[1003]")
}

func TestRetry_IsRepeatedByWhatThePayerSendsAfterIt(t *testing.T) {
	s := newSite(t)
	s.Respond = refusal
	first := s.Entries(s.Send("refused=1", rig.Pix(1, today)))[0]
	s.SetDay("2027-01-12")
	resent := s.Entries(s.Send("refused=1", rig.Pix(1, "2027-01-12")))[0]

	s.Respond = nil
	s.SetDay("2027-01-20")
	rig.Must(t, s.act(ana, first, payment.Retry))
	s.Pay()
	requireConflict(t, s.act(ana, resent, payment.Retry), "the payer has sent it again")
	onTheRetrysDay := s.Entries(s.Send("held=1", rig.Pix(1, "2027-01-20")))[0]
	rig.Contains(t, fmt.Sprint(onTheRetrysDay.Explanation()), first.ID().String())
	s.RequirePaid("R1:[1001]")
}

func TestHistory_KeepsEveryAttempt(t *testing.T) {
	s := newSite(t)
	s.Respond = &settlement.Response{Status: settlement.Accepted}
	b := s.Send("pending=1", rig.Pix(1, today))
	e := s.Entries(b)[0]
	rig.Must(t, s.SetPaused(t.Context(), ana, true, withReason(nil)))
	s.Time = s.Time.Add(2 * time.Minute)
	requireConflict(t, s.act(ana, e, payment.Resolve, input{Paid: new(true), PaidOn: "2027-01-04"}), "it was sent on 2027-01-05")
	rig.Must(t, s.act(ana, e, payment.Resolve, input{Paid: new(false)}))
	rig.Must(t, s.act(ana, e, payment.Retry))
	s.Respond = nil
	s.Time = s.Time.Add(time.Minute)
	rig.Must(t, s.SetPaused(t.Context(), ana, false, withReason(nil)))
	s.Pay()
	s.Require(b, "settled=1")
	rig.Equal(t, "history", s.history(e), "admin accepted, remessa sent, ana found not paid, ana retried, remessa sent, rail settled")
}

func TestReplace_CancelsEveryEarlierVersionOfAPayment(t *testing.T) {
	s := newSite(t)
	first := s.Send("scheduled=1", rig.Pix(1, tomorrow))
	second := s.Send("held=1", withAmount(2_000, rig.Pix(1, tomorrow)))
	last := s.Entries(s.Send("held=1", withAmount(3_000, rig.Pix(1, tomorrow))))[0]
	requireConflict(t, s.act(ana, s.Entries(first)[0], payment.Replace), "not held as a repeat")
	requireBadInput(t, s.act(ana, last, payment.Replace, input{DryRun: true}), "dryRun")
	for range 2 {
		rig.Must(t, s.act(ana, last, payment.Replace))
	}
	s.Require(first, "cancelled=1")
	s.Require(second, "cancelled=1")
	rig.Contains(t, fmt.Sprint(s.Entries(first)[0].Explanation()), "replaced by", last.ID().String())
	s.SetDay(tomorrow)
	s.Pay()
	s.RequirePaid("R1:[3000]")
}

func TestReplace_IsTooLateOnceAnyEarlierVersionIsSent(t *testing.T) {
	for _, c := range []struct {
		status          settlement.Status
		counts, because string
	}{{settlement.Settled, "settled=1", "has been paid"}, {settlement.Accepted, "pending=1", "has been sent"}} {
		t.Run(c.because, func(t *testing.T) {
			s := newSite(t)
			s.Respond = &settlement.Response{Status: c.status}
			original := s.Entries(s.Send(c.counts, rig.Pix(1, today)))[0].ID().String()
			second := s.Send("held=1", withAmount(2_000, rig.Pix(1, today)))
			third := s.Send("held=1", withAmount(3_000, rig.Pix(1, today)))
			requireConflict(t, s.act(ana, s.Entries(third)[0], payment.Replace), original, c.because)
			for _, b := range []*payment.Batch{second, third} {
				requireConflict(t, s.tryOnBatch(ana, b, payment.Replace), original, c.because)
				s.Require(b, "held=1")
			}
		})
	}
}

func TestReplace_AFewMendedLinesDropNothing(t *testing.T) {
	s := newSite(t)
	first := s.Send("scheduled=5", payroll(5)...)
	second := s.Send("held=1", withAmount(5_000, rig.Pix(1, tomorrow)))
	rig.Equal(t, "replacing", counts(s.actOnBatch(ana, second, payment.Replace)), "changed 1, left 0")
	s.Require(first, "scheduled=4 cancelled=1")
	s.Require(second, "scheduled=1")
}

func (s site) possible(actor auth.Actor, b *payment.Batch) string {
	s.T.Helper()
	b, err := s.Batch(s.T.Context(), actor, b.ID)
	rig.Must(s.T, err)
	onBatch, err := s.PossibleOnBatch(s.T.Context(), actor, b)
	rig.Must(s.T, err)
	onFirst, err := s.Possible(s.T.Context(), actor, s.Entries(b)[0])
	rig.Must(s.T, err)
	return fmt.Sprint(onBatch, onFirst)
}

func TestPossible_HasReplaceOnlyWhereItWorks(t *testing.T) {
	s := newSite(t)
	s.Send("settled=1", rig.Pix(1, today))
	s.Send("scheduled=1", rig.Pix(2, tomorrow))
	rig.Equal(t, "when the original is paid", s.possible(ana, s.Send("held=1", withAmount(2_000, rig.Pix(1, today)))), "[release cancel] [release cancel]")
	mended := s.Send("held=1", withAmount(2_000, rig.Pix(2, tomorrow)))
	rig.Equal(t, "when it is not", s.possible(ana, mended), "[replace release cancel] [replace release cancel]")
	rig.Equal(t, "for a reader", s.possible(aud, mended), "[] []")
}
