package payment

import (
	"fmt"
	"testing"
	"time"
)

var objection = Response{Status: RailHeld, CallError: "400", NothingSent: true}

func TestRecord(t *testing.T) {
	for _, c := range []struct {
		name string
		// responses are to one call after another.
		responses []Response
		want      string
	}{
		{"no outcome", []Response{{CallError: "time-out"}}, "sent"},
		{"nothing left", []Response{{CallError: "no route", NothingSent: true}}, "pending"},
		{"nothing left the second time", []Response{{}, {NothingSent: true}}, "sent"},
		{"a code that reads as paid", []Response{{Status: RailRefused, Code: "00"}}, "refused:PA"},
		{"no funds", []Response{{Status: RailUnfunded}}, "pending"},
		{"held before sending, for no stated reason", []Response{{Status: RailHeld, NothingSent: true}}, "held:rail"},
		{"held for its owner", []Response{{Status: RailHeld, Hold: HoldOwner, NothingSent: true}}, "held:owner"},
		{"an objection", []Response{objection}, "pending"},
		{"an objection, twice", []Response{objection, objection}, "held:rail"},
		{"held once it may have left", []Response{{Status: RailHeld, Hold: HoldOwner}}, "held:unknown"},
	} {
		m := newMemory(t)
		e := m.send("ana 100 0")[0]
		for _, response := range c.responses {
			m.call(e, response)
		}
		equal(t, c.name, describe(e), c.want)
	}
}

func TestRecord_ASettledWithNoIDKeepsTheOneBefore(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{Status: RailAccepted, RailID: "E1"})
	m.call(e, Response{Status: RailSettled})
	equal(t, "id and attempt", fmt.Sprint(e.RailID, " ", e.PaidAttempt), "E1 1")
}

func TestRecord_ALateResponseCountsOnlyIfMoneyMoved(t *testing.T) {
	for status, want := range map[RailStatus]string{RailRefused: "sent", RailSettled: "settled!paid-twice"} {
		m := newMemory(t)
		e := m.send("ana 100 0")[0]
		frozen := m.rules.Claim(e, &Controls{}, false, m.now).Call
		m.wait(1)
		e.StopCalls(m.now)
		m.call(m.after(m.after(e, Resolve), Retry), Response{})
		equal(t, "dead-lettered", e.Record(frozen, &Response{Status: status, Attempt: 1}, false, m.now), false)
		equal(t, "state", describe(e), want)
	}
}

func TestRecord_ARefusalIsDeadLetteredOnce(t *testing.T) {
	m := newMemory(t)
	e, refusal := m.send("ana 100 0")[0], &Response{Status: RailRefused, Attempt: 1, Code: "PC"}
	call := m.rules.Claim(e, &Controls{}, false, m.now).Call
	m.rules.Claim(e, &Controls{}, true, m.now) // Its message comes again in mid-call, and is acked.
	equal(t, "by the delivery that may be acked", e.Record(call, refusal, false, m.now), false)
	equal(t, "by the next", m.rules.Claim(e, &Controls{}, false, m.now).DeadLetter, true)
	equal(t, "by a copy of that", m.rules.Claim(e, &Controls{}, false, m.now).DeadLetter, false)
}

func TestPayouts_ASecondOneAndItsRefund(t *testing.T) {
	for refunded, kept := range map[int]int{1: 2, 2: 1} {
		m := newMemory(t)
		e := m.after(m.afterResponse(Response{Status: RailRefused, RailID: "E1"}), Retry)
		m.call(e, Response{Status: RailSettled, RailID: "E2"})
		report := func(status RailStatus, attempt int) string {
			e.ApplyUpdate(&Response{Status: status, Attempt: attempt, RailID: fmt.Sprint("E", attempt)}, &Controls{}, m.now)
			return fmt.Sprint(describe(e), " ", e.RailID, " ", e.PaidAttempt)
		}
		equal(t, "the first attempt was paid too", report(RailSettled, 1), "settled!paid-twice E2 2")
		events := len(e.Events)
		report(RailSettled, 1)
		equal(t, "events after the same status update again", len(e.Events), events)
		equal(t, "one came back", report(RailReturned, refunded), fmt.Sprintf("settled E%d %[1]d", kept))
		equal(t, "an old status update about it", report(RailSettled, refunded), fmt.Sprintf("settled E%d %[1]d", kept))
		equal(t, "both came back", report(RailReturned, kept), fmt.Sprintf("returned E%d %[1]d", kept))
	}
}

func TestPayouts_TheRailsIDReplacesAFindings(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{})
	must(t, m.do(e, Decision{Action: Resolve, Finding: Finding{Paid: true, RailID: "typed"}}))
	e.ApplyUpdate(&Response{Status: RailSettled, Attempt: 1, RailID: "E1"}, &Controls{}, m.now)
	equal(t, "state and id", describe(e)+" "+e.RailID, "settled E1")
}

func TestCancel_ASentPaymentThatIsAbsent(t *testing.T) {
	for _, c := range []struct {
		name   string
		lookUp LookUp
		want   string
	}{
		{"after its deadline", LookUp{absent, 1, now.Add(time.Minute)}, "cancelled"},
		{"before its deadline", LookUp{absent, 1, now}, "sent"},
		{"before its last call", LookUp{absent, 0, now.Add(time.Minute)}, "sent"},
		{"from a list that lags", LookUp{Response{Status: RailAbsent}, 1, now.Add(time.Minute)}, "sent"},
	} {
		m := newMemory(t)
		e := m.afterResponse(Response{})
		_ = m.do(e, Decision{Action: Cancel, CanLookUp: true, LookUps: map[int64]LookUp{e.Number: c.lookUp}})
		equal(t, c.name, describe(e), c.want)
	}
}

func TestStreak(t *testing.T) {
	var streak FailureStreak
	failuresUntilHalt := func(call Call, response Response, at time.Time) int {
		for n := 1; n <= 1_000; n++ {
			if streak.Fault(&call, &response, at).Cause != "" {
				return n
			}
		}
		return 0
	}
	failure := Response{CallError: "500"}
	equal(t, "payments that the gateway objects to", failuresUntilHalt(Call{}, Response{CallError: "422", Isolated: true}, now), 0)
	equal(t, "payments that failed before", failuresUntilHalt(Call{FailedBefore: true}, failure, now), 0)
	equal(t, "bad credentials", failuresUntilHalt(Call{}, Response{CallError: "401", PausesSending: true}, now), 1)
	equal(t, "new failures", failuresUntilHalt(Call{}, failure, now), 20)
	equal(t, "again at once", failuresUntilHalt(Call{}, failure, now), 40)
	equal(t, "again later", failuresUntilHalt(Call{}, failure, now.Add(time.Hour)), 20)
	equal(t, "objections", failuresUntilHalt(Call{}, objection, now.Add(2*time.Hour)), 10)
}

func TestControls_ANewBatchProbesOnlyAFaultThatWasInferred(t *testing.T) {
	for _, c := range []struct {
		inferred bool
		want     string
	}{{true, "pending sent pending"}, {false, "pending pending pending"}} {
		inferred, want := c.inferred, c.want
		m := newMemory(t)
		var controls Controls
		controls.trip(Fault{Cause: "a test", Inferred: inferred}, m.send("ana 100 0")[0], now)
		m.send("bia 100 0, caio 100 0")
		for _, e := range m.entries {
			m.rules.Claim(e, &controls, false, now)
		}
		equal(t, fmt.Sprint("inferred: ", inferred), describe(m.entries...), want)
	}
}
