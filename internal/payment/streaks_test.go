package payment

import (
	"fmt"
	"testing"
	"time"
)

func TestStreaks(t *testing.T) {
	now := time.Now()
	failure, success := Response{CallError: "500"}, Response{Status: RailSettled}
	// firstFault has the payers' calls fail in turn, and another payer's go well or not be made.
	firstFault := func(payers int, r Response, otherPays bool) string {
		var streaks Streaks
		for n := 1; n <= 1_000; n++ {
			if fault := streaks.Fault(fmt.Sprint(n%payers), &Call{}, &r, now); fault.Cause != "" {
				return fmt.Sprint("call ", n, ", one payer: ", fault.OnePayer)
			}
			if otherPays {
				streaks.Fault("other", &Call{}, &success, now)
			}
		}
		return "none"
	}
	equal(t, "one payer", firstFault(1, failure, false), "call 20, one payer: true")
	equal(t, "one payer beside a good one", firstFault(1, failure, true), "call 20, one payer: true")
	equal(t, "three payers", firstFault(3, failure, false), "call 58, one payer: true")
	equal(t, "four payers", firstFault(4, failure, false), "call 20, one payer: false")
	equal(t, "four payers beside a good one", firstFault(4, failure, true), "call 77, one payer: true")
	equal(t, "no funds", firstFault(1, Response{Status: RailUnfunded}, false), "call 1, one payer: true")
	equal(t, "bad credentials", firstFault(1, Response{CallError: "401", PausesSending: true}, false), "call 1, one payer: false")
}

func TestAProbeMustPassBothBreakers(t *testing.T) {
	now := time.Now()
	e := &Entry{Batch: &BatchHeader{}}
	due, notYet := Breaker{Fault: "a test", FaultSince: now, ProbeAt: now}, Breaker{Fault: "a test", ProbeAt: now.Add(time.Second)}
	for _, payer := range []PayerControls{{Breaker: notYet}, {Stopped: true}} {
		controls := Controls{Breaker: due, Payer: payer}
		admitted, _ := controls.admit(e, now)
		equal(t, "admitted", admitted, false)
		equal(t, "the probe is left for another payer", controls.ProbeDue(now), true)
	}
	controls := Controls{Breaker: due, Payer: PayerControls{Breaker: due}}
	admitted, probe := controls.admit(e, now)
	equal(t, "a probe", admitted && probe, true)
	controls.Observe(Fault{}, e, &Call{Probe: true}, &Response{Status: RailSettled}, now)
	equal(t, "both resume", controls.Open() && controls.Payer.Open(), true)
}
