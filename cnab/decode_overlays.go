package cnab

import (
	"slices"
	"strings"
	"unicode"

	"github.com/remessa/remessa/message"
)

// readBlock reports whether the columns hold a whole, valid block. Anything
// less is free text, and nothing is taken from it.
func (d *decoder) readBlock(rec *record, block *payeeBlock) bool {
	if rec == nil || !isDigits(rec.raw(block.ispb)) || d.accountTypes[rec.raw(block.accountType)] == "" {
		return false
	}
	payee := &d.order.Payee
	id, ok := payeeIDIn(rec.raw(block.taxID), "")
	if rec.unused(block.taxID) && payee.TaxID != "" {
		id = payee.TaxID // Segment B has it.
	} else if !ok {
		return false
	}
	// The block has no document type, so a padded CPF may have read as a CNPJ.
	if payee.TaxID == "" {
		payee.TaxID = id
	} else if !sameOwner(id, payee.TaxID) && withoutZeros(id, 0) != withoutZeros(payee.TaxID, 0) {
		d.refuse(rec, block.taxID, CodePayeeDocument, message.New("the payee's document, %s", payee.TaxID))
	}
	d.readISPBAt(rec, block.ispb)
	d.readAccountTypeAt(rec, block.accountType)
	return true
}

// readISPB reads the columns that are kept for an ISPB.
func (d *decoder) readISPB(inB Field) {
	b := d.bRecord
	spare := d.overlays.ispbInB
	switch {
	case b != nil && isDigits(b.raw(spare)) && !b.unused(spare):
		d.readISPBAt(b, spare) // Itaú prefers it to A's.
	case d.payeeInA:
		d.readISPBAt(d.head, d.a.ispb)
	case b != nil && inB.exists() && !continuesText(b, inB):
		d.readISPBAt(b, inB)
	}
}

func (d *decoder) readISPBAt(rec *record, f Field) {
	ispb, payee := rec.raw(f), &d.order.Payee
	switch {
	case isUnused(ispb):
	case !isDigits(ispb):
		d.refuse(rec, f, CodeBank, message.New("8 digits"))
	case payee.ISPB != "" && payee.ISPB != ispb:
		d.refuse(rec, f, CodeBank, message.New("the ISPB that the payment has elsewhere, %s", payee.ISPB))
	default:
		payee.ISPB = ispb
	}
}

// readAccountType reads what states the type of any payment to an account.
func (d *decoder) readAccountType() {
	a, l := d.head, &d.a
	if d.order.Lot.product == productSavings {
		d.order.Payee.AccountType = Savings // whatever default the record has
		return
	}
	if d.payeeInA || d.accountTypeInA && d.hasNoTextBeforeType() {
		d.readAccountTypeAt(a, l.accountType)
	}
	if a.raw(l.savings) == d.savingsMark && !endsWord(a, l.savings) && !d.endsReference(l.savings) {
		d.setAccountType(a, l.savings, Savings)
	}
	if f := d.overlays.savings; isLeftAligned(a, f) && isMarkAlone(a.text(f), d.overlays.savingsMark, f.width()) {
		d.setAccountType(a, f, Savings)
	}
}

// isMarkAlone allows zeros after the mark only as padding, to the field's end.
func isMarkAlone(written, mark string, width int) bool {
	rest, ok := strings.CutPrefix(written, mark)
	return ok && (rest == "" || len(written) == width && isUnused(rest))
}

// hasNoTextBeforeType allows the payee's own document, and an ISPB.
func (d *decoder) hasNoTextBeforeType() bool {
	a, l := d.head, &d.a
	id, _ := payeeIDIn(a.raw(l.taxID), "")
	return (a.unused(l.taxID) || id == d.order.Payee.TaxID) && (a.unused(l.ispb) || isDigits(a.raw(l.ispb)))
}

// readPixAccountType reads the places that only a PIX by bank details has.
func (d *decoder) readPixAccountType() {
	if b := d.bRecord; b != nil && isLeftAligned(b, d.bPix.key) {
		d.readAccountTypeAt(b, d.bPix.key)
	}
	if !d.overlays.pixTypeInA.exists() {
		return
	}
	a, f := d.head, d.afterAccents(d.overlays.pixTypeInA)
	switch accountType := d.accountTypes[a.text(f)]; {
	case isSetApart(a, f) || isUnused(a.columns[d.a.information.From-1:f.From-1]):
		d.readAccountTypeAt(a, f)
	case d.order.Payee.AccountType == "" && accountType != "" && accountType != Checking:
		// The 03 may end "PARCELA 03", or follow a text that was cut to fit. Either guess could pay another account.
		d.refuse(a, f, CodeAccountType, message.New("two blanks before the account type, or the type in segment B too: it may be the end of the text"))
	}
}

// afterAccents places a field that ends A's free text. Where a line was padded
// by bytes, each accent in that text has brought the field one column forward.
func (d *decoder) afterAccents(f Field) Field {
	if !d.head.accents {
		return f
	}
	// Aligning has made up for the accents as far as this column.
	written := d.head.columns[d.a.accountType.To:f.To]
	extraBytes := len(fromColumns(written)) - len(written)
	if extraBytes < len(written) && trimBlanks(written[len(written)-extraBytes:]) == "" {
		f.move(f.From-extraBytes, f.To-extraBytes)
	}
	return f
}

func (d *decoder) readAccountTypeAt(rec *record, f Field) {
	if accountType := d.accountTypes[rec.text(f)]; accountType != "" {
		d.setAccountType(rec, f, accountType)
	}
}

// setAccountType refuses a second, different type: a checking account and a
// savings account may have the same number.
func (d *decoder) setAccountType(rec *record, f Field, accountType AccountType) {
	payee := &d.order.Payee
	if payee.AccountType != "" && payee.AccountType != accountType {
		d.refuse(rec, f, CodeAccountType, message.New("the account type that the payment has elsewhere, %s", message.Term(payee.AccountType)))
		return
	}
	payee.AccountType = accountType
}

// isLeftAligned reports whether a field has text from its first column on.
func isLeftAligned(rec *record, f Field) bool { return f.exists() && rec.columns[f.From-1] != ' ' }

// endsWord reports whether a field's letters are the end of a longer word, as PP is of EPP.
func endsWord(rec *record, f Field) bool {
	return f.exists() && !isDigits(rec.raw(f)) && unicode.IsLetter(rune(rec.columns[f.From-2]))
}

// isSetApart reports whether more than the blank between two words comes before a field.
func isSetApart(rec *record, f Field) bool { return strings.HasSuffix(rec.columns[:f.From-1], "  ") }

// endsReference reports whether Caixa's account type, at A 93, is only the last character of a seu
// número that is as wide as other banks have it. Caixa's own has 6 columns, and then a filler.
func (d *decoder) endsReference(f Field) bool {
	a, own := d.head, d.a.reference
	if f.To != febrabanLayout.a.reference.To || isSetApart(a, f) {
		return false
	}
	return a.unused(own) || !isUnused(a.columns[own.To:f.From-1])
}

// continuesText reports whether free text has run over the number that comes before a field, and so into it.
func continuesText(rec *record, f Field) bool {
	before := rec.columns[f.From-7 : f.From-1]
	return slices.ContainsFunc([]byte(before), func(c byte) bool { return unicode.IsLetter(rune(c)) })
}
