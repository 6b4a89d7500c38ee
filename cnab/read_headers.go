package cnab

import (
	"time"

	"github.com/remessa/remessa/message"
)

const (
	directionRemessa = "1"
	directionRetorno = "2"
	createdLayout    = "02012006150405"
)

func (r *Reader) takeFileHeader(rec *record) {
	if rec.kind() != typeFileHeader || rec.raw(lotNumber) != "0000" {
		r.stop(rec.mismatch(text("lot number and record type", lotNumber.From, recordType.To), CodeRecordType,
			message.New(`a file header, "00000"`)))
		return
	}
	l := &r.dialect.fileHeader
	r.summary.Kind, r.summary.Dialect = PaymentRemessa, r.dialect.name
	header := &r.summary.Header
	header.record = *rec
	header.Payer = r.readPayer(rec, &l.payerLayout)

	switch direction := rec.raw(l.direction); {
	case r.answers != nil:
	case direction == directionRemessa:
	case direction == directionRetorno:
		// The first lot says what kind of retorno this is.
		r.retorno = true
	default:
		r.reject(rec.mismatch(l.direction, CodeDirection, message.New("1, for a remessa")))
	}
	var err error
	if header.Created, err = time.Parse(createdLayout, rec.raw(l.date)+rec.raw(l.time)); err != nil {
		r.note(rec.mismatch(text("file date and time", l.date.From, l.time.To), "", message.New("DDMMYYYYHHMMSS")))
	}
	nsa, ok := rec.number(l.nsa)
	if !ok && l.nsa.exists() {
		r.note(rec.mismatch(l.nsa, "", message.New("digits; the file is read as having no NSA")))
	}
	header.NSA = int(nsa)
	if r.answers != nil {
		r.answers.takeFileHeader(rec)
	}
}

func (r *Reader) readPayer(rec *record, l *payerLayout) Payer {
	documentType := rec.raw(l.taxIDType)
	taxID, ok := taxIDIn(rec.raw(l.taxID), documentType)
	switch {
	case r.answers != nil: // A bank echoes even a header that it refuses.
	case documentType != documentCPF && documentType != documentCNPJ:
		r.reject(rec.mismatch(l.taxIDType, CodePayer, message.New("1 for a CPF or 2 for a CNPJ")))
	case !ok:
		r.reject(rec.mismatch(l.taxID, CodePayer, validDocument(documentType)))
	case r.Policy.KnowsPayer != nil && !r.Policy.KnowsPayer(taxID):
		r.reject(rec.mismatch(l.taxID, CodePayer, message.New("one of the payers that this service pays for")))
	}
	if l.testMark.exists() && rec.raw(l.testMark) == r.dialect.testMark && !r.summary.Header.Test {
		r.summary.Header.Test = true
		p := rec.problem(l.testMark, CodeFile, message.New("the file is marked as a test, and a test never moves money"))
		if r.Policy.TakeTests {
			r.note(p)
		} else {
			r.reject(p)
		}
	}
	return Payer{
		TaxID:   taxID,
		Name:    rec.text(l.name),
		Bank:    rec.raw(bankCode),
		Branch:  withDigit(withoutZeros(rec.text(l.branch), 4), rec.text(l.branchDigit)),
		Account: withDigit(withoutZeros(rec.text(l.account), 1), rec.text(l.accountDigit)),
	}
}

func (r *Reader) takeLotHeader(rec *record) {
	if s, ok := r.dialect.recognizeLot(rec); ok {
		r.rejectOtherFile(s, rec, text("operation and service", 9, 11))
		return
	}
	if r.retorno {
		r.rejectRetorno()
		return
	}
	l := &r.dialect.lotHeader
	if r.lot != nil {
		r.reject(rec.mismatch(recordType, CodeLot, message.New("the trailer of lot %d", r.lot.Number)))
	}
	if rec.raw(l.operation) != "C" {
		r.reject(rec.mismatch(l.operation, CodeOperation, message.New("C, for a lot of payments")))
	}
	number, ok := rec.number(lotNumber)
	if !ok || r.lotSeen[number] {
		r.reject(rec.mismatch(lotNumber, CodeLotSequence, message.New("a number that no other lot has")))
	}
	r.lotSeen[number], r.lastLot = true, int(number)
	r.lots++
	if r.answers != nil {
		r.answers.takeLotHeader(rec, int(number))
	}
	forma := rec.raw(l.forma)
	r.lot = &openLot{records: 1, Lot: &Lot{
		Number:  int(number),
		Service: rec.raw(l.service),
		Forma:   forma,
		Payer:   r.readPayer(rec, &l.payerLayout),
		record:  *rec,
		product: r.dialect.formas[forma],
	}}
}

// rejectOtherFile drops what was found before: by another layout's rules it
// may be no fault at all.
func (r *Reader) rejectOtherFile(s otherFile, rec *record, f Field) {
	why := r.whyNot(s)
	if r.lots == 0 {
		r.summary.Kind, r.summary.Problems, r.summary.Notes = s.kind, Problems{}, Problems{}
	} else {
		why = message.New("this lot belongs in %s, not in a payment remessa", message.Term(s.name))
	}
	r.stop(rec.problem(f, CodeFile, why))
}

func (r *Reader) rejectRetorno() {
	r.rejectOtherFile(aRetorno, &r.summary.Header.record, r.dialect.fileHeader.direction)
}

func validDocument(documentType string) message.Message {
	switch documentType {
	case documentCPF:
		return message.New("a CPF with valid check digits")
	case documentCNPJ:
		return message.New("a CNPJ with valid check digits")
	}
	return message.New("a CPF or CNPJ with valid check digits")
}

func withDigit(number, digit string) string {
	if number == "" || digit == "" || digit == noDigit {
		return number
	}
	return number + "-" + digit
}
