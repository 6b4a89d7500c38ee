package sheet

import (
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/splitter"
)

// decimalTail may be a check digit, or the decimals that a program gave to a number.
var decimalTail = regexp.MustCompile(`\d[., ]\d\d?$`)

// numberDamage is [cell.damage] for a bank, a branch or an account.
func (r *record) numberDamage(f field) string {
	if message := r.cells[f].damage(); message != "" || !decimalTail.MatchString(r.text(f)) {
		return message
	}
	return expected(r.text(f), "digits, with a hyphen before any check digit")
}

func (d *draft) accountNumber(f field, refusal cnab.Code) string {
	if message := d.numberDamage(f); message != "" {
		d.refuse(f, refusal, message)
	}
	return strings.TrimRight(strings.TrimPrefix(d.text(f), "'"), "- ")
}

func (d *draft) readAccount() {
	payee := &d.Payment.Payee
	d.readBank()
	payee.Branch = d.joinDigit(branchField, branchDigitField, cnab.CodeBranch)
	payee.Account = d.joinDigit(accountField, accountDigitField, cnab.CodeAccount)
	if withoutDigit.MatchString(folded(d.at(accountField).heading)) && !strings.Contains(payee.Account, "-") {
		d.refuse(accountField, cnab.CodeAccount, "the account has no check digit: put it in a column Dígito da conta")
	}

	written := d.text(accountTypeField)
	var known bool
	if payee.AccountType, known = accountTypesByName[folded(written)]; !known && written != "" {
		payee.AccountType = splitter.AccountType(written)
		d.refuse(accountTypeField, cnab.CodeAccountType, expected(written, "Corrente, Poupança, Salário or Pagamento"))
	}
}

// joinDigit joins a number and its check digit. Two digits that differ give a number that is refused.
func (d *draft) joinDigit(numberField, digitField field, refusal cnab.Code) string {
	number, digit := d.accountNumber(numberField, refusal), d.accountNumber(digitField, refusal)
	if d.endsInDigit(numberField, number) && (digit == "" || strings.HasSuffix(number, digit)) {
		number = number[:len(number)-1] + "-" + number[len(number)-1:]
	}
	if _, own, _ := strings.Cut(number, "-"); digit == "" || strings.EqualFold(own, digit) {
		return number
	}
	return number + "-" + digit
}

// endsInDigit reports whether a number with no hyphen ends in its check digit, as its heading says.
// Many branches have none, so only a fifth digit is one.
func (d *draft) endsInDigit(f field, number string) bool {
	bare := strings.ReplaceAll(number, ".", "")
	return isDigits(bare) && withDigit.MatchString(folded(d.at(f).heading)) && (f == accountField || len(bare) == len("12345"))
}

// readOperation puts Caixa's operação before the account, where [normalize.Payment] reads it. In
// any other row the column means something else, such as "Estorno", which must not be passed over.
func (d *draft) readOperation() {
	operation, payee := strings.TrimPrefix(d.text(operationField), "'"), &d.Payment.Payee
	switch {
	case strings.Trim(operation, "0") == "" || methodsByName[folded(operation)] == d.Payment.Method:
	case isDigits(operation) && payee.Account == "": // The row is paid by its key or its barcode.
	case isDigits(operation) && len(operation) <= len("1288") && normalize.IsAtCaixa(payee):
		payee.Account = zeroPadded(operation, len("0013")) + "/" + payee.Account
	default:
		d.refuse(operationField, cnab.CodeAccountType, expected(operation, "the operação of an account at Caixa, such as 013, or an empty cell"))
	}
}
