package sheet

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/internal/kit/brcode"
)

const cpfLength, cnpjLength, randomKeyLength = 11, 14, 36

// parseDocument gives back the zeros that a CPF or CNPJ lost as a number. What it cannot
// read is returned as written.
func parseDocument(written string) (string, bool) {
	const shortestCPF = 7
	digits := strings.TrimPrefix(written, "'")
	if taxID, ok := cnab.ParseTaxID(digits); ok {
		return taxID, true
	}
	if !isDigits(digits) {
		return written, false
	}
	cpf, isCPF := cnab.ParseTaxID(zeroPadded(digits, cpfLength))
	cnpj, isCNPJ := cnab.ParseTaxID(zeroPadded(digits, cnpjLength))
	isCPF = isCPF && len(digits) >= shortestCPF
	// One mistyped CPF in a hundred passes as a CNPJ, but hardly ever as a head office's.
	isCNPJ = isCNPJ && (len(digits) > cpfLength || cnpj[8:12] == "0001")
	switch {
	case isCPF == isCNPJ:
		return written, false
	case isCPF:
		return cpf, true
	}
	return cnpj, true
}

func isDocumentShaped(s string) bool { return isDigits(s) || maskedDocument.MatchString(s) }

// readDocument passes over an invoice's number under Documento, in a row that needs no document.
func (d *draft) readDocument() {
	const shortestDocument = 9
	mayBeInvoice := !d.has(accountField) && strings.EqualFold(strings.Trim(d.at(documentField).heading, " *:"), anyDocument)
	if mayBeInvoice && (len(d.text(documentField)) < shortestDocument || !d.hasValidDocument() && !isDocumentShaped(d.text(documentField))) {
		return
	}
	d.Payment.Payee.TaxID, _ = parseDocument(d.code(documentField, cnab.CodePayeeDocument))
}

var (
	// numberKey has only what a phone number or a document is written with.
	numberKey      = regexp.MustCompile(`^[\d ()./-]+$`)
	maskedDocument = regexp.MustCompile(`^(\d{3}\.\d{3}\.\d{3}|\d\d\.\d{3}\.\d{3}/\d{4})-\d\d$`)
	maskedPhone    = regexp.MustCompile(`^(\(\d\d\) ?9? ?\d{4}[ -]?|\d\d[ -]9[ .]?\d{4}[ -]?|\d\d9\d{4}-)\d{4}$`)
	// mobile has the digits of a mobile number, with or without Brazil's 55.
	mobile    = regexp.MustCompile(`^(55)?[1-9]{2}9\d{8}$`)
	nonDigits = regexp.MustCompile(`\D`)
)

func (d *draft) readKey() {
	p := &d.Payment
	p.QRCode = d.code(qrCodeField, cnab.CodeQRCode)
	key := strings.TrimPrefix(d.code(keyField, cnab.CodeKey), "'")
	if brcode.Is(key) && p.QRCode == "" {
		p.QRCode = key
		return
	}
	key = normalize.HyphenatedKey(key)
	p.Payee.PixKey = key
	keyType, typed := keyTypesByName[folded(d.text(keyTypeField))]
	switch {
	case key == "":
		return
	case !typed && d.has(keyTypeField):
		d.refuse(keyTypeField, cnab.CodeKeyType, expected(d.text(keyTypeField), "CPF, CNPJ, Telefone, E-mail or Aleatória"))
		return
	case numberKey.MatchString(key) && len(key) != randomKeyLength:
		var explained bool
		if key, explained = explainNumber(key, keyType, p.Payee.TaxID); !explained {
			d.refuse(keyField, cnab.CodeKey, fmt.Sprintf(
				"found %q, which may be a phone number or a document: start a phone number with +55, or say which in a column Tipo de chave", key))
			return
		}
	}
	if _, found, ok := cnab.ParsePixKey(key); ok && typed && found != keyType {
		d.refuse(keyField, cnab.CodeKeyType, fmt.Sprintf("found %q, which is not a key of the type %q", p.Payee.PixKey, d.text(keyTypeField)))
		return
	}
	p.Payee.PixKey = key
}

// explainNumber decides between a phone number and a document. Check digits cannot, since
// one mobile number in a hundred is a valid CPF.
func explainNumber(written string, keyType cnab.KeyType, taxID string) (key string, explained bool) {
	digits := nonDigits.ReplaceAllString(written, "")
	switch {
	case maskedDocument.MatchString(written):
		return written, true
	case keyType == cnab.KeyPhone && len(digits) > cpfLength && strings.HasPrefix(digits, "55"):
		return "+" + digits, true
	case keyType == cnab.KeyPhone || maskedPhone.MatchString(written):
		return "+55" + digits, true
	case taxID != "" && zeroPadded(digits, len(taxID)) == taxID:
		return taxID, true
	case keyType != "" || len(digits) == cnpjLength:
		key, _ = parseDocument(written)
		return key, true
	}
	// Eleven bare digits are never taken for a phone number: they may be a mistyped CPF.
	document, isDocument := parseDocument(digits)
	switch isMobile := mobile.MatchString(digits); {
	case isMobile && len(digits) > cpfLength && (!isDocument || !isDigits(written)):
		return "+" + digits, true
	case !isMobile && isDocument && (len(digits) == cpfLength || len(digits) > cpfLength && !strings.HasPrefix(digits, "55")):
		return document, true
	}
	return written, false
}
