package model

import (
	"fmt"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// exportAgain exports a run once more, perhaps mended, whatever has become of it.
func (w *world) exportAgain() {
	r := pick(w, w.runs)
	drafts := slices.Clone(r.drafts)
	date := max(splitter.Date(drafts[0].order.Date), w.today())
	format := r.payroll.format
	if w.chance(10) {
		format = payment.JSON // Someone posts the run by hand.
	}
	var mends []event
	for range w.rand.IntN(3) {
		i := w.rand.IntN(len(drafts))
		roll := w.rand.IntN(10)
		switch {
		case roll < 5:
			mends = append(mends, w.mend(&drafts[i].order, r.payroll.format))
		case roll < 7:
			date = calendar.AddDays(date, 1)
			mends = append(mends, datedLater)
		case roll == 7 && r.payroll.numbering == unique:
			w.number(r.payroll, drafts)
			mends = append(mends, renumbered)
		case roll == 8 && len(drafts) > 1:
			drafts = slices.Delete(drafts, i, i+1)
			mends = append(mends, droppedLine)
		case roll == 9:
			drafts = append(drafts, w.newDebt(r, w.next(), cnab.Date(date)))
			mends = append(mends, addedLine)
		}
	}
	for i := range drafts {
		drafts[i].order.Date = cnab.Date(date)
	}
	if r.payroll.numbering == fromOne {
		w.number(r.payroll, drafts)
	}
	if !w.ruleCovers(format, drafts, nil) {
		w.reached[leftOut]++
		return
	}
	for _, mend := range mends {
		w.reached[mend]++
	}
	r.drafts = drafts
	w.submit(format, drafts)
}

// mend changes one thing in a line.
func (w *world) mend(o *cnab.Order, format payment.Format) event {
	switch {
	case o.Barcode != "": // It is issued again, with interest.
		o.AmountCents += 137
		o.Barcode = barcodeFor(o.AmountCents, o.Barcode[19:])
		return mendedAmount
	case w.chance(40):
		o.AmountCents += 137
		return mendedAmount
	case o.Payee.PixKey != "":
		o.Payee.PixKey = fmt.Sprintf("new%d@example.com", w.next())
		return mendedKey
	case o.Payee.ISPB == "" && w.chance(70):
		o.Payee.ISPB = "18236120"
		if format == payment.JSON {
			o.Payee.Bank = ""
		} else {
			o.Method, o.Payee.AccountType = cnab.MethodPix, cnab.Checking
		}
		return respelledAccount
	default:
		o.Payee.Account = fmt.Sprintf("%d-1", 700_000+w.next())
		return mendedAccount
	}
}

// instruct sends a file about one payment of an earlier CNAB file.
func (w *world) instruct() {
	lines := slices.DeleteFunc(w.known(), func(l *line) bool { return !l.pays() || l.file.format != payment.CNAB })
	if len(lines) == 0 {
		return
	}
	named := pick(w, lines)
	record := named.draft
	record.order.Action = cnab.Cancel
	if w.chance(50) {
		record.order.BankReference = named.entry.BankReference()
	}
	if record.order.Barcode == "" && w.chance(20) {
		record.order.AmountCents = 0 // As Itaú's cancellations have it.
	}
	switch w.rand.IntN(4) {
	case 0:
		record.order.Action = cnab.ChangeDate
		record.order.Date = cnab.Date(calendar.AddDays(w.today(), w.rand.IntN(10)))
		f := w.submit(payment.CNAB, []draft{record})
		if f.lines[0].entry.State == payment.Applied {
			w.reached[movedByFile]++
		}
	case 1:
		w.cancelByFile(record)
	default:
		included := named.draft
		included.order.Date = max(included.order.Date, cnab.Date(w.today()))
		w.mend(&included.order, payment.CNAB)
		if named.debt.run.payroll.numbering == unique && w.chance(50) {
			included.order.Reference = w.reference(named.debt.run.payroll, 0)
		}
		if !w.ruleCovers(payment.CNAB, []draft{included}, named) {
			w.reached[leftOut]++
			return
		}
		w.reached[includedAgain]++
		w.cancelByFile(record, included)
	}
}

func (w *world) cancelByFile(drafts ...draft) {
	if w.submit(payment.CNAB, drafts).lines[0].entry.State == payment.Applied {
		w.reached[cancelledByFile]++
	} else {
		w.reached[cancelledTooLate]++
	}
}
