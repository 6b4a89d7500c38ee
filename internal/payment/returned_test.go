package payment_test

import (
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
)

func TestReturn_OfOnePayoutOfTwoLeavesTheOther(t *testing.T) {
	m := story.New(t)
	e := m.Send("ana 100 0 ref=1")[0]
	m.Pay(e)
	e.ApplyUpdate(&payment.Response{Status: payment.RailSettled, Attempt: 1, RailID: "E2"}, &account.Controls{}, m.Now)
	story.Equal(t, "refused with no payout named", m.Do(e, payment.Decision{Action: payment.Return}) != nil, true)

	for range 2 {
		story.Must(t, m.Do(e, payment.Decision{Action: payment.Return, Finding: payment.Finding{RailID: "E1"}}))
		story.Equal(t, "after one came back", story.Describe(e), "settled")
	}
	story.Must(t, m.Do(e, payment.Decision{Action: payment.Return, Finding: payment.Finding{RailID: "E2"}}))
	story.Equal(t, "after both came back", story.Describe(e), "returned")
}
