package model

import (
	"fmt"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// A numbering is how an ERP fills in the seu número.
type numbering int

const (
	unique   numbering = iota // never the same twice
	fromOne                   // each file counts from 1
	labelled                  // SALARIO on every line
	blank
)

// A payroll is a list of payees who are paid again and again.
type payroll struct {
	format    payment.Format
	numbering numbering
	// everyDays is the time between runs. With advances, every other run pays less.
	everyDays int
	advances  bool
	kinds     []rig.Kind
	payees    []int
	nextDate  splitter.Date
	runs      int
}

// A run is one pay day of a payroll. Its drafts are as the ERP now has them.
type run struct {
	payroll *payroll
	drafts  []draft
}

// A debt is what one payee is owed from one run, however often it is exported.
type debt struct {
	name  string
	run   *run
	payee int
	lines []*line
	// flagged means that one of its payments has asked for a person, as paid twice or after all.
	flagged bool
}

// A draft is a line that has yet to be exported.
type draft struct {
	debt  *debt
	order cnab.Order
}

func (w *world) drawPayrolls() {
	for range 1 + w.rand.IntN(4)/3 {
		w.payrolls = append(w.payrolls, w.drawPayroll())
	}
}

func (w *world) drawPayroll() *payroll {
	p := &payroll{
		format:    pick(w, []payment.Format{payment.CNAB, payment.CNAB, payment.JSON}),
		numbering: pick(w, []numbering{unique, unique, fromOne, labelled, blank}),
		everyDays: pick(w, []int{7, 15, 30}),
		kinds:     []rig.Kind{rig.Pix, rig.TED, rig.PixByAccount},
		nextDate:  calendar.AddDays(w.today(), pick(w, []int{0, 0, 1, 2, 4})),
	}
	p.advances = p.everyDays == 15
	if w.chance(15) {
		p.kinds = []rig.Kind{rig.Boleto} // Instalments to suppliers.
	}
	// The same reference, payee and amount a week later is a repeat, and is meant to be held.
	if p.everyDays == 7 && p.numbering == fromOne {
		p.numbering = unique
	}
	size := 2 + w.rand.IntN(3)
	if p.format == payment.JSON && w.chance(6) {
		size = 11 // It takes ten matches to see a new version under new references.
	}
	for range size {
		p.payees = append(p.payees, w.next())
	}
	return p
}

func (w *world) newRun(p *payroll) *run {
	r := &run{payroll: p}
	date := max(p.nextDate, w.today())
	p.nextDate = calendar.AddDays(date, p.everyDays)
	p.runs++
	for _, payee := range p.payees {
		r.drafts = append(r.drafts, w.newDebt(r, payee, cnab.Date(date)))
	}
	w.number(p, r.drafts)
	w.runs = append(w.runs, r)
	return r
}

func (w *world) newDebt(r *run, payee int, date cnab.Date) draft {
	p := r.payroll
	d := &debt{name: fmt.Sprintf("run %d of payee %d", p.runs, payee), run: r, payee: payee}
	w.debts = append(w.debts, d)
	order := p.kinds[payee%len(p.kinds)](payee, date)
	order.AmountCents = 200_000 + 10_000*int64(payee%3) // Colleagues often earn the same.
	if p.advances && p.runs%2 == 1 {
		order.AmountCents = order.AmountCents * 2 / 5
	}
	if order.Barcode != "" {
		order.Barcode = barcodeFor(order.AmountCents, fmt.Sprintf("%025d", w.next()))
	}
	order.Reference = w.reference(p, len(r.drafts))
	return draft{d, order}
}

func barcodeFor(cents int64, freeField string) string {
	return string(cnab.Barcode(fmt.Sprintf("341901692%010d%s", cents, freeField)).WithCheckDigit())
}

func (w *world) number(p *payroll, drafts []draft) {
	for i := range drafts {
		drafts[i].order.Reference = w.reference(p, i)
	}
}

func (w *world) reference(p *payroll, place int) string {
	switch p.numbering {
	case unique:
		return fmt.Sprint("R", w.next())
	case fromOne:
		return fmt.Sprint(place + 1)
	case labelled:
		return "SALARIO"
	default:
		return ""
	}
}

// maxRuns keeps a history's steps on a few debts, where they meet.
const maxRuns = 2

func (w *world) exportNextRun() {
	if len(w.runs) == maxRuns {
		return
	}
	r := w.newRun(pick(w, w.payrolls))
	w.submit(r.payroll.format, r.drafts)
}
