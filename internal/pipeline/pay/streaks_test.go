package pay

import (
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/story"
)

func TestStreaks(t *testing.T) {
	now := time.Now()
	failure, success := payment.Response{CallError: reason.CallFailed.With("500")}, payment.Response{Status: payment.RailSettled}
	// firstFault has the payers' calls fail in turn, and another payer's go well or not be made.
	firstFault := func(payers int, r payment.Response, otherPays bool) string {
		var streaks streaks
		for n := 1; n <= 1_000; n++ {
			if fault := streaks.Fault(fmt.Sprint(n%payers), &payment.Call{}, &r, now); !fault.Cause.IsZero() {
				return fmt.Sprint("call ", n, ", one payer: ", fault.OnePayer)
			}
			if otherPays {
				streaks.Fault("other", &payment.Call{}, &success, now)
			}
		}
		return "none"
	}
	story.Equal(t, "one payer", firstFault(1, failure, false), "call 20, one payer: true")
	story.Equal(t, "one payer beside a good one", firstFault(1, failure, true), "call 20, one payer: true")
	story.Equal(t, "three payers", firstFault(3, failure, false), "call 58, one payer: true")
	story.Equal(t, "four payers", firstFault(4, failure, false), "call 20, one payer: false")
	story.Equal(t, "four payers beside a good one", firstFault(4, failure, true), "call 77, one payer: true")
	story.Equal(t, "no funds", firstFault(1, payment.Response{Status: payment.RailUnfunded}, false), "call 1, one payer: true")
	story.Equal(t, "bad credentials", firstFault(1, payment.Response{CallError: reason.CallFailed.With("401"), PausesSending: true}, false), "call 1, one payer: false")
}

func TestStreak(t *testing.T) {
	now := time.Now()
	var streak failureStreak
	failuresUntilHalt := func(call payment.Call, response payment.Response, at time.Time) int {
		for n := 1; n <= 1_000; n++ {
			if !streak.Fault(&call, &response, at).Cause.IsZero() {
				return n
			}
		}
		return 0
	}
	failure := payment.Response{CallError: reason.CallFailed.With("500")}
	story.Equal(t, "payments that the gateway objects to", failuresUntilHalt(payment.Call{}, payment.Response{CallError: reason.CallFailed.With("422"), Isolated: true}, now), 0)
	story.Equal(t, "payments that failed before", failuresUntilHalt(payment.Call{FailedBefore: true}, failure, now), 0)
	story.Equal(t, "bad credentials", failuresUntilHalt(payment.Call{}, payment.Response{CallError: reason.CallFailed.With("401"), PausesSending: true}, now), 1)
	story.Equal(t, "new failures", failuresUntilHalt(payment.Call{}, failure, now), 20)
	story.Equal(t, "again at once", failuresUntilHalt(payment.Call{}, failure, now), 40)
	story.Equal(t, "again later", failuresUntilHalt(payment.Call{}, failure, now.Add(time.Hour)), 20)
	story.Equal(t, "objections", failuresUntilHalt(payment.Call{}, payment.Response{Status: payment.RailHeld, CallError: reason.CallFailed.With("400"), NothingSent: true}, now.Add(2*time.Hour)), 10)
}

func TestARateLimitIsOnePayersUntilSeveralMeetIt(t *testing.T) {
	var streaks streaks
	limited := payment.Response{CallError: reason.CallFailed.With("429"), PausesPayer: true, RateLimited: true}
	onePayer := func(payers ...string) (got []bool) {
		for _, payer := range payers {
			got = append(got, streaks.Fault(payer, &payment.Call{}, &limited, time.Now()).OnePayer)
		}
		return got
	}
	story.Equal(t, "one payer, however often", fmt.Sprint(onePayer("a", "a", "a", "a", "a")), "[true true true true true]")
	story.Equal(t, "the fourth payer in a row", fmt.Sprint(onePayer("b", "c", "d")), "[true true false]")
	streaks.Fault("e", &payment.Call{}, &payment.Response{Status: payment.RailSettled}, time.Now())
	story.Equal(t, "after a good response", fmt.Sprint(onePayer("d")), "[true]")
}
