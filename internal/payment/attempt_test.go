package payment_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
)

func describeAttempts(attempts []payment.Attempt) string {
	var texts []string
	for _, a := range attempts {
		text := fmt.Sprint(a.Number, ":", a.RailID, ":", a.Outcome)
		if a.ByFinding {
			text += ":finding"
		}
		if a.Main {
			text += ":main"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " ")
}

func TestAttempts_FollowWhatTheRailSays(t *testing.T) {
	type update struct {
		status  payment.RailStatus
		attempt int
		railID  string
	}
	const settled, returned = payment.RailSettled, payment.RailReturned
	for _, c := range []struct {
		name    string
		updates []update
		want    string
		paid    int
	}{
		{"the second is under way", nil, "1:E1:failed", 0},
		{"the second pays", []update{{settled, 2, "E2"}}, "1:E1:failed", 2},
		{"the first pays after all", []update{{settled, 1, "E1"}}, "1:E1:paid:main 2:E2:unknown", 1},
		{"both pay", []update{{settled, 1, "E1"}, {settled, 2, "E2"}}, "1:E1:paid:main 2:E2:paid", 1},
		{"both pay, and the main one comes back", []update{{settled, 2, "E2"}, {settled, 1, "E1"}, {returned, 2, "E2"}}, "1:E1:paid:main 2:E2:returned", 1},
		{"the second pays twice", []update{{settled, 2, "E2"}, {settled, 2, "E3"}}, "1:E1:failed 2:E3:paid", 2},
		{"the second comes back, and the first pays", []update{{returned, 2, "E2"}, {settled, 1, "E1"}}, "1:E1:paid:main 2:E2:returned", 1},
	} {
		m := story.New(t)
		m.Rules.Rail.Name = "gateway"
		e := m.After(m.AfterResponse(payment.Response{Status: payment.RailRefused, RailID: "E1"}), payment.Retry)
		m.Call(e, payment.Response{Status: payment.RailAccepted, RailID: "E2"})
		shared := e.Attempts
		for _, u := range c.updates {
			e.ApplyUpdate(&payment.Response{Status: u.status, Attempt: u.attempt, RailID: u.railID}, &account.Controls{}, m.Now)
		}
		story.Equal(t, c.name, describeAttempts(e.Attempts), c.want)
		story.Equal(t, c.name+": the attempt that paid", e.PaidAttempt(), c.paid)
		story.Equal(t, c.name+": an earlier copy of the list", describeAttempts(shared), "1:E1:failed")
		story.Equal(t, c.name+": an attempt has lost its rail or its time",
			slices.ContainsFunc(e.Attempts, func(a payment.Attempt) bool { return a.SentTo != "gateway" || a.SentAt.IsZero() }), false)
	}
}

func TestAttempts_AFindingStandsUntilItIsCorrected(t *testing.T) {
	m := story.New(t)
	e := m.AfterResponse(payment.Response{})
	require := func(what, want string) {
		t.Helper()
		story.Equal(t, what, fmt.Sprint(describeAttempts(e.Attempts), " ", e.ByFinding(), " ", e.PaidAttempt()), want)
	}
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Resolve, Finding: payment.Finding{Paid: true, RailID: "typed"}}))
	require("found paid", "1:typed:paid:finding:main true 1")
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Resolve}))
	require("corrected to not paid", "1:typed:failed:finding true 0")
	m.After(e, payment.Retry)
	require("retried", "1:typed:failed:finding false 0")
	e.ApplyUpdate(&payment.Response{Status: payment.RailSettled, Attempt: 1, RailID: "E1"}, &account.Controls{}, m.Now)
	require("the rail says that it was paid", "1:E1:paid:main false 1")
}
