package payment_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
	"github.com/remessa/remessa/splitter"
)

func TestHoldsOnArrival(t *testing.T) {
	barcode := func(start string) string {
		return string(cnab.Barcode(start + strings.Repeat("0", 44-len(start))).WithCheckDigit())
	}
	boleto := barcode("3419016920000003501")
	for want, payments := range map[string][]splitter.Payment{
		"0 []": {
			{AmountCents: 3501, Barcode: boleto}, {AmountCents: 9999, Barcode: barcode("3419016920000000000")},
			{AmountCents: 9999, Barcode: barcode("827000000003501")}, {AmountCents: 1, Barcode: "341"}, {Date: "2028-01-05"},
		},
		"3501 []": {{AmountCents: 7001, Barcode: boleto}, {AmountCents: 35, Barcode: boleto}},
		"3501 [face-value]": {
			{AmountCents: 7002, Barcode: boleto}, {AmountCents: 350100, Barcode: barcode("826000000003501")},
			{AmountCents: 350100, QRCode: brcode.Build("ana@example.com", "", "Ana", 3501)},
		},
		"0 [far-date]": {{Date: "2028-01-06"}, {Date: "2072-01-05"}},
	} {
		for _, p := range payments {
			story.Equal(t, fmt.Sprint(p), fmt.Sprint(payment.DifferingFaceValue(&p), payment.HoldsOnArrival(&p, story.Today).Names()), want)
		}
	}
}

func TestAFarDateIsHeldUntilItIsMoved(t *testing.T) {
	m := story.New(t)
	e := m.Send("ana 100 +400")[0]
	story.Equal(t, "on arrival", e.Holds, payment.HoldFarDate)
	m.Send("ana 100 27 do=change-date number=1")
	story.Equal(t, "brought forward", e.State, payment.Scheduled)
	m.Send("ana 100 16000 do=change-date number=1")
	story.Equal(t, "put off", e.Holds, payment.HoldFarDate)
}

func TestAFaultyBRCodeIsNeverSent(t *testing.T) {
	const cut = "00020126430014br.gov.bcb.pix0121pessoa@example.com"
	m := story.New(t)
	for _, e := range m.Send("ana 100 +0 qr=" + cut + ", rui 100 +0 key=" + cut) {
		story.Equal(t, "on arrival", e.Occurrence(), payment.CodeQRCode)
	}
	stored := m.Send("eva 100 +0")[0]
	stored = &payment.Entry{Number: stored.Number, Batch: stored.Batch, Status: stored.Status, Body: strings.Replace(stored.Body, `"pixKey":"eva@example.com"`, `"pixKey":"`+cut+`"`, 1)}
	story.Equal(t, "a call for one accepted before an upgrade", m.Rules.Claim(stored, &account.Controls{}, false, story.Now).Call, nil)
	story.Equal(t, "its hold", stored.Holds, payment.HoldReread)
	m.After(stored, payment.Release)
	story.Equal(t, "once released", stored.Occurrence(), payment.CodeQRCode)
}
