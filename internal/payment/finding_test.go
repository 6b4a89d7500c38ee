package payment_test

import (
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/story"
)

var (
	absent     = payment.Response{Status: payment.RailAbsent, NothingSent: true}
	unanswered = payment.Response{CallError: reason.CallFailed.With("the rail answered 502 Bad Gateway")}
	undecided  = payment.Response{Reason: reason.Rail.With("Duplicated transfer")}
)

// asking returns a decision for which the rail has just given a response.
func asking(m *story.Journal, e *payment.Entry, d payment.Decision, response payment.Response) payment.Decision {
	response.Attempt = e.Attempt
	d.CanLookUp, d.LookUps = true, map[int64]payment.LookUp{e.Number: {Response: response, Calls: e.Calls, AskedAt: m.Now}}
	return d
}

func TestFinding_IsNotBelievedOverTheRail(t *testing.T) {
	for _, c := range []struct {
		name           string
		paid           bool
		rail           payment.Response
		state, refusal string
	}{
		{"not paid, and the rail paid", false, payment.Response{Status: payment.RailSettled}, "settled", "the rail has paid it"},
		{"not paid, and the rail is at it", false, payment.Response{Status: payment.RailAccepted}, "sent", "has not finished"},
		{"not paid, and the rail is down", false, unanswered, "sent", "did not answer"},
		{"not paid, and the rail lists only a duplicate", false, undecided, "sent", "did not answer"},
		{"not paid, and it never arrived", false, absent, "refused:PA", ""},
		{"not paid, and the rail refused", false, payment.Response{Status: payment.RailRefused, Code: "PC"}, "refused:PC", ""},
		{"paid, and the rail is at it", true, payment.Response{Status: payment.RailAccepted}, "sent", "has not finished"},
		{"paid, and it never arrived", true, absent, "sent", "no record of it"},
		{"paid, and the rail refused", true, payment.Response{Status: payment.RailRefused, Code: "PC"}, "refused:PC", "the rail has refused it"},
		{"paid, and the rail had no funds", true, payment.Response{Status: payment.RailUnfunded}, "sent", "the rail has refused it"},
		{"paid, and it came back", true, payment.Response{Status: payment.RailReturned}, "returned", "came back"},
		{"paid, and the rail's list lags", true, payment.Response{Status: payment.RailAbsent}, "settled", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := story.New(t)
			e := m.AfterResponse(payment.Response{})
			err := m.Do(e, asking(m, e, payment.Decision{Action: payment.Resolve, Finding: payment.Finding{Paid: c.paid}, ETag: e.ETag()}, c.rail))
			if c.refusal == "" {
				story.Must(t, err)
			} else {
				story.RefusedWith(t, err, c.refusal)
			}
			story.Equal(t, "state", story.Describe(e), c.state)
		})
	}
}

func TestFinding_IsRefusedAfterAnotherCall(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	seen := e.ETag()
	m.Call(e, payment.Response{})
	m.Now = m.Now.Add(time.Minute)
	story.RefusedWith(t, m.Do(e, payment.Decision{Action: payment.Resolve, ETag: seen}), "it has changed")
}

func TestFinding_WithNoVersionStopsTheCallsFirst(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	story.RefusedWith(t, m.Do(e, payment.Decision{Action: payment.Resolve}), "The calls are now stopped")
	m.Now = m.Now.Add(30*time.Minute - time.Second)
	story.Equal(t, "a call is made", m.Rules.Claim(e, &account.Controls{}, false, m.Now).Call != nil, false)

	abandoned := *e
	story.Equal(t, "calls go on if nobody decides", m.Rules.Claim(&abandoned, &account.Controls{}, false, m.Now.Add(time.Second)).Call != nil, true)
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Resolve}))
	story.Equal(t, "state", story.Describe(e), "refused:PA")
}

func TestRetry_AfterAFindingAsksTheRail(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Resolve, ETag: e.ETag()}))
	story.RefusedWith(t, m.Do(e, asking(m, e, payment.Decision{Action: payment.Retry}, payment.Response{Status: payment.RailAccepted})), "has not finished")
	story.RefusedWith(t, m.Do(e, asking(m, e, payment.Decision{Action: payment.Retry}, unanswered)), "did not answer")
	story.RefusedWith(t, m.Do(e, asking(m, e, payment.Decision{Action: payment.Retry}, undecided)), "did not answer")
	story.RefusedWith(t, m.Do(e, payment.Decision{Action: payment.Retry, CanLookUp: true}), "did not answer")
	story.RefusedWith(t, m.Do(e, asking(m, e, payment.Decision{Action: payment.Retry}, payment.Response{Status: payment.RailSettled})), "the rail has paid it")
	story.Equal(t, "attempt", e.Attempt, 1)
	story.Equal(t, "attention", e.Attention, payment.PaidAfterAll)
}

func TestFinding_CanBeCorrected(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	paid := payment.Decision{Action: payment.Resolve, Finding: payment.Finding{Paid: true}}
	story.Must(t, m.Do(e, paid))
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Resolve}))
	story.Equal(t, "corrected to not paid", e.CanRetry() && e.SettledAt.IsZero() && e.PaidAttempt() == 0, true)
	story.Must(t, m.Do(e, paid))
	story.Equal(t, "corrected to paid", e.State == payment.Settled && e.PaidAttempt() == 1 && e.Attention == payment.PaidAfterAll, true)

	e.ApplyUpdate(&payment.Response{Status: payment.RailSettled, Attempt: 1}, &account.Controls{}, m.Now)
	story.RefusedWith(t, m.Do(e, payment.Decision{Action: payment.Resolve}), "already settled") // The rail's own word is no finding.
}

func TestFinding_WhileTheRailIsAtItLetsTheCallsGoOn(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	e.StopCalls(m.Now)
	story.RefusedWith(t, m.Do(e, asking(m, e, payment.Decision{Action: payment.Resolve, Finding: payment.Finding{Paid: true}}, payment.Response{Status: payment.RailAccepted})), "has not finished")
	story.Equal(t, "the rail is asked for the outcome", m.Rules.Claim(e, &account.Controls{}, false, m.Now).Call != nil, true)
}
