package sheet

import (
	"regexp"
	"strings"

	"github.com/remessa/remessa/ingest/format/normalize"
)

// respelled returns the row with the cells that have only one meaning written in the usual way. A row
// is hashed [record.asWritten], so a spelling can be added here without changing any id.
func (r *record) respelled() *record {
	row := *r
	for f := range row.cells {
		row.cells[f].text = insideEquals(row.cells[f].text)
	}
	row.respellKey()
	row.dropInvoiceNumber()
	row.setDigitApart(branchField, branchDigitField)
	row.setDigitApart(accountField, accountDigitField)
	if operation := row.operation(); isDigits(operation) && row.isAtCaixa() {
		// This is where [normalize.Payment] reads it.
		row.cells[accountField].text = operation + "/" + strings.TrimPrefix(row.text(accountField), "'")
	}
	return &row
}

var (
	spacedPhone = regexp.MustCompile(`^(\d\d[ -]9[ .]?\d{4}[ -]?|\d\d9\d{4}-)\d{4}$`)
	// mobile has the digits of a mobile number, with or without Brazil's 55.
	mobile = regexp.MustCompile(`^(55)?[1-9]{2}9\d{8}$`)
)

// respellKey never takes eleven bare digits for a phone number, since they may be a mistyped CPF.
func (r *record) respellKey() {
	key := &r.cells[keyField].text
	written := strings.TrimPrefix(*key, "'")
	if hyphenated := normalize.HyphenatedKey(written); hyphenated != written {
		*key = hyphenated
		return
	}
	if !numberKey.MatchString(written) || maskedDocument.MatchString(written) || r.has(keyTypeField) {
		return
	}
	digits := nonDigits.ReplaceAllString(written, "")
	document, isDocument := parseDocument(digits)
	switch isMobile := mobile.MatchString(digits); {
	case spacedPhone.MatchString(written) && digits != nonDigits.ReplaceAllString(r.text(documentField), ""):
		*key = "+55" + digits
	case isMobile && len(digits) > cpfLength && (!isDocument || !isDigits(written)):
		*key = "+" + digits
	case isMobile || !isDocument || maskedPhone.MatchString(written):
	case len(digits) == cpfLength && len(document) == cpfLength:
		*key = document[:3] + "." + document[3:6] + "." + document[6:9] + "-" + document[9:]
	case len(digits) > cpfLength && !strings.HasPrefix(digits, "55") && len(document) == cnpjLength:
		*key = document
	}
}

// dropInvoiceNumber empties a plain Documento that is no CPF or CNPJ, in a row that needs none.
func (r *record) dropInvoiceNumber() {
	const shortestDocument = 9
	written := r.text(documentField)
	if written == "" || r.has(accountField) || r.columns.name(documentField) != strings.ToLower(anyDocument) {
		return
	}
	if len(written) < shortestDocument || !r.hasValidDocument() && !isDigits(written) && !maskedDocument.MatchString(written) {
		r.cells[documentField].text = ""
	}
}

// setDigitApart puts a hyphen before the last digit of a number whose heading says "com dígito".
// Many branches have no check digit, so in a branch only a fifth digit is one.
func (r *record) setDigitApart(f, digitField field) {
	number := strings.ReplaceAll(strings.TrimPrefix(r.text(f), "'"), ".", "")
	if !isDigits(number) || !r.numberDamage(f).IsZero() || f == branchField && len(number) != len("12345") {
		return
	}
	if last := len(number) - 1; withDigit.MatchString(r.columns.name(f)) && strings.HasSuffix(number, r.text(digitField)) {
		r.cells[f].text = number[:last] + "-" + number[last:]
	}
}
