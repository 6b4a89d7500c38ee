package payment

import (
	"testing"
	"time"
)

var (
	absent     = Response{Status: RailAbsent, NothingSent: true}
	unanswered = Response{CallError: "the rail answered 502 Bad Gateway"}
	undecided  = Response{Reason: "Duplicated transfer"}
)

// asking returns a decision for which the rail has just given a response.
func (m *memory) asking(e *Entry, d Decision, response Response) Decision {
	response.Attempt = e.Attempt
	d.CanLookUp, d.LookUps = true, map[int64]LookUp{e.Number: {response, e.Calls, m.now}}
	return d
}

func TestFinding_IsNotBelievedOverTheRail(t *testing.T) {
	for _, c := range []struct {
		name           string
		paid           bool
		rail           Response
		state, refusal string
	}{
		{"not paid, and the rail paid", false, Response{Status: RailSettled}, "settled", "the rail has paid it"},
		{"not paid, and the rail is at it", false, Response{Status: RailAccepted}, "sent", "has not finished"},
		{"not paid, and the rail is down", false, unanswered, "sent", "did not answer"},
		{"not paid, and the rail lists only a duplicate", false, undecided, "sent", "did not answer"},
		{"not paid, and it never arrived", false, absent, "refused:PA", ""},
		{"not paid, and the rail refused", false, Response{Status: RailRefused, Code: "PC"}, "refused:PC", ""},
		{"paid, and the rail is at it", true, Response{Status: RailAccepted}, "sent", "has not finished"},
		{"paid, and it never arrived", true, absent, "sent", "no record of it"},
		{"paid, and the rail refused", true, Response{Status: RailRefused, Code: "PC"}, "refused:PC", "the rail has refused it"},
		{"paid, and the rail had no funds", true, Response{Status: RailUnfunded}, "sent", "the rail has refused it"},
		{"paid, and it came back", true, Response{Status: RailReturned}, "returned", "came back"},
		{"paid, and the rail's list lags", true, Response{Status: RailAbsent}, "settled", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMemory(t)
			e := m.afterResponse(Response{})
			err := m.do(e, m.asking(e, Decision{Action: Resolve, Finding: Finding{Paid: c.paid}, Version: e.Version()}, c.rail))
			if c.refusal == "" {
				must(t, err)
			} else {
				refusedWith(t, err, c.refusal)
			}
			equal(t, "state", describe(e), c.state)
		})
	}
}

func TestFinding_IsRefusedAfterAnotherCall(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{})
	seen := e.Version()
	m.call(e, Response{})
	m.now = m.now.Add(time.Minute)
	refusedWith(t, m.do(e, Decision{Action: Resolve, Version: seen}), "it has changed")
}

func TestFinding_WithNoVersionStopsTheCallsFirst(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{})
	refusedWith(t, m.do(e, Decision{Action: Resolve}), "The calls are now stopped")
	m.now = m.now.Add(findingTime - time.Second)
	equal(t, "a call is made", m.rules.Claim(e, &Controls{}, false, m.now).Call != nil, false)

	abandoned := *e
	equal(t, "calls go on if nobody decides", m.rules.Claim(&abandoned, &Controls{}, false, m.now.Add(time.Second)).Call != nil, true)
	must(t, m.do(e, Decision{Action: Resolve}))
	equal(t, "state", describe(e), "refused:PA")
}

func TestRetry_AfterAFindingAsksTheRail(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{})
	must(t, m.do(e, Decision{Action: Resolve, Version: e.Version()}))
	refusedWith(t, m.do(e, m.asking(e, Decision{Action: Retry}, Response{Status: RailAccepted})), "has not finished")
	refusedWith(t, m.do(e, m.asking(e, Decision{Action: Retry}, unanswered)), "did not answer")
	refusedWith(t, m.do(e, m.asking(e, Decision{Action: Retry}, undecided)), "did not answer")
	refusedWith(t, m.do(e, Decision{Action: Retry, CanLookUp: true}), "did not answer")
	refusedWith(t, m.do(e, m.asking(e, Decision{Action: Retry}, Response{Status: RailSettled})), "the rail has paid it")
	equal(t, "attempt", e.Attempt, 1)
	equal(t, "attention", e.Attention, PaidAfterAll)
}

func TestFinding_CanBeCorrected(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{})
	paid := Decision{Action: Resolve, Finding: Finding{Paid: true}}
	must(t, m.do(e, paid))
	must(t, m.do(e, Decision{Action: Resolve}))
	equal(t, "corrected to not paid", e.State == Refused && e.Retryable && e.SettledAt.IsZero() && e.PaidAttempt == 0, true)
	must(t, m.do(e, paid))
	equal(t, "corrected to paid", e.State == Settled && e.PaidAttempt == 1 && e.Attention == PaidAfterAll, true)

	e.ApplyUpdate(&Response{Status: RailSettled, Attempt: 1}, &Controls{}, m.now)
	refusedWith(t, m.do(e, Decision{Action: Resolve}), "already settled") // The rail's own word is no finding.
}

func TestFinding_WhileTheRailIsAtItLetsTheCallsGoOn(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{})
	e.StopCalls(m.now)
	refusedWith(t, m.do(e, m.asking(e, Decision{Action: Resolve, Finding: Finding{Paid: true}}, Response{Status: RailAccepted})), "has not finished")
	equal(t, "the rail is asked for the outcome", m.rules.Claim(e, &Controls{}, false, m.now).Call != nil, true)
}
