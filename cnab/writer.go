package cnab

import (
	"errors"
	"fmt"
	"io"
)

// A Writer writes a remessa in the dialect of the payer's bank, in
// Windows-1252 with CRLF. It starts a lot whenever the forma changes.
type Writer struct {
	frame  frame
	header Header
	forma  string
}

// NewWriter starts a remessa.
func NewWriter(w io.Writer, h Header) *Writer {
	rw := &Writer{frame: newFrame(w, h.Payer.Bank), header: h}
	l := &rw.frame.fileHeader
	d := rw.payerDraft(&l.payerLayout)
	d.set(l.bankName, "BANCO "+h.Payer.Bank)
	d.set(l.direction, directionRemessa)
	d.setCreated(l, h.Created, h.NSA)
	d.set(l.version, rw.frame.fileVersion)
	rw.frame.emit(&d, typeFileHeader, 0)
	return rw
}

func (w *Writer) payerDraft(l *payerLayout) draft {
	payer := &w.header.Payer
	d := draftFrom(blankRecord)
	d.setDocument(l.taxIDType, l.taxID, payer.TaxID)
	d.setWithDigit(l.branch, l.branchDigit, payer.Branch)
	d.setWithDigit(l.account, l.accountDigit, payer.Account)
	d.setCut(l.name, payer.Name)
	if w.header.Test {
		d.set(l.testMark, w.frame.testMark)
	}
	return d
}

// Write adds an order. An empty Action is [Include]. Sequence, Line, Lot and
// Problems are ignored. A name that is too long is cut; any other value that
// does not fit is an error, and then nothing is written.
func (w *Writer) Write(o *Order) error {
	f := &w.frame
	if err := f.failure(); err != nil {
		return err
	}
	if o == nil {
		return errors.New("cnab: the order is nil")
	}
	forma, drafts, err := encoder{f.dialect, o, &w.header.Payer}.encode()
	if err != nil {
		return err
	}
	for i := range drafts {
		if drafts[i].err != nil {
			return drafts[i].err
		}
	}
	if f.formas[forma] == productUnknown {
		return fmt.Errorf("cnab: %s's layout has no forma %s", f.name, forma)
	}
	newLot, err := f.room(len(drafts), forma == w.forma)
	if err != nil {
		return err
	}
	if newLot {
		const suppliers = "20"
		l := &f.lotHeader
		d := w.payerDraft(&l.payerLayout)
		d.set(l.operation, "C")
		d.set(l.service, suppliers)
		d.set(l.forma, forma)
		d.set(l.version, f.lotVersion)
		d.zero(l.address.number, l.address.postcode)
		f.openLot(&d, f.formas[forma], 0)
		w.forma = forma
	}
	f.emitOrder(o, drafts)
	return f.err
}

// Close writes the trailers. It does not close the underlying writer.
func (w *Writer) Close() error { return w.frame.close() }
