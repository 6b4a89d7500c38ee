package repeats

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// sendAndRelease sends a file that is all owed, and returns how many lines were held. One release must free them all.
func (p *payer) sendAndRelease(orders []cnab.Order) (holds int) {
	p.T.Helper()
	entries := p.stage(orders)
	p.require(slices.Concat(goes, held), entries)
	for _, e := range entries {
		if e.State == payment.Held {
			holds++
		}
	}
	if b := entries[0].Batch; holds > 0 {
		p.act(b, payment.Release)
		p.require(goes, p.Entries(&payment.Batch{BatchHeader: *b}))
	}
	p.Pay()
	return holds
}

// A file is one of a year's, with every line labelled by what the file is for.
type file struct {
	label  string
	orders []cnab.Order
}

func isBusinessDay(day cnab.Date) bool { return calendar.Banking{}.IsBusinessDay(splitter.Date(day)) }

func fallBack(day cnab.Date) cnab.Date {
	for !isBusinessDay(day) {
		day = plus(day, -1)
	}
	return day
}

// pick returns some of the lines, at random.
func (p *payer) pick(count int, orders []cnab.Order) (picked []cnab.Order) {
	for _, i := range p.Perm(len(orders))[:count] {
		picked = append(picked, orders[i])
	}
	return picked
}

// planYear returns the files of a company with 40 employees, 15 drivers and some suppliers, by the day on which each is sent.
func (p *payer) planYear(year int) map[cnab.Date][]file {
	files := map[cnab.Date][]file{}
	date := func(month, day int) cnab.Date {
		return cnab.DateOf(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC))
	}
	on := func(day cnab.Date) edit { return func(o *cnab.Order) { o.Date = fallBack(day) } }
	add := func(label string, day cnab.Date, daysAhead int, orders ...[]cnab.Order) {
		sent := fallBack(plus(fallBack(day), -daysAhead))
		files[sent] = append(files[sent], file{label, with(slices.Concat(orders...), on(day))})
	}
	anyAmount := func(o *cnab.Order) { o.AmountCents = p.amount() }
	staff, landlord, sellers, regulars, others, drivers := p.run(40, 0), p.run(1, 0), p.run(6, 0), p.run(8, 0), p.run(20, 0), p.run(15, 0)
	advances, thirteenth := with(staff, anyAmount), with(staff, anyAmount)
	shift := func(count int) []cnab.Order {
		return p.pick(count, slices.Concat(with(drivers[:8], costing(15_000)), with(drivers[8:], anyAmount)))
	}

	for month := 1; month <= 12; month++ {
		payday := date(month, 0)
		for range 5 {
			payday = cnab.Date(calendar.Banking{}.BusinessDayFrom(splitter.Date(plus(payday, 1))))
		}
		add("SALARIO", payday, 2, staff[:16], with(staff[16:], anyAmount))
		add("ADIANTAMENTO", date(month, 20), 2, advances)
		add("VALE TRANSPORTE", date(month, 28), 1, with(staff[:20], costing(22_000)))
		add("ALUGUEL", date(month, 10), 1, landlord)
		for range 2 {
			day, purchase := fallBack(date(month, p.between(5, 28))), with(p.pick(1, sellers), anyAmount)
			files[day] = append(files[day], file{"PARCELA", slices.Concat(
				with(purchase, on(plus(day, 30))), with(purchase, on(plus(day, 60))), with(purchase, on(plus(day, 90))))})
		}
	}
	add("13 SALARIO", date(11, 30), 2, thirteenth)
	add("13 SALARIO", date(12, 20), 2, thirteenth)
	for i := range staff {
		add("FERIAS", date(1, p.between(10, 360)), 2, with(staff[i:i+1], anyAmount))
	}
	for n := 1; date(1, n) <= date(12, 31); n++ {
		day := date(1, n)
		if isBusinessDay(day) {
			add("DIARIA", day, 0, shift(12))
		}
		switch weekday := time.Date(year, 1, n, 0, 0, 0, 0, time.UTC).Weekday(); {
		case weekday == time.Wednesday:
			add("REEMBOLSO", day, 0, with(p.pick(3, staff), anyAmount))
		case weekday == time.Friday && n > 3: // On a payer's first day nothing can show that a reference is a payee's code.
			add("FORNECEDOR", day, 1, regulars, with(p.pick(6, others), anyAmount))
			add("DIARIA", day, 0, shift(4))
		}
	}
	return files
}

func TestAnOrdinaryYearIsSeldomHeld(t *testing.T) {
	type way struct {
		name      string
		format    payment.Format
		reference func(p *payer, label string) edit
	}
	unique := func(p *payer, _ string) edit { return p.renumbered }
	ways := []way{
		{"the payee's code", payment.CNAB, func(*payer, string) edit { return func(o *cnab.Order) { o.Reference = o.Payee.Account } }},
		{"unique in CNAB", payment.CNAB, unique},
		{"unique in JSON", payment.JSON, unique},
		{"blank in a sheet", payment.CSV, func(*payer, string) edit { return blank }},
		{"a label", payment.CNAB, func(_ *payer, label string) edit { return labelled(label) }},
	}
	const year = 2027
	for _, w := range ways[:rig.Size(1, len(ways))] {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			p := newPayer(t, year, cnab.Date(fmt.Sprint(year-1, "-12-25")))
			p.format = w.format
			var payments, files, heldPayments, heldFiles int
			heldByLabel := map[string]int{}
			for plan := p.planYear(year); len(plan) > 0; p.wait(1) {
				for _, f := range plan[p.today] {
					holds := p.sendAndRelease(with(f.orders, w.reference(p, f.label)))
					payments, files, heldPayments, heldFiles = payments+len(f.orders), files+1, heldPayments+holds, heldFiles+min(holds, 1)
					heldByLabel[f.label] += holds
				}
				delete(plan, p.today)
			}
			t.Logf("held %d of %d payments, in %d of %d files: %v", heldPayments, payments, heldFiles, files, heldByLabel)
			if 100*heldPayments > 6*payments || 100*heldFiles > 18*files {
				t.Error("more than 6% of the payments or 18% of the files were held")
			}
		})
	}
}
