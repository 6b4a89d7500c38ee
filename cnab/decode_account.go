package cnab

import (
	"slices"
	"strings"
)

// noDigit is what some writers put where a branch or an account has no check digit.
const noDigit = "-"

// readAccount needs the ISPB and the account type to have been read.
func (d *decoder) readAccount() {
	a, l, payee := d.head, &d.a, &d.order.Payee
	switch bank := a.raw(l.bank); {
	case isUnused(bank) && payee.ISPB != "":
	case isUnused(bank) || !isDigits(bank):
		d.refuse(a, l.bank, CodeBank, "a bank's 3-digit code")
	default:
		payee.Bank = bank
	}
	itauLayout := d.ownBanks != nil
	if itauLayout && payee.AccountType == PaymentAccount && isDigits(a.raw(itauPaymentAccount)) {
		d.readItauPaymentAccount()
		return
	}

	branchDigit := checkDigit(a, l.branchDigit)
	// Payment institutions have no branches, and some write zeros.
	if !isRightAligned(a, l.branch) || a.unused(l.branch) && payee.ISPB == "" || !isCheckDigit(branchDigit) {
		d.refuse(a, text(l.branch.Name, l.branch.From, l.account.From-1), CodeBranch,
			"a branch number that ends at column 28, and its digit")
	}
	payee.Branch = withDigit(branchNumber(a.text(l.branch)), branchDigit)

	accountDigit := checkDigit(a, l.accountDigit)
	if accountDigit == "" || d.twoAccountDigits && payee.Bank != d.order.Lot.Payer.Bank {
		accountDigit += checkDigit(a, l.secondDigit)
	}
	if !isRightAligned(a, l.account) || a.unused(l.account) || !isCheckDigit(accountDigit) {
		d.refuse(a, text(l.account.Name, l.account.From, l.accountDigit.To), CodeAccount,
			"an account number that ends at column 41, and its digit")
	}
	payee.Account = withDigit(withoutZeros(a.text(l.account), 1), accountDigit)

	if itauLayout {
		d.requireItauFillers(accountDigit)
	}
}

// requireItauFillers catches an account laid out as another bank's is, or as
// one run of digits. Either would read as somebody else's.
func (d *decoder) requireItauFillers(accountDigit string) {
	a, l, payee := d.head, &d.a, &d.order.Payee
	if checkDigit(a, itauAfterBranch) != "" {
		d.refuse(a, itauAfterBranch, CodeBranch, "a blank: Itaú's layout has no branch digit")
	}
	own := slices.Contains(d.ownBanks, payee.Bank) && payee.AccountType != PaymentAccount
	// Only another bank's digit of two characters starts at column 42.
	if accountDigit != "" && isWord(a.raw(l.accountDigit)[:1], "") && (own || len(accountDigit) == 1) {
		d.refuse(a, l.accountDigit, CodeAccount, "a blank, then the digit at column 43")
	}
	if own && !a.unused(itauOwnBranchPad) {
		d.refuse(a, l.branch, CodeBranch, "an Itaú branch, of up to 4 digits")
	}
	if own && !a.unused(itauOwnPad) {
		d.refuse(a, l.account, CodeAccount, "an Itaú account, of up to 6 digits")
	}
}

func (d *decoder) readItauPaymentAccount() {
	a, payee := d.head, &d.order.Payee
	if a.unused(itauPaymentAccount) {
		d.refuse(a, itauPaymentAccount, CodeAccount, "an account number")
	}
	if !a.unused(itauPaymentBranch) && !isRightAligned(a, itauPaymentBranch) {
		d.refuse(a, itauPaymentBranch, CodeBranch, "a branch number that ends at column 154, or blanks")
	}
	payee.Branch = branchNumber(a.text(itauPaymentBranch))
	payee.Account = withoutZeros(a.raw(itauPaymentAccount), 1)
}

func branchNumber(written string) string { return zeroPadded(withoutZeros(written, 4), 4) }

// isRightAligned reports whether a field is a number that ends in its last
// column. One that ends earlier may have its check digit in it, or be shifted.
func isRightAligned(rec *record, f Field) bool {
	return isDigits(rec.text(f)) && rec.columns[f.To-1] != ' '
}

func checkDigit(rec *record, f Field) string {
	return strings.ToUpper(strings.Trim(rec.text(f), noDigit))
}

// isCheckDigit allows a letter, as in Banco do Brasil's X and Bradesco's P.
func isCheckDigit(s string) bool { return s == "" || isWord(s, "") }
