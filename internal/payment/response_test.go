package payment_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/story"
)

var objection = payment.Response{Status: payment.RailHeld, CallError: reason.CallFailed.With("400"), NothingSent: true}

func TestRecord(t *testing.T) {
	for _, c := range []struct {
		name string
		// responses are to one call after another.
		responses []payment.Response
		want      string
	}{
		{"no outcome", []payment.Response{{CallError: reason.CallFailed.With("time-out")}}, "sent"},
		{"nothing left", []payment.Response{{CallError: reason.CallFailed.With("no route"), NothingSent: true}}, "pending"},
		{"nothing left the second time", []payment.Response{{}, {NothingSent: true}}, "sent"},
		{"a code that reads as paid", []payment.Response{{Status: payment.RailRefused, Code: "00"}}, "refused:PA"},
		{"no funds", []payment.Response{{Status: payment.RailUnfunded}}, "pending"},
		{"held before sending, for no stated reason", []payment.Response{{Status: payment.RailHeld, NothingSent: true}}, "held:rail"},
		{"held for its owner", []payment.Response{{Status: payment.RailHeld, Hold: payment.HoldOwner, NothingSent: true}}, "held:owner"},
		{"an objection", []payment.Response{objection}, "pending"},
		{"an objection, twice", []payment.Response{objection, objection}, "held:rail"},
		{"held once it may have left", []payment.Response{{Status: payment.RailHeld, Hold: payment.HoldOwner}}, "held:unknown"},
	} {
		m := story.New(t)
		e := m.Send("ana 100 0")[0]
		for _, response := range c.responses {
			m.Call(e, response)
		}
		story.Equal(t, c.name, story.Describe(e), c.want)
	}
}

func TestRecord_ASettledWithNoIDKeepsTheOneBefore(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{Status: payment.RailAccepted, RailID: "E1"})
	m.Call(e, payment.Response{Status: payment.RailSettled})
	story.Equal(t, "id and attempt", fmt.Sprint(e.RailID, " ", e.PaidAttempt()), "E1 1")
}

func TestRecord_ALateResponseCountsOnlyIfMoneyMoved(t *testing.T) {
	for status, want := range map[payment.RailStatus]string{payment.RailRefused: "sent", payment.RailSettled: "settled!paid-twice"} {
		m := story.New(t)
		e := m.Send("ana 100 0")[0]
		frozen := m.Rules.Claim(e, &account.Controls{}, false, m.Now).Call
		m.Wait(1)
		e.StopCalls(m.Now)
		m.Call(m.After(m.After(e, payment.Resolve), payment.Retry), payment.Response{})
		story.Equal(t, "dead-lettered", e.Record(frozen, &payment.Response{Status: status, Attempt: 1}, false, m.Now), false)
		story.Equal(t, "state", story.Describe(e), want)
	}
}

func TestRecord_ARefusalIsDeadLetteredOnce(t *testing.T) {
	m := story.New(t)
	e, refusal := m.Send("ana 100 0")[0], &payment.Response{Status: payment.RailRefused, Attempt: 1, Code: "PC"}
	call := m.Rules.Claim(e, &account.Controls{}, false, m.Now).Call
	m.Rules.Claim(e, &account.Controls{}, true, m.Now) // Its message comes again in mid-call, and is acked.
	story.Equal(t, "by the delivery that may be acked", e.Record(call, refusal, false, m.Now), false)
	story.Equal(t, "by the next", m.Rules.Claim(e, &account.Controls{}, false, m.Now).DeadLetter, true)
	story.Equal(t, "by a copy of that", m.Rules.Claim(e, &account.Controls{}, false, m.Now).DeadLetter, false)
}

func TestPayouts_ASecondOneAndItsRefund(t *testing.T) {
	for refunded, kept := range map[int]int{1: 2, 2: 1} {
		m := story.New(t)
		e := m.After(m.AfterResponse(payment.Response{Status: payment.RailRefused, RailID: "E1"}), payment.Retry)
		m.Call(e, payment.Response{Status: payment.RailSettled, RailID: "E2"})
		report := func(status payment.RailStatus, attempt int) string {
			e.ApplyUpdate(&payment.Response{Status: status, Attempt: attempt, RailID: fmt.Sprint("E", attempt)}, &account.Controls{}, m.Now)
			return fmt.Sprint(story.Describe(e), " ", e.RailID, " ", e.PaidAttempt())
		}
		story.Equal(t, "the first attempt was paid too", report(payment.RailSettled, 1), "settled!paid-twice E2 2")
		events := len(e.Events)
		report(payment.RailSettled, 1)
		story.Equal(t, "events after the same status update again", len(e.Events), events)
		story.Equal(t, "one came back", report(payment.RailReturned, refunded), fmt.Sprintf("settled E%d %[1]d", kept))
		story.Equal(t, "an old status update about it", report(payment.RailSettled, refunded), fmt.Sprintf("settled E%d %[1]d", kept))
		story.Equal(t, "both came back", report(payment.RailReturned, kept), fmt.Sprintf("returned E%d %[1]d", kept))
	}
}

func TestPayouts_TheRailsIDReplacesAFindings(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Resolve, Finding: payment.Finding{Paid: true, RailID: "typed"}}))
	e.ApplyUpdate(&payment.Response{Status: payment.RailSettled, Attempt: 1, RailID: "E1"}, &account.Controls{}, m.Now)
	story.Equal(t, "state and id", story.Describe(e)+" "+e.RailID, "settled E1")
}

func TestCancel_ASentPaymentThatIsAbsent(t *testing.T) {
	for _, c := range []struct {
		name   string
		lookUp payment.LookUp
		want   string
	}{
		{"after its deadline", payment.LookUp{absent, 1, story.Now.Add(time.Minute)}, "cancelled"},
		{"before its deadline", payment.LookUp{absent, 1, story.Now}, "sent"},
		{"before its last call", payment.LookUp{absent, 0, story.Now.Add(time.Minute)}, "sent"},
		{"from a list that lags", payment.LookUp{payment.Response{Status: payment.RailAbsent}, 1, story.Now.Add(time.Minute)}, "sent"},
	} {
		m := story.New(t)
		e := m.AfterResponse(payment.Response{})
		_ = m.Do(e, payment.Decision{Action: payment.Cancel, CanLookUp: true, LookUps: map[int64]payment.LookUp{e.Number: c.lookUp}})
		story.Equal(t, c.name, story.Describe(e), c.want)
	}
}

func TestControls_ANewBatchProbesOnlyAFaultThatWasInferred(t *testing.T) {
	for _, c := range []struct {
		inferred bool
		want     string
	}{{true, "pending sent pending"}, {false, "pending pending pending"}} {
		inferred, want := c.inferred, c.want
		m := story.New(t)
		var controls account.Controls
		controls.Trip(account.Fault{Cause: reason.CallFailed.With("a test"), Inferred: inferred}, m.Send("ana 100 0")[0].Caller(), story.Now)
		m.Send("bia 100 0, caio 100 0")
		for _, e := range m.Entries {
			m.Rules.Claim(e, &controls, false, story.Now)
		}
		story.Equal(t, fmt.Sprint("inferred: ", inferred), story.Describe(m.Entries...), want)
	}
}
