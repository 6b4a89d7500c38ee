//go:debug x509usefallbackroots=1

package starkbank

import (
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// An account is a double that speaks HTTP/2, and its clock.
type account struct {
	*starkdouble.Double
	t     *testing.T
	clock *rig.Clock
}

func newAccount(t *testing.T, switches starkdouble.Switches) account {
	clock := &rig.Clock{}
	clock.Set("2027-01-05 10:00")
	double := starkdouble.NewHTTP2(t, clock.Now)
	double.Set(switches)
	return account{double, t, clock}
}

// newRail stands for one more process.
func (a account) newRail() *Rail {
	key, err := ParseKey(a.KeyPEM())
	rig.Must(a.t, err)
	rail := New(Config{URL: a.URL, AccessID: starkdouble.AccessID, Key: key, Concurrency: 1, Now: a.clock.Now})
	a.t.Cleanup(rail.Close)
	return rail
}

func (a account) updates(rail *Rail) (records []settlement.Update) {
	for record, err := range rail.Updates(a.t.Context(), a.clock.Now().Add(-time.Hour)) {
		rig.Must(a.t, err)
		records = append(records, record)
	}
	return records
}

const cents = 1_000

func orderOf(n int, p splitter.Payment) *settlement.Request {
	batch := splitter.Batch{ID: "b", Key: splitter.NewKey(rig.Payer, "b", [32]byte{}), Total: 100}
	p.AmountCents, p.Payee.TaxID = cents, rig.CPF(1)
	return &settlement.Request{Item: splitter.Item{Envelope: batch.Envelope(n), Details: splitter.Details{Payment: p}}}
}

func pix(n int) *settlement.Request {
	return orderOf(n, splitter.Payment{Method: splitter.Pix, Payee: splitter.Payee{PixKey: "p1@example.com"}})
}

func qr(n int) *settlement.Request {
	return orderOf(n, splitter.Payment{Method: splitter.Pix, QRCode: brcode.Build("p1@example.com", "TX", "Ana", cents)})
}

func boleto(n int) *settlement.Request {
	return orderOf(n, splitter.Payment{Method: splitter.Boleto, Barcode: rig.Boleto(n, "2027-01-05").Barcode})
}

func TestSettle_HTTP2NeverRepeatsAnOrder(t *testing.T) {
	for name, switches := range map[string]starkdouble.Switches{"reset": {ResetStream: 2}, "GOAWAY": {GoAway: 2}, "closed": {DropReply: 2}} {
		for kind, request := range map[string]func(int) *settlement.Request{"QR code": qr, "boleto": boleto, "transfer": pix} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				a := newAccount(t, switches)
				rail, second := a.newRail(), request(2)
				rail.Settle(t.Context(), request(1))
				lost := rail.Settle(t.Context(), second)
				rig.Equal(t, "orders created", a.Count("entities"), 2)
				rig.Equal(t, "unknown and maybe sent", lost.Status == settlement.Unknown && !lost.NothingSent, true)
				second.MayHaveBeenSent = true
				rig.Equal(t, "asked again", rail.Settle(t.Context(), second).Status, settlement.Settled)
			})
		}
	}
}

func TestAReversedQRPaymentIsReturned(t *testing.T) {
	a := newAccount(t, starkdouble.Switches{Reverse: 1})
	rail := a.newRail()
	rail.Settle(t.Context(), qr(1))
	rig.Equal(t, "at first", rail.LookUp(t.Context(), qr(1)).Status, settlement.Settled)
	a.clock.Advance(2 * time.Minute)
	rig.Equal(t, "by search", rail.LookUp(t.Context(), qr(1)).Status, settlement.Returned)
	updates := a.updates(rail)
	rig.Equal(t, "in the status updates", fmt.Sprint(len(updates), updates[0].Status), fmt.Sprint(1, settlement.Returned))
}

func TestABoletoHasTheDayThatItWasPaid(t *testing.T) {
	a := newAccount(t, starkdouble.Switches{})
	rail := a.newRail()
	rail.Settle(t.Context(), boleto(1))
	rig.Equal(t, "in the status updates", calendar.DateOf(a.updates(rail)[0].At), "2027-01-05")
	a.clock.Advance(48 * time.Hour)
	rig.Equal(t, "by search", calendar.DateOf(rail.Settle(t.Context(), boleto(1)).At), "2027-01-05")
	rig.Equal(t, "by look-up", calendar.DateOf(rail.LookUp(t.Context(), boleto(1)).At), "2027-01-05")
}

func TestSettle_AQRCodeTakesAnotherAmountOnlyIfItAllowsChange(t *testing.T) {
	a, request := newAccount(t, starkdouble.Switches{}), qr(1)
	rail := a.newRail()
	request.Payment.AmountCents = 700
	rig.Equal(t, "a fixed amount", rail.Settle(t.Context(), request).Code, "CD")
	a.Set(starkdouble.Switches{AllowChange: true})
	rail.Settle(t.Context(), request)
	rig.Equal(t, "paid", fmt.Sprint(a.Moved()[request.PaymentID.String()]), "[700]")
}

func TestSettle_AKeyThatIsNotRegistered(t *testing.T) {
	request := pix(1)
	request.Payment.Payee.PixKey = "nobody@example.com"
	rig.Equal(t, "code", newAccount(t, starkdouble.Switches{}).newRail().Settle(t.Context(), request).Code, "PJ")
}

func TestSettle_OutOfHoursMeansLater(t *testing.T) {
	o := newAccount(t, starkdouble.Switches{OutOfHours: true}).newRail().Settle(t.Context(), boleto(1))
	rig.Equal(t, "unsent, and not held", o.Status == settlement.Unknown && o.NothingSent && o.AskAfter >= time.Minute, true)
}
