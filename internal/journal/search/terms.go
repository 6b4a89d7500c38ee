package search

import (
	"slices"
	"strconv"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment"
)

// A Term is a value that is found only whole, in the one spelling that all of its spellings
// come to. It starts with its kind, so that the reference 4200 is not the amount.
type Term string

// TextTerm is for a reference, an e-mail or a random key.
func TextTerm(text string) Term { return Term("text " + fold(strings.TrimSpace(text))) }

// AmountTerm is for an amount.
func AmountTerm(cents int64) Term { return Term("amount " + strconv.FormatInt(cents, 10)) }

func documentTerm(bare string) Term { return Term("document " + strings.TrimLeft(bare, "0")) }

// The lengths of a Brazilian phone number with its area code, and of documents.
const (
	shortestPhone = 10
	cpfLength     = 11
	cnpjLength    = 14
)

// phoneTerm leaves out Brazil's 55. That is an area code too, so the length decides.
func phoneTerm(digits string) Term {
	digits = strings.TrimLeft(digits, "0")
	if national, ok := strings.CutPrefix(digits, "55"); ok && len(national) >= shortestPhone {
		digits = national
	}
	return Term("phone " + digits)
}

// appendReadings adds each term, other than an amount, that a typed text may be.
func appendReadings(terms []Term, text string) []Term {
	terms = append(terms, TextTerm(text))
	bare, _ := cnab.ParseTaxID(text)
	if isDocumentLike(bare) {
		terms = append(terms, documentTerm(bare))
	}
	if digits := strings.TrimPrefix(bare, "+"); isDigits(digits) && len(digits) >= shortestPhone {
		terms = append(terms, phoneTerm(digits))
	}
	return terms
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// isDocumentLike allows for lost zeros, and for the letters that a CNPJ may have.
func isDocumentLike(bare string) bool {
	return isDigits(bare) || len(bare) == cnpjLength && isDigits(bare[cnpjLength-2:])
}

// documentCodes are the refusals that can be about a CPF or CNPJ.
var documentCodes = []cnab.Code{cnab.CodePayeeDocument, cnab.CodeKey}

// describe returns a payment's folded name, and adds its terms to a list. It has
// neither once retention has removed its details.
func describe(e *payment.Entry, terms []Term) (foldedName, []Term) {
	details, err := e.Details()
	if err != nil {
		return "", terms
	}
	p := &details.Payment
	terms = append(terms, AmountTerm(p.AmountCents))
	if p.Reference != "" {
		terms = append(terms, TextTerm(p.Reference))
	}
	terms = appendKey(appendDocument(terms, p.Payee.TaxID), p.Payee.PixKey)
	if target := brcode.Target(p.QRCode); !brcode.IsDynamic(target) {
		terms = appendKey(terms, target)
	}
	if p.Tax != nil && p.Tax.TaxpayerID != "" {
		terms = append(terms, documentTerm(p.Tax.TaxpayerID))
	}
	// Of a CPF or CNPJ that a CNAB file has wrong, only the refusal keeps what was written.
	if found := e.Reason.Found(); slices.Contains(documentCodes, cnab.Code(e.Code)) && found != "" {
		terms = appendDocument(terms, found)
	}
	return foldName(p.Payee.Name, e.Batch.Format), terms
}

func appendKey(terms []Term, written string) []Term {
	key, kind, valid := cnab.ParsePixKey(written)
	switch {
	case written == "":
		return terms
	case !valid:
		return appendDocument(appendReadings(terms, written), written)
	case kind == cnab.KeyDocument:
		return append(terms, documentTerm(key))
	case kind == cnab.KeyPhone:
		return append(terms, phoneTerm(key[len("+"):]))
	}
	return append(terms, TextTerm(key))
}

// appendDocument adds a document and, if it is mistyped, each one that may have been meant.
func appendDocument(terms []Term, written string) []Term {
	bare, valid := cnab.ParseTaxID(written)
	if valid {
		return append(terms, documentTerm(bare))
	}
	if !isDocumentLike(bare) {
		return terms
	}
	for _, mistyped := range unpadded(bare) {
		terms = append(terms, documentTerm(mistyped))
		for _, meant := range corrections(mistyped) {
			terms = append(terms, documentTerm(meant))
		}
	}
	return terms
}
