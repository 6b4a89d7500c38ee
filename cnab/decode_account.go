package cnab

import (
	"slices"
	"strings"

	"github.com/remessa/remessa/message"
)

// noDigit is what some writers put where a branch or an account has no check digit.
const noDigit = "-"

// checkLetters are what Banco do Brasil and Bradesco write for a check digit of ten.
var checkLetters = map[string]string{"001": "X", "237": "P"}

// readAccount needs the ISPB and the account type to have been read.
func (d *decoder) readAccount() {
	a, l, payee := d.head, &d.a, &d.order.Payee
	bank := a.raw(l.bank)
	switch {
	case isUnused(bank) && payee.ISPB != "":
	case isUnused(bank) || !isDigits(bank):
		d.refuse(a, l.bank, CodeBank, message.New("a bank's 3-digit code"))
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
			message.New("a branch number that ends at column 28, and its digit"))
	}
	payee.Branch = withDigit(branchNumber(a.text(l.branch)), branchDigit)

	accountDigit := checkDigit(a, l.accountDigit)
	if accountDigit == "" || d.twoAccountDigits && payee.Bank != d.order.Lot.Payer.Bank {
		accountDigit += checkDigit(a, l.secondDigit)
	}
	misplaced := !isRightAligned(a, l.account) || startsLate(a, l.account) || d.nameStartsEarly()
	if misplaced || a.unused(l.account) || !isCheckDigit(accountDigit) {
		d.refuse(a, text(l.account.Name, l.account.From, l.accountDigit.To), CodeAccount,
			message.New("an account number that ends at column 41, and its digit"))
	}
	payee.Account = withDigit(withoutZeros(a.text(l.account), 1), accountDigit)

	if itauLayout {
		d.requireItauFillers(accountDigit)
	} else if len(branchNumber(a.text(l.branch))) > 4 {
		// The fifth digit is the branch's check digit, or the account's first.
		d.refuse(a, l.branch, CodeBranch, message.New("a branch number of up to 4 digits, with its check digit at column 29"))
	}
}

// requireItauFillers catches an account laid out as another bank's is, or as
// one run of digits. Either would read as somebody else's.
func (d *decoder) requireItauFillers(accountDigit string) {
	a, l, payee := d.head, &d.a, &d.order.Payee
	if checkDigit(a, itauAfterBranch) != "" {
		d.refuse(a, itauAfterBranch, CodeBranch, message.New("a blank: Itaú's layout has no branch digit"))
	}
	own := slices.Contains(d.ownBanks, payee.Bank) && payee.AccountType != PaymentAccount
	// Only another bank's digit of two characters starts at column 42.
	if accountDigit != "" && isWord(a.raw(l.accountDigit)[:1], "") && (own || len(accountDigit) == 1) {
		d.refuse(a, l.accountDigit, CodeAccount, message.New("a blank, then the digit at column 43"))
	}
	if own && !a.unused(itauOwnBranchPad) {
		d.refuse(a, l.branch, CodeBranch, message.New("an Itaú branch, of up to 4 digits"))
	}
	if own && !a.unused(itauOwnPad) {
		d.refuse(a, l.account, CodeAccount, message.New("an Itaú account, of up to 6 digits"))
	}
}

func (d *decoder) readItauPaymentAccount() {
	a, payee := d.head, &d.order.Payee
	if a.unused(itauPaymentAccount) {
		d.refuse(a, itauPaymentAccount, CodeAccount, message.New("an account number"))
	}
	// A branch, then an account padded with zeros, would read as one long account.
	if !a.unused(d.a.branch) && a.unused(itauPaymentBranch) && strings.HasPrefix(a.raw(d.a.account), "000") {
		d.refuse(a, itauPaymentAccount, CodeAccount, message.New("the account number alone, with its branch at columns 150-154"))
	}
	if !a.unused(itauPaymentBranch) && !isRightAligned(a, itauPaymentBranch) {
		d.refuse(a, itauPaymentBranch, CodeBranch, message.New("a branch number that ends at column 154, or blanks"))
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

// startsLate reports whether one blank comes before a number's padding of zeros.
func startsLate(rec *record, f Field) bool { return strings.HasPrefix(rec.raw(f), " 00") }

func checkDigit(rec *record, f Field) string {
	return strings.ToUpper(strings.Trim(rec.text(f), noDigit))
}

// isCheckDigit allows a letter, as in Banco do Brasil's X and Bradesco's P.
func isCheckDigit(s string) bool { return s == "" || isWord(s, "") }

// nameStartsEarly reports whether column 43 has a letter that the payee's bank
// does not use as a check digit.
func (d *decoder) nameStartsEarly() bool {
	letter := checkDigit(d.head, febrabanLayout.a.secondDigit)
	return letter != "" && !isDigits(letter) && letter != checkLetters[d.order.Payee.Bank]
}
