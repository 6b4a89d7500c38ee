package sheet

import (
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

var (
	codeAndName = regexp.MustCompile(`^(\d{1,3}) *[-–] *\pL`)
	// decimalTail may be a check digit, or the decimals that a program gave to a number.
	decimalTail = regexp.MustCompile(`\d[., ]\d\d?$`)
)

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
	const shortestISPB, ispbLength = 6, 8
	payee := &d.Payment.Payee
	payee.Bank, payee.ISPB = d.accountNumber(bankField, cnab.CodeBank), d.accountNumber(ispbField, cnab.CodeBank)
	if m := codeAndName.FindStringSubmatch(payee.Bank); m != nil {
		payee.Bank = m[1]
	} else if len(payee.Bank) >= shortestISPB && isDigits(payee.Bank) && payee.ISPB == "" {
		payee.Bank, payee.ISPB = "", payee.Bank
	}
	if isDigits(payee.ISPB) {
		payee.ISPB = zeroPadded(payee.ISPB, ispbLength)
	}
	payee.Branch = d.withDigit(branchField, branchDigitField, cnab.CodeBranch)
	payee.Account = d.withDigit(accountField, accountDigitField, cnab.CodeAccount)

	written := d.text(accountTypeField)
	var known bool
	if payee.AccountType, known = accountTypesByName[folded(written)]; !known && written != "" {
		payee.AccountType = splitter.AccountType(written)
		d.refuse(accountTypeField, cnab.CodeAccountType, expected(written, "Corrente, Poupança, Salário or Pagamento"))
	}
}

// withDigit joins a number and its check digit. Two digits that differ give a number that is refused.
func (d *draft) withDigit(numberField, digitField field, refusal cnab.Code) string {
	number, digit := d.accountNumber(numberField, refusal), d.accountNumber(digitField, refusal)
	if _, own, _ := strings.Cut(number, "-"); digit == "" || strings.EqualFold(own, digit) {
		return number
	}
	return number + "-" + digit
}
