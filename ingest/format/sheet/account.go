package sheet

import (
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// decimalTail may be a check digit, or the decimals that a program gave to a number.
var decimalTail = regexp.MustCompile(`\d[., ]\d\d?$`)

// numberDamage is [cell.damage] for a bank, a branch or an account.
func (r *record) numberDamage(f field) message.Message {
	if why := r.cells[f].damage(); !why.IsZero() || !decimalTail.MatchString(r.text(f)) {
		return why
	}
	return expected(r.text(f), message.New("digits, with a hyphen before any check digit"))
}

func (d *draft) accountNumber(f field, refusal cnab.Code) string {
	if why := d.numberDamage(f); !why.IsZero() {
		d.refuse(f, refusal, why)
	}
	return strings.TrimRight(strings.TrimPrefix(d.text(f), "'"), "- ")
}

func (d *draft) readAccount() {
	payee := &d.Payment.Payee
	d.readBank()
	payee.Branch = d.joinDigit(branchField, branchDigitField, cnab.CodeBranch)
	payee.Account = d.joinDigit(accountField, accountDigitField, cnab.CodeAccount)

	written := d.text(accountTypeField)
	var known bool
	if payee.AccountType, known = accountTypesByName[folded(written)]; !known && written != "" {
		payee.AccountType = splitter.AccountType(written)
		d.refuse(accountTypeField, cnab.CodeAccountType, expected(written, message.New("Corrente, Poupança, Salário or Pagamento")))
	}
}

// joinDigit joins a number and its check digit. Two digits that differ give a number that is refused.
func (d *draft) joinDigit(numberField, digitField field, refusal cnab.Code) string {
	number, digit := d.accountNumber(numberField, refusal), d.accountNumber(digitField, refusal)
	if _, own, _ := strings.Cut(number, "-"); digit == "" || strings.EqualFold(own, digit) {
		return number
	}
	return number + "-" + digit
}

// operation returns the row's Operação, unless it says nothing: zeros, a way to pay such as "PIX",
// or Caixa's number in a row that has no account.
func (r *record) operation() string {
	operation := strings.TrimPrefix(r.text(operationField), "'")
	if strings.Trim(operation, "0") == "" || isDigits(operation) && !r.has(accountField) {
		return ""
	}
	if _, isMethod := methodsByName[folded(operation)]; isMethod {
		return ""
	}
	return operation
}

// checkAccount refuses a row whose headings show that a part of its account was not understood.
func (d *draft) checkAccount() {
	operation, account := d.operation(), d.Payment.Payee.Account
	if operation != "" && (!isDigits(operation) || account != "" && !d.isAtCaixa()) {
		// The column means something else here, such as "Estorno" or Banco do Brasil's variação.
		d.refuse(operationField, cnab.CodeAccountType, expected(operation, message.New("the operação of an account at Caixa, such as 013, or an empty cell")))
	}
	if account != "" && !strings.Contains(account, "-") && withoutDigit.MatchString(d.columns.name(accountField)) {
		d.refuse(accountField, cnab.CodeAccount, message.New("the account has no check digit: put it in a column Dígito da conta"))
	}
}
