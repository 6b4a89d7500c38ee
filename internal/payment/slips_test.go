package payment

import (
	"fmt"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/brcode"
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
			equal(t, fmt.Sprint(p), fmt.Sprint(DifferingFaceValue(&p), HoldsOnArrival(&p, today).Names()), want)
		}
	}
}

func TestAFarDateIsHeldUntilItIsMoved(t *testing.T) {
	m := newMemory(t)
	e := m.send("ana 100 +400")[0]
	equal(t, "on arrival", e.Holds, HoldFarDate)
	must(t, m.rules.reschedule(e, "2027-02-01", bySystem(now, "")))
	equal(t, "brought forward", e.State, Scheduled)
	must(t, m.rules.reschedule(e, "2072-02-01", bySystem(now, "")))
	equal(t, "put off", e.Holds, HoldFarDate)
}

func TestAFaultyBRCodeIsNeverSent(t *testing.T) {
	const cut = "00020126430014br.gov.bcb.pix0121pessoa@example.com"
	m := newMemory(t)
	for _, e := range m.send("ana 100 +0 qr=" + cut + ", rui 100 +0 key=" + cut) {
		equal(t, "on arrival", e.Occurrence(), CodeQRCode)
	}
	stored := m.send("eva 100 +0")[0]
	stored.Body, stored.decoded = strings.Replace(stored.Body, `"pixKey":"eva@example.com"`, `"pixKey":"`+cut+`"`, 1), nil
	equal(t, "a call for one accepted before an upgrade", m.rules.Claim(stored, &Controls{}, false, now).Call, nil)
	equal(t, "its hold", stored.Holds, HoldReread)
	m.rules.lift(stored, Releasable, VerbRelease, bySystem(now, ""))
	equal(t, "once released", stored.Occurrence(), CodeQRCode)
}
