package model

import (
	"fmt"
	"slices"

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
	byPayee                   // the payee's code, every time
	blank
)

// A payroll is a list of payees who are paid again and again.
type payroll struct {
	format    payment.Format
	numbering numbering
	// everyDays is the time between runs. With advances, every other run pays less.
	everyDays int
	advances  bool
	// varies means that three payees in five get another amount in each run.
	varies   bool
	kinds    []rig.Kind
	payees   []int
	nextDate splitter.Date
	runs     int
}

// A run is one pay day of a payroll. Its drafts are as the ERP now has them.
type run struct {
	payroll *payroll
	drafts  []draft
	// inParts means that it was last exported as several files.
	inParts bool
}

// A debt is what one payee is owed from one run, however often it is exported.
type debt struct {
	name  string
	run   *run
	payee int
	lines []*line
	// flagged means that one of its payments has asked for a person, as paid twice or after all.
	flagged bool
	// stopped means that somebody has asked to cancel one of its payments.
	stopped bool
}

// A draft is a line that has yet to be exported.
type draft struct {
	debt  *debt
	order cnab.Order
}

func (w *world) drawPayrolls() {
	for range pick(w, []int{1, 1, 2}) {
		w.payrolls = append(w.payrolls, w.drawPayroll())
	}
}

func (w *world) drawPayroll() *payroll {
	p := &payroll{
		format:    pick(w, []payment.Format{payment.CNAB, payment.CNAB, payment.JSON, payment.CSV}),
		numbering: pick(w, []numbering{unique, unique, fromOne, labelled, byPayee, blank}),
		everyDays: pick(w, []int{1, 7, 7, 15, 30, 30}),
		varies:    w.chance(40),
		kinds:     []rig.Kind{rig.Pix, rig.TED, rig.PixByAccount},
		nextDate:  calendar.AddDays(w.today(), pick(w, []int{0, 0, 1, 2, 4})),
	}
	p.advances = p.everyDays == 15
	if w.chance(15) {
		p.kinds = []rig.Kind{rig.Boleto} // Instalments to suppliers.
	}
	size := pick(w, []int{1, 2, 3, 3, 4, 4, 6, 8, 12, 20, 30})
	for range min(size, w.maxPayees) {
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
	w.runs = append(w.runs, r)
	return r
}

func (w *world) newDebt(r *run, payee int, date cnab.Date) draft {
	p := r.payroll
	d := &debt{name: fmt.Sprintf("run %d of payee %d", p.runs, payee), run: r, payee: payee}
	w.debts = append(w.debts, d)
	order := p.kinds[payee%len(p.kinds)](payee, date)
	order.AmountCents = p.amount(payee, p.runs)
	if order.Barcode != "" {
		order.Barcode = barcodeFor(order.AmountCents, fmt.Sprintf("%025d", w.next()))
	}
	order.Reference = w.reference(d, len(r.drafts))
	return draft{d, order}
}

func (p *payroll) amount(payee, run int) int64 {
	cents := 200_000 + 10_000*int64(payee%7) // Colleagues often earn the same.
	if p.varies && payee%5 < 3 {
		cents += 1_013 * int64(run)
	}
	if p.advances && run%2 == 1 {
		cents = cents * 2 / 5
	}
	return cents
}

// knownLines lists the debt's lines that the journal has.
func (d *debt) knownLines() []*line {
	return slices.DeleteFunc(slices.Clone(d.lines), func(l *line) bool { return l.entry == nil })
}

func barcodeFor(cents int64, freeField string) string {
	return string(cnab.Barcode(fmt.Sprintf("341901692%010d%s", cents, freeField)).WithCheckDigit())
}

func (w *world) reference(d *debt, place int) string {
	switch d.run.payroll.numbering {
	case unique:
		return fmt.Sprint("R", w.next())
	case fromOne:
		return fmt.Sprint(place + 1)
	case labelled:
		return "SALARIO"
	case byPayee:
		return fmt.Sprint("M", d.payee)
	default:
		return ""
	}
}
