package model

import (
	"fmt"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// raise adds to an amount. A boleto is issued again, with interest.
func raise(o *cnab.Order) {
	o.AmountCents += 137
	if o.Barcode != "" {
		o.Barcode = barcodeFor(o.AmountCents, o.Barcode[19:])
	}
}

// mend changes one thing in a line.
func (w *world) mend(o *cnab.Order, format payment.Format) event {
	switch {
	case o.Barcode != "" || w.chance(40):
		raise(o)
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
	lines := slices.DeleteFunc(w.recent(), func(l *line) bool { return !l.pays() || l.file.format != payment.CNAB })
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
			included.order.Reference = w.reference(named.debt, 0)
		}
		w.reached[includedAgain]++
		w.cancelByFile(record, included)
	}
}

func (w *world) cancelByFile(drafts ...draft) {
	drafts[0].debt.stopped = true
	if w.submit(payment.CNAB, drafts).lines[0].entry.State == payment.Applied {
		w.reached[cancelledByFile]++
	} else {
		w.reached[cancelledTooLate]++
	}
}
