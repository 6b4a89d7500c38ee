package cnab

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/remessa/remessa/message"
)

// ErrOtherFile means that an order needs another [FileKind]. It was not written.
var ErrOtherFile = errors.New("cnab: the bank wants this order in another file")

var (
	errNoPayments = message.Errorf("the file has no payments")
	errNotOpen    = errors.New("cnab: the writer is not open")
)

// A Writer writes one remessa in the dialect of the payer's bank, with CRLF.
// It starts a lot whenever the service or the forma changes.
type Writer struct {
	encoder   *encoder // nil once closed
	frame     frame
	kind      FileKind
	agreement string // as the headers spell it
	test      bool
	// payerErr is why a [Reader] would reject the headers.
	payerErr   error
	lot        Placement
	totalCents int64
}

// NewWriter starts a remessa that a [Reader] accepts, for any bank, in
// Windows-1252. It has no convênio and follows no bank's own rules: for a file
// that goes to a bank, use [Account.WriteAll] or [Account.NewWriter].
func NewWriter(w io.Writer, h Header) *Writer {
	d := dialectOf(h.Payer.Bank)
	writer := &Writer{
		encoder:  &encoder{dialect: d, rules: &noRules, account: Account{Payer: h.Payer}},
		test:     h.Test,
		payerErr: d.checkPayer(&h.Payer),
	}
	if id, ok := ParseTaxID(h.Payer.TaxID); ok {
		writer.encoder.account.TaxID = id
	}
	writer.start(w, h)
	return writer
}

func (d *dialect) checkPayer(p *Payer) error {
	l := &d.fileHeader
	if _, ok := ParseTaxID(p.TaxID); !ok {
		return wrongField(message.Term(l.taxID.Name), p.TaxID, validDocument(""))
	}
	switch {
	case len(p.Bank) != bankCode.width() || !isDigits(p.Bank):
		return changed(bankCode.Name, p.Bank)
	case !isNumberWithDigit(p.Branch, 4):
		return changed(l.branch.Name, p.Branch)
	case !isNumberWithDigit(p.Account, l.account.width()):
		return changed(l.account.Name, p.Account)
	}
	return nil
}

func isNumberWithDigit(s string, width int) bool {
	number, digit, _ := strings.Cut(s, "-")
	return isDigits(number) && !isUnused(number) && len(withoutZeros(number, 0)) <= width && len(digit) <= 1 && isCheckDigit(digit)
}

func (w *Writer) start(out io.Writer, h Header) {
	e := w.encoder
	w.frame = newFrame(out, e.account.Bank)
	w.frame.trailerPresets = e.rules.lotTrailer
	l := &e.fileHeader
	d := w.payerDraft(&l.payerLayout)
	d.set(l.bankName, cmp.Or(e.rules.bankName, "BANCO "+e.account.Bank))
	d.set(l.direction, directionRemessa)
	d.setCreated(l, h.Created, h.NSA)
	d.set(l.version, cmp.Or(e.rules.fileVersion, e.fileVersion))
	d.preset(e.rules.fileHeader)
	if w.kind.Pix {
		d.preset(e.rules.pixHeader)
	}
	w.frame.emit(&d, typeFileHeader, 0)
}

func (w *Writer) payerDraft(l *payerLayout) draft {
	payer := &w.encoder.account.Payer
	d := draftFrom(blankRecord)
	d.setDocument(l.taxIDType, l.taxID, payer.TaxID)
	d.set(l.agreement, w.agreement)
	d.setWithDigit(l.branch, l.branchDigit, strings.ToUpper(payer.Branch))
	d.setWithDigit(l.account, l.accountDigit, strings.ToUpper(payer.Account))
	d.setCut(l.name, payer.Name)
	if w.test {
		d.set(l.testMark, w.frame.testMark)
	}
	return d
}

// Write adds an order. An empty Action is [Include]. Sequence, Line and Lot are
// ignored. A name that is too long is cut. An order that a [Reader] would
// refuse, or read as another payment, gives a [*Refusal] and is not written.
func (w *Writer) Write(o *Order) error {
	if w.encoder == nil {
		return errNotOpen
	}
	if w.payerErr != nil {
		return w.payerErr
	}
	place, err := w.encoder.check(o)
	if err != nil {
		return err
	}
	return w.add(w.encoder, place)
}

// WriteUnchecked adds an order as it is, faults and all, if its values fit
// their columns. It is for making the files with which a reader is tested.
func (w *Writer) WriteUnchecked(o *Order) error {
	e := w.encoder
	switch {
	case e == nil:
		return errNotOpen
	case o == nil:
		return errNoOrder
	}
	e.order = *o
	if err := e.chooseForma(); err != nil {
		return err
	}
	if err := e.encode(); err != nil {
		return err
	}
	return w.add(e, Placement{w.kind, e.lot.service, e.lot.forma})
}

// add writes the order that e has encoded.
func (w *Writer) add(e *encoder, place Placement) error {
	f, amount := &w.frame, e.order.AmountCents
	if place.FileKind != w.kind {
		return ErrOtherFile
	}
	if amount > MaxTotalCents-w.totalCents {
		return ErrFileFull
	}
	newLot, err := f.room(len(e.drafts), place == w.lot && f.canSum(amount))
	if err != nil {
		return err
	}
	if newLot {
		w.openLot(place)
	}
	f.emitOrder(&e.order, e.drafts)
	w.totalCents += max(amount, 0)
	return f.err
}

func (w *Writer) openLot(place Placement) {
	e := w.encoder
	l, p := &e.lotHeader, e.formas[place.Forma]
	d := w.payerDraft(&l.payerLayout)
	d.set(l.operation, "C")
	d.set(l.service, place.Service)
	d.set(l.forma, place.Forma)
	d.set(l.version, cmp.Or(e.rules.lotVersions[p], e.lotVersion))
	d.zero(l.address.number, l.address.postcode)
	d.preset(e.rules.lotHeader[p.segment()])
	if place.Service == servicePayroll {
		d.preset(e.rules.payrollHeader)
	}
	w.frame.openLot(&d, p, 0)
	w.lot = place
}

// Close writes the trailers. It does not close the underlying writer. For an
// account, a file with no payments is an error.
func (w *Writer) Close() error {
	e := w.encoder
	if e == nil {
		return errNotOpen
	}
	w.encoder = nil
	if e.forBank() && w.frame.lots == 0 {
		return errNoPayments
	}
	return w.frame.close()
}
