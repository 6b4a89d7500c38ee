package cnab

import "strings"

const (
	cpfLength  = 11
	cnpjLength = 14
)

var punctuation = strings.NewReplacer(".", "", "-", "", "/", "", " ", "", "(", "", ")", "", "\u00a0", "")

// ParseTaxID takes a CPF or a CNPJ, formatted or bare, and returns it bare. It
// reports false if the check digits are wrong. A CNPJ may have letters.
func ParseTaxID(s string) (string, bool) {
	s = strings.TrimSpace(s)
	if !isDigits(s) {
		s = strings.ToUpper(punctuation.Replace(s))
	}
	return s, isCPF(s) || isCNPJ(s)
}

// FormatTaxID punctuates a valid, bare CPF or CNPJ. Any other text comes back as it is.
func FormatTaxID(s string) string {
	switch {
	case isCPF(s):
		return s[:3] + "." + s[3:6] + "." + s[6:9] + "-" + s[9:]
	case isCNPJ(s):
		return s[:2] + "." + s[2:5] + "." + s[5:8] + "/" + s[8:12] + "-" + s[12:]
	}
	return s
}

func isCPF(s string) bool {
	if len(s) != cpfLength || !isDigits(s) || s[1:] == s[:cpfLength-1] { // One digit repeated would pass the check.
		return false
	}
	const neverWraps = cpfLength
	return s[9] == documentDigit(s[:9], neverWraps) && s[10] == documentDigit(s[:10], neverWraps)
}

func isCNPJ(s string) bool {
	if len(s) != cnpjLength || isUnused(s) {
		return false
	}
	for i := range 12 {
		if s[i]-'0' > 9 && s[i]-'A' > 'Z'-'A' {
			return false
		}
	}
	return s[12] == documentDigit(s[:12], 9) && s[13] == documentDigit(s[:13], 9)
}

func documentDigit(s string, maxWeight int) byte {
	return mod11Digit(s, maxWeight, '0')
}

// mod11Digit weights s from the right with 2 up to maxWeight, over and over.
// Remainders of 0 and 1 have no digit of their own, and give small.
func mod11Digit(s string, maxWeight int, small byte) byte {
	sum, weight := 0, 2
	for i := len(s) - 1; i >= 0; i-- {
		sum += int(s[i]-'0') * weight
		weight++
		if weight > maxWeight {
			weight = 2
		}
	}
	if r := sum % 11; r > 1 {
		return byte('0' + 11 - r)
	}
	return small
}

// Document types, in the column before a CPF or CNPJ.
const (
	documentCPF  = "1"
	documentCNPJ = "2"
)

// taxIDIn finds the document in a field, where a CPF may be padded with zeros
// on the left or with blanks on the right. With no type, the digits decide.
func taxIDIn(field, documentType string) (string, bool) {
	s := trimBlanks(field)
	cpf, cnpj := withoutZeros(s, cpfLength), withoutZeros(s, cnpjLength)
	switch {
	case documentType == documentCPF:
		return cpf, isCPF(cpf)
	case documentType == documentCNPJ:
		return cnpj, isCNPJ(cnpj)
	// A padded CPF can pass as a CNPJ by chance. A head office's 0001 settles it.
	case isCNPJ(cnpj) && (!isCPF(cpf) || cnpj[8:12] == "0001"):
		return cnpj, true
	}
	return cpf, isCPF(cpf)
}

// payeeIDIn is taxIDIn, but also takes a CPF that is padded with zeros on the right.
func payeeIDIn(field, documentType string) (string, bool) {
	id, ok := taxIDIn(field, documentType)
	s := trimBlanks(field)
	if documentType == documentCNPJ || len(s) < cnpjLength || !isUnused(s[cpfLength:]) || !isCPF(s[:cpfLength]) {
		return id, ok
	}
	// Such a CPF can pass as a CNPJ by chance, but few firms have a hundred branches.
	if ok && (len(id) == cpfLength || id[8:10] == "00") {
		return id, true
	}
	return s[:cpfLength], true
}

// ParsePaddedTaxID is [ParseTaxID] for a document copied from a CNAB field,
// where a CPF has zeros before or after it.
func ParsePaddedTaxID(s string) (string, bool) {
	id, ok := ParseTaxID(s)
	if ok || len(id) != cnpjLength {
		return id, ok
	}
	return payeeIDIn(id, "")
}

// sameOwner counts a firm's branches, which share a CNPJ's root, as one.
func sameOwner(a, b string) bool {
	const root = 8
	return a == b || len(a) == cnpjLength && len(b) == cnpjLength && a[:root] == b[:root]
}

func documentTypeOf(taxID string) string {
	switch len(taxID) {
	case 0:
		return "0"
	case cpfLength:
		return documentCPF
	}
	return documentCNPJ
}
