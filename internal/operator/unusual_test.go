package operator_test

import (
	"slices"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/unusual"
	"github.com/remessa/remessa/internal/testing/rig"
)

// supplier returns a PIX of R$ 5.000 to payee 1, at a key.
func supplier(key string, date cnab.Date) cnab.Order {
	o := rig.Pix(1, date)
	o.AmountCents, o.Reference, o.Payee.PixKey = 5_000_00, key+string(date), key+"@example.com"
	return o
}

func TestPayeeHistory_IsOfOneCompanyAndOfTheLastYear(t *testing.T) {
	t.Parallel()
	const nextMonth = "2027-02-05"
	payer := rig.Branch(7, 1)
	for name, c := range map[string]struct {
		payer  string
		day    cnab.Date
		change func(*cnab.Payee)
		want   int64
	}{
		"by its document": {payer, nextMonth, func(p *cnab.Payee) { p.Name = "OUTRO NOME" }, 5_000_00},
		"by its name":     {payer, nextMonth, func(p *cnab.Payee) { p.TaxID = rig.CNPJ(9) }, 5_000_00},
		"another branch":  {rig.Branch(7, 2), nextMonth, func(*cnab.Payee) {}, 5_000_00},
		"another company": {rig.CNPJ(8), nextMonth, func(*cnab.Payee) {}, 0},
		"a year later":    {payer, "2028-01-05", func(*cnab.Payee) {}, 5_000_00},
		"two years later": {payer, "2029-01-05", func(*cnab.Payee) {}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			first := s.SendAs(auth.Admin, payer, "settled=1", supplier("old", today))
			s.SetDay(c.day)
			moved := supplier("new", c.day)
			c.change(&moved.Payee)
			b := s.SendAs(auth.Admin, c.payer, "settled=1", moved)
			for batch, want := range map[*payment.Batch]int64{b: c.want, first: 0} {
				ctx, header := t.Context(), &batch.BatchHeader
				most, err := unusual.MostToNewDestination(s.Journal.Entries(ctx, header, "", 0), 1_000_00, s.Journal.PayeeHistory(ctx, header, journal.AnyBatch))
				rig.Must(t, err)
				rig.Equal(t, "paid to a new destination", most, want)
			}
		})
	}
}

func TestPayeeHistory_ReadsEachEarlierPaymentOnceHoweverLargeTheBatch(t *testing.T) {
	const nextMonth, pageAndMore = "2027-02-05", 20_001
	s := newSite(t)
	s.Send("settled=2", supplier("old", today), rig.Pix(2, today))
	s.SetDay(nextMonth)
	moved := supplier("new", nextMonth)
	moved.Payee.TaxID = rig.CNPJ(9)
	b := s.Send("settled=2", rig.Pix(2, nextMonth), moved)
	own := s.Entries(b)
	// The usual payee is on both pages. The one who has moved is only on the second, and is known only by name.
	entries := func(yield func(*payment.Entry, error) bool) {
		for _, e := range append(slices.Repeat(own[:1], pageAndMore), own[1]) {
			if !yield(e, nil) {
				return
			}
		}
	}
	reads := 0
	most, err := unusual.MostToNewDestination(entries, 1_000_00, s.Journal.PayeeHistory(t.Context(), &b.BatchHeader, func(*payment.BatchHeader) bool {
		reads++
		return true
	}))
	rig.Must(t, err)
	rig.Equal(t, "paid to a new destination", most, 5_000_00)
	rig.Equal(t, "earlier payments read", reads, 2)
}
