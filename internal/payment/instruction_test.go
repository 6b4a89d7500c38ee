package payment

import "testing"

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
		{"one of two that are identical", "ana 100 1 ref=1, ana 100 1 ref=1", "ana 100 1 ref=1 do=cancel", "cancelled scheduled applied"},
		{"both of them", "ana 100 1 ref=1, ana 100 1 ref=1", "ana 100 1 ref=1 do=cancel, ana 100 1 ref=1 do=cancel", "cancelled cancelled applied applied"},
		{"a record that gives nothing", "ana 100 1", "ana 100 1 doc= key= do=cancel", "scheduled refused:BC"},
	} {
		m := newMemory(t)
		m.send(c.earlier)
		m.send(c.file)
		equal(t, c.name, describe(m.entries...), c.want)
	}
}

func TestInstructions_TooLateForThisMonthLeavesNextMonthAlone(t *testing.T) {
	m := newMemory(t)
	m.pay(m.send("ana 100 0 ref=1")...)
	m.send("ana 100 31 ref=1")
	m.send("ana 100 0 ref=1 do=cancel")
	equal(t, "states", describe(m.entries...), "settled scheduled refused:AP")
}

func TestInstructions_AFailedCancellationHoldsInclusionsForSixDays(t *testing.T) {
	m := newMemory(t)
	m.pay(m.send("ana 100 0 ref=1")...)
	file := m.send("ana 150 10 ref=2 account=567-1, ana 0 0 ref=1 doc= do=cancel, bia 150 10 ref=3")
	equal(t, "in the same file", describe(file...), "held:repeat refused:AP scheduled")
	refusedWith(t, m.do(file[0], Decision{Action: Replace}), "has been paid")
	equal(t, "one release pays it", describe(m.after(file[0], Release)), "scheduled")
	m.wait(6)
	equal(t, "six days later", describe(m.send("ana 170 30 ref=4")...), "held:repeat")
	m.wait(1)
	equal(t, "seven days later", describe(m.send("ana 190 50 ref=5")...), "scheduled")
}

func TestInstructions_CancellingACorrectionHoldsWhatItCorrects(t *testing.T) {
	m := newMemory(t)
	m.send("ana 100 1 ref=1")
	m.send("ana 110 1 ref=1")
	m.send("ana 110 1 ref=1 do=cancel")
	equal(t, "states", describe(m.entries...), "held:instruction cancelled applied")
}

func TestInstructions_BringingForwardNeedsApprovalAgain(t *testing.T) {
	m := newMemory(t)
	e := m.send("ana 100 10 ref=1", withApproval)[0]
	must(t, m.do(e, Decision{Action: Release, Lift: HoldApproval}))
	m.send("ana 100 12 ref=1 do=change-date")
	equal(t, "put off", describe(e), "scheduled")
	m.send("ana 100 0 ref=1 do=change-date")
	equal(t, "brought forward", describe(e), "held:approval")
}

func TestInstructions_CancellingACopyOfWhatIsPaidHoldsTheInclusion(t *testing.T) {
	m := newMemory(t)
	m.pay(m.send("ana 100 0")...)
	m.send("ana 100 0")
	m.send("ana 100 0 do=cancel, ana 110 0")
	equal(t, "states", describe(m.entries...), "settled cancelled applied held:repeat")
}
