package cnab

import (
	"errors"
	"io"
	"strings"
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
	// Code is in FEBRABAN's terms. One that is not [CodePaid], [CodeScheduled],
	// [CodeCancelled], [CodeDeleted], [CodeChanged] or [CodeReturned] is a refusal.
	Code Code
	// Refused makes the result a refusal whatever its code, which may then be
	// anything that a third party sent.
	Refused bool
	// BankReference is the nosso número. If empty, the order's own is echoed.
	BankReference string
	// Date and AmountCents are those of the actual payment, for [CodePaid]
	// and [CodeReturned].
	Date        Date
	AmountCents int64
	// Authentication, if set on a paid order, is written in a segment Z.
	Authentication string
}

func (r Result) is(code Code) bool { return r.Code == code && !r.Refused }

func (r Result) moneyMoved() bool { return r.is(CodePaid) || r.is(CodeReturned) }

// A RetornoWriter answers a remessa in its own dialect, in Windows-1252 with
// CRLF. It may be given any of the remessa's orders, in file order.
type RetornoWriter struct {
	frame  frame
	style  retornoStyle
	lot    *Lot
	drafts []draft
}

// NewRetornoWriter starts the answer to the remessa with the given header,
// which must have come from a [Reader]. With any other, Write and Close fail.
func NewRetornoWriter(w io.Writer, remessa Header, r Retorno) *RetornoWriter {
	rw := &RetornoWriter{frame: newFrame(w, remessa.Payer.Bank), style: retornoStyleOf(remessa.Payer.Bank)}
	if remessa.record.columns == "" {
		rw.frame.err = errors.New("cnab: a retorno needs the header that a Reader read from the remessa")
		return rw
	}
	// The writer has its own copy of the dialect, as it changes the lot trailer's layout.
	rw.frame.dialect = new(*rw.frame.dialect)
	l := &rw.frame.fileHeader
	d := draftFrom(remessa.record.columns)
	d.set(l.direction, directionRetorno)
	d.setCreated(l, r.Created, r.NSA)
	d.setNumber(rw.style.nsa, int64(r.NSA))
	d.set(rw.style.stage, rw.style.stageName)
	d.set(l.occurrences, "")
	if remessa.record.text(l.version) == "" {
		d.set(l.version, rw.frame.fileVersion)
	}
	d.zeroIfBlank(fileHeaderNumbers)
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

// zeroIfBlank fills numeric fields as a bank does, since readers parse them as numbers.
func (d *draft) zeroIfBlank(fields []Field) {
	for i := range fields {
		columns := d.columns[fields[i].From-1 : fields[i].To]
		if string(columns) == blankRecord[:len(columns)] {
			copy(columns, zeroRecord)
		}
	}
}

var zeroRecord = strings.Repeat("0", RecordLength)

// Write echoes an order from the [Reader], with its result. It returns
// [ErrFileFull] if the order must go in another file.
func (w *RetornoWriter) Write(o *Order, result Result) error {
	f := &w.frame
	if err := f.failure(); err != nil {
		return err
	}
	if o == nil || o.Lot == nil || len(o.records) == 0 || f.headOf(&o.records[0], o.Lot.Forma) == nil {
		return errors.New("cnab: a retorno can answer only an order that a Reader read from the remessa")
	}
	code := w.style.codesFor(o.Lot.product).occurrencesOf(o.Action, result)
	w.drafts = append(w.drafts[:0], w.answer(o, result, code))
	for i := 1; i < len(o.records); i++ {
		rec := &o.records[i]
		if rec.segment() == 'Z' {
			continue // A receipt is the bank's to write.
		}
		if w.style.omits != nil && w.style.omits(o, rec, result) {
			continue
		}
		w.drafts = append(w.drafts, draftFrom(rec.columns))
		w.fillComplement(&w.drafts[len(w.drafts)-1], rec.segment(), o.Lot.product, code)
	}
	if result.is(CodePaid) && result.Authentication != "" {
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
		header.zeroIfBlank(lotHeaderNumbers)
		f.openLot(&header, o.Lot.product, min(o.Lot.Number, maxLots/2))
		f.lotTrailer.quantity = w.style.trailerZerosFor(o.Lot.product)
		w.lot = o.Lot
	}
	f.emitOrder(o, w.drafts)
	return f.err
}

// fillComplement fills in a record that follows the order's first.
func (w *RetornoWriter) fillComplement(d *draft, segment byte, p product, code string) {
	if segment == 'B' {
		if p == productPix {
			return // Its columns hold the key and the ISPB.
		}
		d.zeroIfBlank(w.style.numbersB)
	}
	// Left as it came, a field that the remessa filled with zeros would read as paid.
	if strings.IndexByte(w.style.repeatsCodeOn, segment) >= 0 {
		d.set(occurrences, code)
	}
}

func (w *RetornoWriter) answer(o *Order, result Result, code string) draft {
	head := &o.records[0]
	l := w.frame.headOf(head, o.Lot.Forma)
	d := draftFrom(head.columns)
	d.set(occurrences, code)
	switch head.segment() {
	case 'A':
		d.zeroIfBlank(w.style.numbersA)
	case 'J':
		d.zeroIfBlank(w.style.numbersJ)
	case 'O':
		d.zeroIfBlank(w.style.numbersO)
	}
	if result.BankReference != "" {
		d.set(l.bankReference, result.BankReference)
	}
	// Remessas often come with these filled in, which would look like proof of payment.
	d.zero(l.actualDate, l.actualAmount)
	if !result.moneyMoved() {
		return d
	}
	d.setNumber(l.actualAmount, result.AmountCents)
	if l.actualDate.exists() {
		d.set(l.actualDate, result.Date.columns())
	} else if result.Date != "" {
		d.set(l.date, result.Date.columns())
	}
	if result.is(CodeReturned) && w.style.reversal != "" {
		d.set(movement, w.style.reversal)
	}
	return d
}

// Close writes the trailers. It does not close the underlying writer.
func (w *RetornoWriter) Close() error { return w.frame.close() }
