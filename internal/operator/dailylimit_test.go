package operator_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/settlement"
)

var dailyLimit = account.ApprovalPolicy{DailyAboveCents: 10_000}

func pixOf(cents int64, n int, date cnab.Date) cnab.Order { return withAmount(cents, rig.Pix(n, date)) }

func (s site) requireWaitsBecause(b *payment.Batch, want string) {
	s.T.Helper()
	rig.Equal(s.T, "grounds", fmt.Sprint(s.describe(b).WaitsBecause), want)
}

func TestDailyLimit_CountsByTheDayOfSending(t *testing.T) {
	s := siteWithPolicy(t, dailyLimit)
	s.Send("settled=1", pixOf(6000, 1, today))
	over := s.Send("held=2", pixOf(4000, 2, tomorrow), pixOf(1, 3, "2027-01-07"))
	s.requireWaitsBecause(over, "[daily]")
	s.SendAs(ana, rig.CNPJ(2), "settled=1", pixOf(9000, 4, today))
	s.actOnBatch(bia, over, payment.Release)
	s.Require(over, "scheduled=2")
	s.Send("settled=1", pixOf(4000, 5, today)) // What was approved takes no room.
	s.SetDay(tomorrow)
	s.Send("settled=1", pixOf(10_000, 6, tomorrow))
}

func TestDailyLimit_CountsByTheDayOfPayment(t *testing.T) {
	const friday = "2027-01-08"
	s := siteWithPolicy(t, dailyLimit)
	s.Send("scheduled=1", pixOf(6000, 1, friday))
	s.SetDay(tomorrow)
	s.Send("held=1", pixOf(6000, 2, friday))
	s.SetDay(friday)
	s.Pay()
	s.Send("held=1", pixOf(6000, 3, friday))
	s.RequirePaid("R1:[6000]")
}

func TestDailyLimit_CountsHeldPaymentsButNoCopiesOrCancelledOnes(t *testing.T) {
	s := siteWithPolicy(t, dailyLimit)
	b := s.Send("held=1", blocked(pixOf(6000, 1, today)))
	s.Send("held=1", pixOf(6000, 2, today))
	s.actOnBatch(ana, b, payment.Cancel)
	s.Send("settled=1", pixOf(6000, 3, today))
	s.Send("settled=1 refused=1", pixOf(6000, 3, today), pixOf(4000, 4, today))
}

func TestDailyLimit_HoldsANewDateThatPassesIt(t *testing.T) {
	s := siteWithPolicy(t, dailyLimit)
	first := s.Send("scheduled=1", pixOf(6000, 1, "2027-01-08"))
	s.SetDay(tomorrow)
	second := s.Send("scheduled=1", pixOf(6000, 2, "2027-01-07"))
	s.Send("applied=2", asNewDate(pixOf(6000, 1, "2027-01-12")), asNewDate(pixOf(6000, 2, "2027-01-12")))
	s.Require(first, "scheduled=1")
	s.requireWaitsBecause(s.Require(second, "held=1"), "[amended]")
	s.SetDay("2027-01-12") // The first batch had no payment this late when it came.
	s.Pay()
	s.Send("held=1", pixOf(6000, 3, "2027-01-12"))
}

func TestDailyLimit_CountsALateReleaseOnItsOwnDay(t *testing.T) {
	s := siteWithPolicy(t, dailyLimit)
	first := s.Send("held=1", blocked(pixOf(6000, 1, today)))
	s.SetDay(tomorrow)
	second := s.Send("held=1", blocked(pixOf(6000, 2, tomorrow)))
	s.SetDay("2027-01-07")
	s.actOnBatch(ana, first, payment.Release)
	s.Pay()
	s.actOnBatch(ana, second, payment.Release)
	s.Pay()
	s.RequirePaid("R1:[6000]")
	s.requireWaitsBecause(s.Require(second, "held=1"), "[amended]")
	s.Send("held=1", pixOf(6000, 3, "2027-01-07"))
	s.actOnBatch(bia, second, payment.Release)
	s.Pay()
	s.Require(second, "settled=1")
}

func TestDailyLimit_CountsWhatAPauseKeptOnTheDayItLeaves(t *testing.T) {
	s := siteWithPolicy(t, dailyLimit)
	rig.Must(t, s.SetPaused(t.Context(), ana, true, withReason(nil)))
	first := s.Send("pending=1", pixOf(6000, 1, today))
	s.SetDay(tomorrow)
	second := s.Send("pending=2", pixOf(6000, 2, tomorrow), pixOf(1000, 3, tomorrow))
	s.SetDay("2027-01-07")
	rig.Must(t, s.SetPaused(t.Context(), ana, false, withReason(nil)))
	_, err := s.Journal.TakeDue(t.Context(), payment.PickLongestParked, s.Time, 10)
	rig.Must(t, err)
	rig.Equal(t, "the first is still parked", s.Entries(first)[0].Parked, false)
	s.Pay()
	s.RequirePaid("R1:[6000] R3:[1000]")
	s.requireWaitsBecause(s.Require(second, "settled=1 held=1"), "[amended]")
	s.Send("held=1", pixOf(4000, 4, "2027-01-07"))
	s.actOnBatch(bia, second, payment.Release)
	s.Pay()
	s.Require(second, "settled=2")
}

