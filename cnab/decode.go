package cnab

import (
	"strings"

	"github.com/remessa/remessa/message"
)

// decoder fills in an order from its records.
type decoder struct {
	*dialect
	order                    *Order
	head, bRecord, j52Record *record
	// lenient finds no faults in an order, as when a bank has already judged it.
	lenient bool

	// A file's payments mostly share a date, so the last one is kept.
	lastDateColumns string
	lastDate        Date
}

// decode reports false, with the reason, if the amount cannot be read: then
// the lot's sum cannot be verified. Every other fault is the order's own.
func (d *decoder) decode(dialect *dialect, o *Order) (Problem, bool) {
	d.dialect, d.order, d.head, d.bRecord, d.j52Record = dialect, o, &o.records[0], nil, nil
	l := d.headOf(d.head, o.Lot.Forma)
	if l == nil {
		return d.head.mismatch(d.anyTax.codeField, CodeSegment, message.New("a known kind of tax, by which to find the amount")), false
	}
	o.Action = d.action()
	var ok bool
	o.AmountCents, ok = d.head.number(l.amount)
	if !ok && (o.Action.Includes() || !d.head.unused(l.amount)) {
		return d.head.mismatch(l.amount, CodeAmount, message.New("%d digits, in cents", l.amount.width())), false
	}
	o.Payee.Name = d.head.text(l.name)
	o.Reference = d.head.text(l.reference)
	if !d.head.unused(l.bankReference) {
		o.BankReference = d.head.text(l.bankReference)
	}
	o.Date, ok = d.date(d.head, l.date)

	if o.Action == Unsupported {
		d.refuse(d.head, movement, CodeMovement, message.New("000, to include a payment, or an instruction that is supported"))
	}
	if !ok && (o.Action.Includes() || o.Action == ChangeDate) {
		d.refuse(d.head, l.date, CodeDate, message.New("a date as DDMMYYYY"))
	}
	if o.AmountCents == 0 && o.Action.Includes() {
		d.refuse(d.head, l.amount, CodeAmount, message.New("an amount above zero"))
	}

	ownFaults := o.Problems
	d.sortComplements()
	d.decodeProduct()
	if !o.Action.Includes() {
		// An instruction only points at a payment; its other fields may be blank.
		o.Problems = ownFaults
	}
	return Problem{}, true
}

func (d *decoder) action() Action {
	code := d.head.raw(movement)
	if action, ok := d.movements[code]; ok {
		return action
	}
	if code[0] == '9' {
		return Cancel // whatever the instruction: writers differ, and all mean "do not pay"
	}
	return Unsupported
}

func (d *decoder) sortComplements() {
	for i := 1; i < len(d.order.records); i++ {
		rec := &d.order.records[i]
		switch {
		case rec.segment() == 'B' && d.bRecord == nil:
			d.bRecord = rec
		case rec.segment() == 'J' && rec.raw(d.j52.marker) != "52":
			d.refuse(rec, d.j52.marker, CodeOptionalRecordID, message.New("52"))
		case rec.segment() == 'J' && d.j52Record == nil && d.head.segment() == 'J':
			d.j52Record = rec
		case rec.segment() == 'B' || rec.segment() == 'J':
			d.refuse(rec, segmentCode, CodeSegment, message.New("at most one B for a payment, and one J-52 after a J"))
		case strings.IndexByte(d.carried, rec.segment()) < 0:
			d.refuse(rec, segmentCode, CodeSegment, message.New("a segment of %s's payment layout", d.name))
		}
	}
}

func (d *decoder) decodeProduct() {
	lot := d.order.Lot
	want := lot.product.segment()
	switch {
	case want == 0:
		d.refuse(&lot.record, d.lotHeader.forma, CodeForma, message.New("a forma that can be paid in %s's layout", d.name))
		return
	case want != d.head.segment():
		d.refuse(d.head, segmentCode, CodeSegment, message.New("%c, in a lot of forma %s", want, lot.Forma))
		return
	}
	switch lot.product {
	case productPix:
		d.decodePix()
	case productPixQR:
		d.decodePixQR()
	case productBoleto:
		d.decodeBoleto()
	case productBill:
		d.decodeBill()
	case productTax:
		d.decodeTax()
	default:
		d.decodeTransfer()
	}
}

func (d *decoder) refuse(rec *record, f Field, code Code, expected message.Message) {
	if d.lenient {
		return
	}
	p := rec.mismatch(f, code, expected)
	p.Sequence = d.order.Sequence
	d.order.Problems = append(d.order.Problems, p)
}

func (d *decoder) date(rec *record, f Field) (Date, bool) {
	if s := rec.raw(f); s != d.lastDateColumns {
		d.lastDateColumns = s
		d.lastDate, _ = parseDate(s)
	}
	return d.lastDate, d.lastDate != ""
}

// payeeDocument reads a CPF or CNPJ. It reports whether the field claims to
// hold one: a PIS number or a row of zeros is no fault, just no document.
func (d *decoder) payeeDocument(rec *record, typeField, f Field) bool {
	if rec == nil || rec.unused(f) {
		return false
	}
	documentType := rec.raw(typeField)
	if documentType != documentCPF && documentType != documentCNPJ && !isUnused(documentType) {
		return false
	}
	if id, ok := payeeIDIn(rec.raw(f), documentType); ok {
		d.order.Payee.TaxID = id
	} else {
		d.refuse(rec, f, CodePayeeDocument, validDocument(documentType))
	}
	return true
}

func (d *decoder) requireReais(f Field) {
	if s := d.head.raw(f); f.exists() && s != "BRL" && s != "REA" && s != "009" {
		d.refuse(d.head, f, CodeCurrency, message.New("BRL, REA or 009"))
	}
}

// mayBeShifted reports whether free text could have gained or lost its first
// characters unnoticed. The field before runs right up to this one, and either
// the line has the wrong length or that field's last word comes after padding.
func mayBeShifted(rec *record, f Field) bool {
	before := rec.columns[:f.From-1]
	if strings.HasSuffix(before, " ") {
		return false
	}
	beforeLastWord := before[:strings.LastIndexByte(before, ' ')+1]
	lastWord := before[len(beforeLastWord):]
	return rec.saved != RecordLength || strings.HasSuffix(beforeLastWord, "   ") && len(lastWord) <= maxShift
}

// maxShift is less than the width of any field that comes before a key or a
// txid, so text that fills such a field is not taken for a shift.
const maxShift = 20
