package sheet

import (
	"fmt"
	"hash"
	"strconv"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// fieldsByPointer places what [normalize.Payment] finds.
var fieldsByPointer = map[string]field{
	"/amountCents": amountField, "/barcode": barcodeField, "/qrCode": qrCodeField, "/txid": txidField,
	"/payee/name": nameField, "/payee/taxId": documentField, "/payee/pixKey": keyField, "/payee/bank": bankField,
	"/payee/ispb": ispbField, "/payee/branch": branchField, "/payee/account": accountField, "/payee/accountType": accountTypeField,
	"/tax/revenueCode": revenueField, "/tax/taxpayerId": taxpayerField, "/tax/period": periodField,
}

// A draft is a row on its way to being a payment.
type draft struct {
	*record
	format.Row
	sequence int
}

func (d *draft) refuse(f field, code cnab.Code, why message.Message) {
	p := problem(d.at(f), code, why)
	p.Sequence = d.sequence
	d.Refuse(p)
}

// code returns a cell that is not a quantity, whatever it looks like. It refuses one that is damaged.
func (d *draft) code(f field, refusal cnab.Code) string {
	if why := d.cells[f].damage(); !why.IsZero() {
		d.refuse(f, refusal, why)
	}
	return d.text(f)
}

// reference may be a month, such as 12/2026, which a spreadsheet keeps as a date.
func (d *draft) reference() string {
	if month := d.cells[referenceField].month; month != "" {
		return month
	}
	return d.code(referenceField, cnab.CodeControl)
}

// readPayment hashes the row as it is written, and reads it again if respelling changes it.
func (r *Reader) readPayment(saved *record) *format.Row {
	row := saved.respelled()
	var start format.Row
	start.Line, start.Payer = row.number, r.readPayer(row)
	start.Payment.AmountCents, start.Payment.Date = r.readAmount(row), r.readDate(row)

	d := &draft{record: saved.asWritten(), Row: start, sequence: r.summary.Total}
	written := d.read(r.options.Digest)
	if d.cells != row.cells {
		d = &draft{record: row, Row: start, sequence: r.summary.Total}
		written = d.read(nil)
	}
	d.checkAccount()
	r.checkBank(d)
	r.readTax(d, written)
	d.Payroll = row.columns.isPayroll(row.line)
	return &d.Row
}

// read fills in the payment, and returns it as it was before it was normalized. Whatever it
// reads or refuses reaches the digest, so new spellings and new refusals belong in its caller.
func (d *draft) read(digest hash.Hash) splitter.Payment {
	p := &d.Payment
	p.Reference, p.Payee.Name = d.reference(), d.code(nameField, cnab.CodeName)
	p.Payee.TaxID, _ = parseDocument(d.code(documentField, cnab.CodePayeeDocument))
	p.TxID, p.Purpose = d.code(txidField, cnab.CodeQRCode), d.code(purposeField, cnab.CodeForma)
	if p.DueDate, _, _ = parseDate(&d.cells[dueDateField]); p.DueDate == "" && d.has(dueDateField) {
		d.refuse(dueDateField, cnab.CodeDate, notADate(d.text(dueDateField)))
	}
	d.readDestination()
	d.readResends()

	written, doubtful := *p, d.Refusal != nil
	faults := normalize.Payment(p, digest)
	if doubtful {
		// Normalizing would settle the doubt by a guess, which the unpaid download would then pass on.
		*p, p.Method, faults = written, format.UnknownMethod, nil
	}
	for _, fault := range faults {
		d.refuseFor(fault)
	}
	if digest != nil {
		// A row that has been mended is other content, even if only by a Tipo de chave. Ids
		// come from this text, so it must never change.
		_, _ = fmt.Fprintf(digest, "%t,%s,%s,%s\n", doubtful, d.Payer.Bank, d.Payer.Branch, d.Payer.Account)
		if d.Resends != 0 {
			_, _ = fmt.Fprintf(digest, "resends:%d\n", d.Resends)
		}
	}
	return written
}

func (d *draft) readResends() {
	if !d.has(resendsField) {
		return
	}
	number, err := strconv.ParseUint(d.text(resendsField), 10, 48)
	if d.Resends = int64(number); err != nil || number == 0 {
		d.Resends = 0
		d.refuse(resendsField, cnab.CodeBankReference, expected(d.text(resendsField), message.New("the nosso número that the download put here")))
	}
}

func (d *draft) refuseFor(fault normalize.Fault) {
	f, placed := fieldsByPointer[fault.Pointer]
	switch {
	case !placed: // It is the date, for which the file is rejected.
		return
	case f == ispbField && !d.has(ispbField):
		f = bankField
	case f == qrCodeField && !d.has(qrCodeField):
		f = keyField
	case f == bankField && strings.HasSuffix(fault.Why.String(), "payee.ispb"): // That advice is for JSON.
		fault.Why = expected(d.text(f), message.New("a bank's code, such as 341, or its ISPB"))
	case fault.Code == cnab.CodeAmountDiffers:
		fault.Why = message.New("the amount is %s, but the PIX copia e cola is for %s", money.Reais(d.Payment.AmountCents), money.Reais(brcode.AmountCents(d.Payment.QRCode)))
	}
	d.refuse(f, fault.Code, fault.Why)
}

// readDestination lets what is filled in decide the method, unless a Forma does.
func (d *draft) readDestination() {
	p := &d.Payment
	byKey, byAccount, byBarcode := d.has(keyField) || d.has(qrCodeField), d.has(accountField), d.has(barcodeField)
	method, known := methodsByName[folded(d.text(methodField))]
	switch {
	case !known && d.has(methodField):
		d.refuse(methodField, cnab.CodeForma, expected(d.text(methodField), message.New("PIX, TED, Transferência interna or Boleto")))
	case method == toCheck:
		d.refuse(methodField, cnab.CodeForma, message.New("this row was refused before: mend what its Motivo says, and then clear this cell"))
	case known:
		isCharge := method == splitter.Boleto || method == splitter.Bill
		byKey = byKey && method == splitter.Pix
		byAccount, byBarcode = byAccount && !isCharge && !byKey, byBarcode && isCharge
	}
	if byKey {
		d.readKey()
	}
	if byAccount {
		d.readAccount()
	}
	if byBarcode {
		p.Barcode = strings.TrimPrefix(d.code(barcodeField, cnab.CodeBarcodeDigit), "'")
	}

	p.Method = format.UnknownMethod
	switch {
	case !known && d.has(methodField):
	case byKey && byAccount || byBarcode && (byKey || byAccount):
		d.refuse(methodField, cnab.CodeForma, message.New("the row has more than one of a key, an account and a barcode: keep one, or say which in a column Forma"))
	case byKey:
		p.Method = splitter.Pix
	case byBarcode && strings.HasPrefix(p.Barcode, "8"):
		p.Method = splitter.Bill
	case byBarcode:
		p.Method = splitter.Boleto
	case byAccount && known && method != toAccount:
		p.Method = method
	case byAccount && p.Payee.Bank == "" && p.Payee.ISPB != "":
		p.Method = splitter.Pix // An institution with no code takes no TED.
	case byAccount:
		p.Method = splitter.TED
	case known:
		d.refuse(methodField, cnab.CodeForma, message.New("the row lacks the key, the account or the barcode that %q needs", d.text(methodField)))
	default:
		d.refuse(methodField, cnab.CodeKeyMissing, message.New("the row has no key, account or barcode"))
	}
}
