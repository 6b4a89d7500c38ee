package payment_test

import (
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
)

func TestInstructions_NameOnlyAPaymentThatAgrees(t *testing.T) {
	for _, c := range []struct{ name, earlier, file, want string }{
		{"another payee's seu número", "ana 100 1 ref=1", "bia 100 1 ref=1 do=cancel", "scheduled refused:BC"},
		{"another payee's nosso número", "ana 100 1 ref=1", "bia 100 1 ref=1 do=change-date number=1", "scheduled refused:BC"},
		{"another amount", "ana 100 1 ref=1", "ana 110 1 ref=1 do=cancel", "scheduled refused:BC"},
		{"another account", "ana 100 1 ref=1 account=567-1", "ana 100 1 ref=1 account=999-1 do=cancel", "scheduled refused:BC"},
		{"another payer", "ana 100 1 ref=1", "ana 100 1 ref=1 do=cancel payer=11222333000262", "scheduled refused:BC"},
		{"another name, and nothing else", "ana 100 1 ref=1 name=Ana", "ana 100 1 ref=1 doc= key= name=BIA do=cancel", "scheduled refused:BC"},
		{"its name as CNAB writes it", "ana 100 1 ref=1 name=Conceição", "ana 100 1 ref=1 doc= key= name=CONCEIC do=cancel", "cancelled applied"},
		{"an amount of zero", "ana 100 1 ref=1", "ana 0 1 ref=1 do=cancel", "cancelled applied"},
		{"a nosso número that no longer fits", "ana 100 1 ref=1, bia 100 1 ref=2", "ana 100 1 ref=1 do=cancel number=2", "cancelled scheduled applied"},
		{"one payee among many", "ana 100 1 ref=SAL, bia 100 1 ref=SAL", "bia 0 1 ref=SAL do=cancel", "scheduled cancelled applied"},
		{"one amount among many", "ana 100 1 ref=1, ana 200 1 ref=1", "ana 200 1 ref=1 do=cancel", "scheduled cancelled applied"},
		{"one month among many", "ana 100 1 ref=1, ana 100 32 ref=1", "ana 100 32 ref=1 do=cancel", "scheduled cancelled applied"},
		{"two that differ", "ana 100 1 ref=1, ana 200 1 ref=1", "ana 0 1 ref=1 do=cancel", "scheduled scheduled refused:BC"},
		{"one of two that are identical", "ana 100 1, ana 100 1", "ana 100 1 do=cancel", "cancelled scheduled applied"},
		{"both of them", "ana 100 1 ref=1, ana 100 1 ref=1", "ana 100 1 ref=1 do=cancel, ana 100 1 ref=1 do=cancel", "cancelled cancelled applied applied"},
		{"a record that gives nothing", "ana 100 1", "ana 100 1 doc= key= do=cancel", "scheduled refused:BC"},
	} {
		m := story.New(t)
		m.Send(c.earlier)
		m.Send(c.file)
		story.Equal(t, c.name, story.Describe(m.Entries...), c.want)
	}
}

func TestInstructions_TooLateForThisMonthLeavesNextMonthAlone(t *testing.T) {
	m := story.New(t)
	m.Pay(m.Send("ana 100 0 ref=1")...)
	m.Send("ana 100 31 ref=1")
	m.Send("ana 100 0 ref=1 do=cancel")
	story.Equal(t, "states", story.Describe(m.Entries...), "settled scheduled refused:AP")
}

func TestInstructions_AFailedCancellationHoldsInclusionsForSixDays(t *testing.T) {
	m := story.New(t)
	m.Pay(m.Send("ana 100 0 ref=1")...)
	file := m.Send("ana 150 10 ref=2 account=567-1, ana 0 0 ref=1 doc= do=cancel, bia 150 10 ref=3")
	story.Equal(t, "in the same file", story.Describe(file...), "held:repeat refused:AP scheduled")
	story.RefusedWith(t, m.Do(file[0], payment.Decision{Action: payment.Replace}), "has been paid")
	story.Equal(t, "one release pays it", story.Describe(m.After(file[0], payment.Release)), "scheduled")
	m.Wait(6)
	story.Equal(t, "six days later", story.Describe(m.Send("ana 170 30 ref=4")...), "held:repeat")
	m.Wait(1)
	story.Equal(t, "seven days later", story.Describe(m.Send("ana 190 50 ref=5")...), "scheduled")
}

func TestInstructions_CancellingACorrectionHoldsWhatItCorrects(t *testing.T) {
	m := story.New(t)
	m.Send("ana 100 1 ref=1")
	m.Send("ana 110 1 ref=1")
	m.Send("ana 110 1 ref=1 do=cancel")
	story.Equal(t, "states", story.Describe(m.Entries...), "held:instruction cancelled applied")
}

func TestInstructions_BringingForwardNeedsApprovalAgain(t *testing.T) {
	m := story.New(t)
	e := m.Send("ana 100 10 ref=1", story.WithApproval)[0]
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Release, Lift: payment.HoldApproval}))
	m.Send("ana 100 12 ref=1 do=change-date")
	story.Equal(t, "put off", story.Describe(e), "scheduled")
	m.Send("ana 100 0 ref=1 do=change-date")
	story.Equal(t, "brought forward", story.Describe(e), "held:approval")
}

func TestInstructions_CancellingACopyOfWhatIsPaidHoldsTheInclusion(t *testing.T) {
	m := story.New(t)
	m.Pay(m.Send("ana 100 0")...)
	m.Send("ana 100 0")
	m.Send("ana 100 0 do=cancel, ana 110 0")
	story.Equal(t, "states", story.Describe(m.Entries...), "settled cancelled applied held:repeat")
}