func TestDailyLimit_HoldsARetryThatPassesIt(t *testing.T) {
	s := siteWithPolicy(t, dailyLimit)
	s.Respond = &settlement.Response{Status: settlement.Refused, Code: "AN"}
	b := s.Send("refused=3", pixOf(3000, 1, today), pixOf(3000, 2, today), pixOf(3000, 3, today))
	s.Respond = nil
	s.SetDay(tomorrow)
	s.Send("settled=1", pixOf(4000, 4, tomorrow))
	rig.Equal(t, "would be held", s.actOnBatch(ana, b, payment.Retry, input{DryRun: true}).StillHeld.Count, 1)
	rig.Equal(t, "is held", s.actOnBatch(ana, b, payment.Retry).StillHeld.Count, 1)
	s.Pay()
	s.Require(b, "settled=2 held=1")
}

func TestPolicy_AFindingLetsNobodyPayAgainAlone(t *testing.T) {
	for name, policy := range map[string]account.ApprovalPolicy{"daily": dailyLimit, "total": {AboveCents: 5000}} {
		t.Run(name, func(t *testing.T) {
			s := siteWithPolicy(t, policy)
			s.Respond = &settlement.Response{Status: settlement.Accepted, RailID: "one"}
			b := s.Stage(ana, rig.Remessa(t, 1, pixOf(6000, 1, today)))
			if b.NeedsApproval {
				s.actOnBatch(bia, b, payment.Release)
			}
			s.Pay()
			s.Time = s.Time.Add(time.Hour)
			e := s.Entries(b)[0]
			rig.Must(t, s.act(ana, e, payment.Resolve, input{Paid: new(false), Version: e.ETag(), StatementChecked: true}))
			s.Send("held=1", pixOf(6000, 2, today))
			rig.Must(t, s.act(ana, e, payment.Retry, input{StatementChecked: true}))
			rig.Equal(t, "holds", s.Entries(b)[0].Holds, payment.HoldApproval)
		})
	}
}

func TestChangedDestination_WaitsUntilOnePaymentThereIsApproved(t *testing.T) {
	s := siteWithPolicy(t, account.ApprovalPolicy{ChangedAboveCents: 5000})
	toNewKey := func(cents int64, date cnab.Date) cnab.Order {
		o := pixOf(cents, 1, date)
		o.Payee.PixKey, o.Reference = "other@example.com", string(date)
		return o
	}
	s.Send("settled=1", pixOf(9000, 1, today))
	s.SetDay("2027-02-05")
	s.Send("settled=1", toNewKey(100, "2027-02-05"))
	s.SetDay("2027-03-05")
	b := s.Send("held=2", toNewKey(8000, "2027-03-05"), pixOf(9000, 2, "2027-03-05"))
	s.requireWaitsBecause(b, "[changed-destination]")
	s.actOnBatch(bia, b, payment.Release)
	s.Pay()
	s.SetDay("2027-04-05")
	s.Send("settled=1", toNewKey(7000, "2027-04-05"))
}

func TestChangedDestination_IsNotPaidInSeveralBatches(t *testing.T) {
	s := siteWithPolicy(t, account.ApprovalPolicy{ChangedAboveCents: 5000})
	toNewKey := func(cents int64, day cnab.Date) cnab.Order {
		s.SetDay(day)
		o := pixOf(cents, 1, day)
		o.Payee.PixKey, o.Reference = "other@example.com", fmt.Sprint("part ", cents)
		return o
	}
	s.Send("settled=1", pixOf(9000, 1, today))
	s.Send("settled=1", toNewKey(3000, "2027-02-05"))
	s.requireWaitsBecause(s.Send("held=1", blocked(toNewKey(2000, "2027-03-05"))), "[]")
	s.requireWaitsBecause(s.Send("held=1", toNewKey(1, "2027-04-05")), "[changed-destination]")
}

func TestChangedDestination_IsNotPaidByWayOfACopy(t *testing.T) {
	s := siteWithPolicy(t, account.ApprovalPolicy{ChangedAboveCents: 5000})
	s.Send("settled=1", pixOf(9000, 1, today))
	s.SetDay("2027-02-05")
	moved := pixOf(8000, 1, "2027-02-05")
	moved.Payee.PixKey, moved.Reference = "other@example.com", "moved"
	b := s.Send("held=1", moved)
	again := s.Send("settled=1 refused=1", moved, pixOf(100, 2, "2027-02-05"))
	s.actOnBatch(bia, b, payment.Decline)
	rig.Must(t, s.act(ana, s.Entries(again)[0], payment.Retry))
	s.Pay()
	rig.Equal(t, "holds", s.Entries(again)[0].Holds, payment.HoldApproval)
}
