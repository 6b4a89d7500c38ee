package sheet

import (
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/message"
)

const cpfLength, cnpjLength = 11, 14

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

var (
	// numberKey has only what a phone number or a document is written with.
	numberKey      = regexp.MustCompile(`^[\d ()./-]+$`)
	maskedDocument = regexp.MustCompile(`^(\d{3}\.\d{3}\.\d{3}|\d\d\.\d{3}\.\d{3}/\d{4})-\d\d$`)
	maskedPhone    = regexp.MustCompile(`^\(\d\d\) ?9? ?\d{4}[ -]?\d{4}$`)
	nonDigits      = regexp.MustCompile(`\D`)
)

func (d *draft) readKey() {
	p := &d.Payment
	p.QRCode = d.code(qrCodeField, cnab.CodeQRCode)
	key := strings.TrimPrefix(d.code(keyField, cnab.CodeKey), "'")
	if brcode.Is(key) && p.QRCode == "" {
		p.QRCode = key
		return
	}
	p.Payee.PixKey = key
	keyType, typed := keyTypesByName[folded(d.text(keyTypeField))]
	switch {
	case key == "":
		return
	case !typed && d.has(keyTypeField):
		d.refuse(keyTypeField, cnab.CodeKeyType, expected(d.text(keyTypeField), message.New("CPF, CNPJ, Telefone, E-mail or Aleatória")))
		return
	case numberKey.MatchString(key):
		var explained bool
		if key, explained = explainNumber(key, keyType, p.Payee.TaxID); !explained {
			d.refuse(keyField, cnab.CodeKey, message.New("found %q, which may be a phone number or a document: start a phone number with +55, or say which in a column Tipo de chave", key))
			return
		}
	}
	if _, found, ok := cnab.ParsePixKey(key); ok && typed && found != keyType {
		d.refuse(keyField, cnab.CodeKeyType, message.New("found %q, which is not a key of the type %q", p.Payee.PixKey, d.text(keyTypeField)))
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
	return written, false
}
