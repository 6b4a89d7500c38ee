package payment

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func howCounted(e *Entry) string {
	return fmt.Sprint(e.Kind(), " unpaid=", e.Unpaid(), " unseen=", e.Group().Unseen)
}

func TestKind_ACopyIsUnpaidOnlyWhileItsOriginalIs(t *testing.T) {
	m := newMemory(t)
	first, copied := m.send("ana 100 0 ref=1")[0], m.send("ana 100 0 ref=1")[0]
	equal(t, "while the original waits", howCounted(copied), "copy unpaid=false unseen=false")
	m.call(first, Response{Status: RailRefused, Code: "PC"})
	equal(t, "the refused original", howCounted(first), "payment unpaid=true unseen=true")
	equal(t, "its copy", howCounted(copied), "payment unpaid=true unseen=false")
	equal(t, "its copy, acknowledged", howCounted(m.after(copied, Acknowledge)), "payment unpaid=true unseen=false")
	equal(t, "the original, retried", howCounted(m.after(first, Retry)), "payment unpaid=false unseen=false")
	equal(t, "its copy", howCounted(copied), "copy unpaid=false unseen=false")
}

func TestKind_RepeatsReplacedPaymentsAndInstructionsAreNotUnpaid(t *testing.T) {
	m := newMemory(t)
	first := m.send("ana 100 3 ref=1, bia 200 3 ref=2")
	m.after(m.send("ana 110 3 ref=1")[0], Replace)
	equal(t, "replaced", howCounted(first[0]), "replaced unpaid=false unseen=false")
	equal(t, "a repeat, cancelled", howCounted(m.after(m.send("bia 200 3 ref=9")[0], Cancel)), "repeat unpaid=false unseen=false")
	equal(t, "cancelled by a person", howCounted(m.after(first[1], Cancel)), "payment unpaid=true unseen=false")
	equal(t, "a cancellation that failed", howCounted(m.send("caio 300 3 ref=3 do=cancel")[0]), "instruction unpaid=false unseen=true")
}

func TestMarkSeen_LastsUntilTheNextRefusal(t *testing.T) {
	m := newMemory(t)
	e := m.afterResponse(Response{Status: RailRefused, Code: "PC"})
	equal(t, "seen", howCounted(m.after(e, MarkSeen)), "payment unpaid=true unseen=false")
	m.call(m.after(e, Retry), Response{Status: RailRefused, Code: "PC"})
	equal(t, "refused again", howCounted(e), "payment unpaid=true unseen=true")
}

func TestEvent_TypedEndsWhereAMoveAddsToTheReason(t *testing.T) {
	const typed = "held: 1,000; ask HR"
	cause := Cause{Actor: "ana", Reason: typed}
	m := newMemory(t)
	first := m.send("ana 100 3 ref=1, bia 200 3 ref=2, caio 300 3 ref=3")
	mended := m.send("ana 110 3 ref=1, bia 210 3 ref=2")
	cause.At = m.now
	others := Others{Load: m.load}
	must(t, defaultRules().Do(mended[0], &Decision{Action: Replace, Cause: cause}, others))
	must(t, defaultRules().Do(mended[1], &Decision{Action: Release, Lift: Releasable, Cause: cause}, others))
	must(t, first[2].Drop(mended[0].Batch, cause))
	for _, e := range []*Entry{first[0], mended[1], first[2]} {
		event := e.Events[len(e.Events)-1]
		equal(t, "the move added to "+event.Reason, strings.HasPrefix(event.Reason, typed+"; "), true)
		equal(t, "typed", event.Typed(), typed)
	}
	equal(t, "the rail's", (&Event{Cause: byRail(m.now, typed)}).Typed(), "")
}

func TestWait(t *testing.T) {
	now := time.Date(2027, 1, 5, 13, 0, 0, 0, time.UTC)
	later, fault := now.Add(time.Hour), Breaker{Fault: "down"}
	for _, c := range []struct {
		status   Status
		controls Controls
		want     Wait
	}{
		{Status{State: Held}, Controls{Paused: true}, ""},
		{Status{State: Scheduled, DueAt: later}, Controls{Paused: true}, WaitDate},
		{Status{State: Scheduled, DueAt: later, Reason: "the bank is closed"}, Controls{}, WaitBankClosed},
		{Status{State: Scheduled, DueAt: now}, Controls{Paused: true}, WaitSendingPaused},
		{Status{State: Pending}, Controls{}, WaitQueue},
		{Status{State: Pending, InDoubt: true}, Controls{Paused: true}, WaitRestore},
		{Status{State: Pending}, Controls{Payer: PayerControls{Stopped: true}}, WaitCustomerPaused},
		{Status{State: Pending, Failing: true}, Controls{Breaker: fault}, WaitRailPaused},
		{Status{State: Pending}, Controls{Payer: PayerControls{Breaker: fault}}, WaitPayerPaused},
		{Status{State: Pending, SentAt: now, Failing: true, DueAt: later}, Controls{}, WaitRailError},
		{Status{State: Pending, DueAt: later}, Controls{}, WaitRailBusy},
		{Status{State: Pending, SentAt: now, DueAt: later}, Controls{}, WaitOutcome},
		{Status{State: Pending, SentAt: now, Calling: true, Deadline: later}, Controls{Paused: true}, WaitOutcome},
	} {
		equal(t, fmt.Sprintf("%+v under %+v", c.status, c.controls), (&Entry{Status: c.status}).Wait(&c.controls, Rail{}, now), c.want)
	}
}
