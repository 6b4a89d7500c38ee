package payment

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func refusedWith(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.As(err, new(MoveError)) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func threeVersions(t *testing.T) *memory {
	m := newMemory(t)
	for _, cents := range []int{100, 110, 120} {
		m.send(fmt.Sprint("ana ", cents, " 0 ref=1"))
	}
	return m
}

func TestReplace_CancelsWhatItsOriginalRepeatsInTurn(t *testing.T) {
	m := threeVersions(t)
	m.after(m.entries[2], Replace)
	equal(t, "states", describe(m.entries...), "cancelled cancelled pending")

	m = threeVersions(t)
	m.after(m.entries[1], Cancel)
	m.after(m.entries[2], Replace)
	equal(t, "through one that was cancelled", describe(m.entries...), "cancelled cancelled pending")

	m = threeVersions(t)
	m.call(m.entries[0], Response{})
	refusedWith(t, m.do(m.entries[2], Decision{Action: Replace}), "has been sent")
	equal(t, "once the first is sent", describe(m.entries...), "sent held:repeat held:repeat")
}

func TestReplace_KeepsAPairThatWasAccepted(t *testing.T) {
	m := threeVersions(t)
	m.after(m.entries[1], Release)
	m.after(m.entries[2], Replace)
	equal(t, "states", describe(m.entries...), "pending cancelled held:repeat")
	equal(t, "what it now repeats", m.entries[2].Original, 1)
}

func TestRelease_AcceptsOnePairAndSeeksAgain(t *testing.T) {
	m := threeVersions(t)
	third := m.after(m.entries[2], Release)
	equal(t, "after one release", fmt.Sprint(describe(third), " ", third.Original, " ", third.Accepted), "held:repeat 1 2")
	m.after(third, Release)
	equal(t, "after two", fmt.Sprint(describe(third), " ", third.Accepted), "pending 2 1")
}

func TestRelease_LeavesOtherLinesTheirOwnOriginals(t *testing.T) {
	m := newMemory(t)
	m.send("ana 100 1 ref=1, ana 100 1 ref=1")
	for _, e := range m.send("ana 110 1 ref=1, ana 110 1 ref=1") {
		m.after(e, Replace)
	}
	equal(t, "states", describe(m.entries...), "cancelled cancelled scheduled scheduled")
}

func TestRetry_SeeksWhatWasSentSince(t *testing.T) {
	for later, want := range map[string]string{
		"ana 100 9 ref=1":                  "refused:PC",
		"ana 100 9 ref=2 account=567-1":    "held:repeat",
		"ana 110 9 ref=1 account=567-1":    "held:repeat",
		"ana 100 9 ref=9 do=cancel":        "pending",
		"ana 100 60 ref=2":                 "held:repeat",
		"ana 120 60 ref=2":                 "pending",
		"bia 100 9 ref=1":                  "pending",
		"ana 100 18 ref=1 do=cancel":       "pending",
		"ana 100 18 ref=2 account=5 doc=1": "pending",
	} {
		m := newMemory(t)
		e := m.afterResponse(Response{Status: RailRefused, Code: "PC"})
		m.wait(9)
		m.send(later, asJSON)
		m.wait(11)
		_ = m.do(e, Decision{Action: Retry})
		equal(t, "after "+later, describe(e), want)
	}

	m := newMemory(t)
	e := m.afterResponse(Response{Status: RailRefused, Code: "PC"})
	m.send("ana 100 0 ref=1 do=cancel")
	equal(t, "after the payer tried to cancel it", describe(m.after(e, Retry)), "held:repeat")
}

func TestUnpaidCopy_KeepsItsDateAndItsHolds(t *testing.T) {
	m := newMemory(t)
	first := m.send("ana 100 3 ref=1, bia 200 3 ref=2, caio 300 3 ref=3")
	plain, blocked := m.send("ana 100 3 ref=1")[0], m.send("bia 200 3 ref=2 blocked")[0]
	large := m.send("caio 300 3 ref=3", withApproval)[0]
	for _, e := range first {
		m.after(e, Cancel)
	}
	for _, e := range []*Entry{plain, blocked, large} {
		equal(t, "before the retry", describe(e), "refused:BB!unpaid-copy")
		m.after(e, Retry)
	}
	equal(t, "states", describe(plain, blocked, large), "scheduled held:blocked held:approval")
	equal(t, "date", plain.Date, "2027-01-08")
}

func TestUnpaidCopy_NeedsNobodyOnceItsOriginalIsRetried(t *testing.T) {
	m := newMemory(t)
	first, copied := m.send("ana 100 0 ref=1")[0], m.send("ana 100 0 ref=1")[0]
	m.call(first, Response{Status: RailRefused, Code: "PC"})
	equal(t, "after the refusal", describe(copied), "refused:BB!unpaid-copy")
	m.after(first, Retry)
	equal(t, "after the retry", describe(copied), "refused:BB")
	refusedWith(t, m.do(copied, Decision{Action: Retry}), "copy of a payment")
}

func TestReplacement_DropsOnlyFromAWholeRun(t *testing.T) {
	for later, want := range map[string]string{
		"ana 100 1 ref=1, bia 210 1 ref=2": "[3] true",
		"bia 210 1 ref=2":                  "[] false",
	} {
		m := newMemory(t)
		earlier := m.send("ana 100 1 ref=1, bia 200 1 ref=2, caio 300 1 ref=3")
		replacement := NewReplacement(1)
		for _, e := range m.send(later) {
			replacement.AddNew(e)
		}
		for _, e := range earlier {
			replacement.AddEarlier(e)
		}
		equal(t, later, fmt.Sprint(replacement.Dropped()), want)
	}
}

func TestDecision_OnAnEarlierAttemptIsRefused(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{Status: RailRefused, Code: "PC"})
	seen := e.Version()
	m.call(m.after(e, Retry), Response{})
	m.wait(1)
	refusedWith(t, m.do(e, Decision{Action: Resolve, Attempt: 1}), "attempt 2")
	must(t, m.do(e, Decision{Action: Retry, Attempt: 1}))
	equal(t, "state", fmt.Sprint(describe(e), e.Attempt, e.Version() == seen), "sent2 false")
}
