package cnab

import (
	"io"
	"time"
)

// Retorno describes an answer to a remessa.
type Retorno struct {
	Created time.Time
	// NSA is the bank's own number for this file.
	NSA int
	// BankName, if set, replaces the name in the remessa's header.
	BankName string
}

// Result is what became of one order.
type Result struct {
	Code Code
	// BankReference is the nosso número. If empty, the order's own is echoed.
	BankReference string
	// Date and AmountCents are those of the actual payment, for [CodePaid]
	// and [CodeReturned].
	Date        Date
	AmountCents int64
	// Authentication, if set on a paid order, is written in a segment Z.
	Authentication string
}

// A RetornoWriter answers a remessa in its own dialect, in Windows-1252 with
// CRLF. It may be given any of the remessa's orders, in file order.
type RetornoWriter struct {
	frame  frame
	lot    *Lot
	drafts []draft
}

// NewRetornoWriter starts the answer to the remessa with the given header,
// which must have come from a [Reader].
func NewRetornoWriter(w io.Writer, remessa Header, r Retorno) *RetornoWriter {
	rw := &RetornoWriter{frame: newFrame(w, remessa.Payer.Bank)}
	l := &rw.frame.fileHeader
	d := draftFrom(remessa.record.columns)
	d.set(l.direction, directionRetorno)
	d.setCreated(l, r.Created, r.NSA)
	d.set(l.occurrences, "")
	if r.BankName != "" {
		d.setCut(l.bankName, r.BankName)
	}
	rw.frame.emit(&d, typeFileHeader, 0)
	return rw
}

func (d *draft) setCreated(l *fileHeaderLayout, created time.Time, nsa int) {
	d.set(text(l.date.Name, l.date.From, l.time.To), created.Format(createdLayout))
	d.setNumber(l.nsa, int64(nsa))
}

// Write echoes an order from the [Reader], with its result. It returns
// [ErrFileFull] if the order must go in another file.
func (w *RetornoWriter) Write(o *Order, result Result) error {
	f := &w.frame
	code := string(f.spell(result.Code))
	w.drafts = append(w.drafts[:0], w.answer(o, result, code))
	for i := 1; i < len(o.records); i++ {
		rec := &o.records[i]
		if rec.segment() == 'Z' {
			continue // A receipt is the bank's to write.
		}
		d := draftFrom(rec.columns)
		if rec.segment() == 'B' && o.Lot.product != productPix {
			d.set(f.b.occurrences, code)
		}
		w.drafts = append(w.drafts, d)
	}
	if result.Code == CodePaid && result.Authentication != "" {
		z := newDetail('Z')
		z.setCut(f.z.authentication, result.Authentication)
		z.set(f.z.reference, o.Reference)
		z.set(f.z.bankReference, result.BankReference)
		z.set(f.z.occurrences, code)
		w.drafts = append(w.drafts, z)
	}

	newLot, err := f.room(len(w.drafts), o.Lot == w.lot)
	if err != nil {
		return err
	}
	if newLot {
		header := draftFrom(o.Lot.record.columns)
		header.set(occurrences, "")
		f.openLot(&header, o.Lot.product, min(o.Lot.Number, maxLots/2))
		w.lot = o.Lot
	}
	f.emitOrder(o, w.drafts)
	return f.err
}

func (w *RetornoWriter) answer(o *Order, result Result, code string) draft {
	head := &o.records[0]
	l := w.frame.headOf(head, o.Lot.Forma)
	d := draftFrom(head.columns)
	d.set(occurrences, code)
	if result.BankReference != "" {
		d.set(l.bankReference, result.BankReference)
	}
	// Remessas often come with these filled in, which would look like proof of payment.
	d.zero(l.actualDate, l.actualAmount)
	if result.Code != CodePaid && result.Code != CodeReturned {
		return d
	}
	d.setNumber(l.actualAmount, result.AmountCents)
	if l.actualDate.exists() {
		d.set(l.actualDate, result.Date.columns())
	} else if result.Date != "" {
		d.set(l.date, result.Date.columns())
	}
	if result.Code == CodeReturned && w.frame.reversal != "" {
		d.set(movement, w.frame.reversal)
	}
	return d
}

// Close writes the trailers. It does not close the underlying writer.
func (w *RetornoWriter) Close() error { return w.frame.close() }
