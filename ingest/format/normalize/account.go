package normalize

import (
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// looseDigit may be a check digit, or the decimal that a program gave to a number: 56789.0.
var looseDigit = regexp.MustCompile(`\d[. ]\d$`)

// refuseDoubtfulAccount refuses a normalized account that is well formed, but cannot be the one that was meant.
func (n normalizer) refuseDoubtfulAccount(written *splitter.Payee) {
	payee := &n.payment.Payee
	if expected := cnab.ExpectedBank(payee.Bank, payee.ISPB); !expected.IsZero() && n.payment.Method != splitter.Transfer {
		if payee.Bank == "" {
			n.expect("/payee/ispb", cnab.CodeBank, payee.ISPB, expected)
		} else {
			n.expect("/payee/bank", cnab.CodeBank, payee.Bank, expected)
		}
	}
	if branch, _, _ := strings.Cut(payee.Branch, "-"); len(branch) > len("0000") || looseDigit.MatchString(plainText(written.Branch)) {
		n.expect("/payee/branch", cnab.CodeBranch, written.Branch, message.New("a branch such as 1234 or 1234-5"))
	}
	if expected := cnab.ExpectedAccount(payee.Bank, payee.ISPB, payee.Account, cnab.AccountType(payee.AccountType)); !expected.IsZero() {
		n.expect("/payee/account", cnab.CodeAccount, written.Account, expected)
	} else if looseDigit.MatchString(plainText(written.Account)) {
		n.expect("/payee/account", cnab.CodeAccount, written.Account, message.New("an account such as 56789-0"))
	}
}
