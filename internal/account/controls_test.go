package account_test

import (
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/story"
)

func TestAProbeMustPassBothBreakers(t *testing.T) {
	now := time.Now()
	e := account.Caller{}
	due, notYet := account.Breaker{Fault: reason.CallFailed.With("a test"), FaultSince: now, ProbeAt: now}, account.Breaker{Fault: reason.CallFailed.With("a test"), ProbeAt: now.Add(time.Second)}
	for _, payer := range []account.PayerControls{{Breaker: notYet}, {Stopped: true}} {
		controls := account.Controls{Breaker: due, Payer: payer}
		admitted, _ := controls.Admit(e, now)
		story.Equal(t, "admitted", admitted, false)
		story.Equal(t, "the probe is left for another payer", controls.ProbeDue(now), true)
	}
	controls := account.Controls{Breaker: due, Payer: account.PayerControls{Breaker: due}}
	admitted, probe := controls.Admit(e, now)
	story.Equal(t, "a probe", admitted && probe, true)
	controls.Observe(account.Fault{}, e, true, true, now)
	story.Equal(t, "both resume", controls.Open() && controls.Payer.Open(), true)
}
