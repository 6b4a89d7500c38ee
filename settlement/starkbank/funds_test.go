package starkbank

import (
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/settlement"
)

func TestFunds_OrdersInFlightAndFeesCount(t *testing.T) {
	for _, c := range []struct {
		name      string
		processes int
		lag       time.Duration
		request   func(int) *settlement.Request
		status    string
	}{
		{"one process", 1, 0, pix, ""},
		{"lists that lag", 1, 5 * time.Minute, pix, ""},
		{"three processes", 3, 0, pix, ""},
		{"a restart before every order", 20, 0, pix, ""},
		{"QR codes, which list no amount at first", 20, 0, qr, ""},
		{"QR codes in one process", 1, 0, qr, ""},
		{"a status that is not documented", 3, 0, pix, "queued"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := newAccount(t, starkdouble.Switches{SettleAfter: time.Hour, ListLag: c.lag, FirstStatus: c.status})
			a.SetBalance(11*(cents+starkdouble.PixFee) - 1)
			var rails []*Rail
			for range c.processes {
				rails = append(rails, a.newRail())
			}
			for n := range 20 {
				rails[n%len(rails)].Settle(t.Context(), c.request(n+1))
				a.clock.Advance(5 * time.Second)
			}
			rig.Equal(t, "orders, and look-ups", fmt.Sprint(a.Count("entities"), a.Count("GET /dict-key")+a.Count("POST /payment-preview")), "10 10")
		})
	}
}

func TestFunds_AnExactBalanceIsEnough(t *testing.T) {
	a := newAccount(t, starkdouble.Switches{})
	a.SetBalance(3 * (cents + starkdouble.PixFee))
	rail, stopped := a.newRail(), pix(9)
	stopped.Payment.Payee.PixKey = "nobody@example.com"
	rail.Settle(t.Context(), stopped)
	for n := range 3 {
		a.clock.Advance(2 * time.Second)
		rail.Settle(t.Context(), pix(n+1))
	}
	rig.Equal(t, "balance", a.Balance(), 0)
}

func TestFunds_AfterALackTheBalanceMustRise(t *testing.T) {
	for _, immediately := range []bool{false, true} {
		t.Run(fmt.Sprint("told immediately ", immediately), func(t *testing.T) {
			a := newAccount(t, starkdouble.Switches{Blocked: 5 * cents, CheckFundsAtOnce: immediately})
			a.SetBalance(5 * cents)
			rail, request := a.newRail(), pix(1)
			try := func(wait time.Duration) {
				a.clock.Advance(wait)
				if rail.Settle(t.Context(), request).Status == settlement.Unfunded {
					request.Attempt++
				}
			}
			for range 10 {
				try(time.Minute)
			}
			rig.Equal(t, "key look-ups", a.Count("GET /dict-key"), 1)
			rig.Equal(t, "the payment is still to be paid", rail.Settle(t.Context(), request).PausesSending, true)
			for range 3 {
				try(25 * time.Minute)
			}
			rig.Equal(t, "key look-ups after an hour", a.Count("GET /dict-key"), 2)
			a.Deposit(2 * cents)
			try(time.Minute)
			try(time.Minute)
			rig.Equal(t, "paid", len(a.Moved()), 1)
		})
	}
}
