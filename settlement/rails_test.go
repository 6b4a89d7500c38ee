package settlement_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/testing/translated"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/settlement/httprail"
	"github.com/remessa/remessa/settlement/sandbox"
	"github.com/remessa/remessa/settlement/starkbank"
	"github.com/remessa/remessa/splitter"
)

// A subject is a rail, and what is behind it. The sandbox has nothing there.
type subject struct {
	settlement.Rail
	timesPaid   func() int
	dropReplies func(bool)
}

var rails = map[string]func(*testing.T) subject{
	"sandbox": func(*testing.T) subject { return subject{Rail: sandbox.Rail{}} },
	"http": func(t *testing.T) subject {
		bank := rig.NewBank(t)
		rail := httprail.New(httprail.Config{URL: bank.URL, Concurrency: 1})
		t.Cleanup(rail.Close)
		return subject{rail, func() int { return len(bank.Paid()["R1"]) }, func(drop bool) {
			bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
				call.Pay()
				if drop {
					rig.DropReply()
				}
				return false
			})
		}}
	},
	"starkbank": func(t *testing.T) subject {
		double := starkdouble.New(t, time.Now)
		key, err := starkbank.ParseKey(double.KeyPEM())
		rig.Must(t, err)
		rail := starkbank.New(starkbank.Config{URL: double.URL, AccessID: starkdouble.AccessID, Key: key, Concurrency: 1, Now: time.Now})
		t.Cleanup(rail.Close)
		return subject{rail, func() int { return len(double.Moved()[requestTo("").PaymentID.String()]) }, func(drop bool) {
			var switches starkdouble.Switches
			if drop {
				switches.DropReply = 1
			}
			double.Set(switches)
		}}
	},
}

func requestTo(account string) *settlement.Request {
	batch := splitter.Batch{ID: "b", Key: splitter.NewKey(rig.Payer, "b", [32]byte{}), Total: 1}
	return &settlement.Request{Item: splitter.Item{Envelope: batch.Envelope(1), Details: splitter.Details{Payment: splitter.Payment{
		Method: splitter.Pix, AmountCents: 100, Reference: "R1",
		Payee: splitter.Payee{Name: "Ana", TaxID: rig.CPF(1), ISPB: "18236120", Branch: "0001", Account: account},
	}}}}
}

// finish asks, as a worker would, until the outcome is final.
func finish(t *testing.T, s subject, request *settlement.Request) settlement.Response {
	t.Helper()
	for range 3 {
		response := s.Settle(t.Context(), request)
		if response.Status != settlement.Unknown && response.Status != settlement.Accepted {
			return response
		}
		request.MayHaveBeenSent, request.RailID = true, response.RailID
	}
	t.Fatal("no outcome")
	return settlement.Response{}
}

func (s subject) requirePaid(t *testing.T, times int) {
	t.Helper()
	if s.timesPaid != nil {
		rig.Equal(t, "times paid", s.timesPaid(), times)
	}
}

func TestConformance(t *testing.T) {
	for name, open := range rails {
		t.Run(name+"/asking again pays once, even as if for the first time", func(t *testing.T) {
			s := open(t)
			first, second := finish(t, s, requestTo("1-1")), finish(t, s, requestTo("1-1"))
			rig.Equal(t, "settled with an id", first.Status == settlement.Settled && first.RailID != "", true)
			rig.Equal(t, "the second id", second.RailID, first.RailID)
			s.requirePaid(t, 1)
		})
		t.Run(name+"/a closed account is refused, and a new attempt is new", func(t *testing.T) {
			s := open(t)
			refusal := finish(t, s, requestTo(rig.Closed))
			rig.Equal(t, "refused with PC", refusal.Status == settlement.Refused && refusal.Code == "PC", true)
			s.requirePaid(t, 0)
			retry := requestTo("1-1")
			retry.Attempt = 2
			rig.Equal(t, "the new attempt", finish(t, s, retry).Status, settlement.Settled)
		})
		if name == "sandbox" {
			continue
		}
		t.Run(name+"/a lost reply is unknown, and not unsent", func(t *testing.T) {
			s, request := open(t), requestTo("1-1")
			s.dropReplies(true)
			lost := s.Settle(t.Context(), request)
			rig.Equal(t, "unknown and maybe sent", lost.Status == settlement.Unknown && !lost.NothingSent && lost.CallError != "", true)
			translated.RequireMessage(t, lost.CallErrorMessage())
			s.dropReplies(false)
			request.MayHaveBeenSent = true
			rig.Equal(t, "asked again", finish(t, s, request).Status, settlement.Settled)
			s.requirePaid(t, 1)
		})
		t.Run(name+"/nothing goes out after the deadline", func(t *testing.T) {
			s := open(t)
			late := s.Settle(frozen{t.Context()}, requestTo("1-1"))
			rig.Equal(t, "status", late.Status, settlement.Unknown)
			translated.RequireMessage(t, late.CallErrorMessage())
			s.requirePaid(t, 0)
		})
	}
}

// frozen is the context of a process that has just thawed: its deadline has
// passed, and its timer has not fired yet.
type frozen struct {
	context.Context //nolint:containedctx // It is one.
}

func (frozen) Deadline() (time.Time, bool) { return time.Now().Add(-time.Second), true }
