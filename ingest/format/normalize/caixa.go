package normalize

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/remessa/remessa/bacen"
	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// operations are the kinds of account at Caixa. Under those of three digits, one number may be
// both a checking and a savings account. Under those of four, which are newer, a number is unique.
var operations = map[string]splitter.AccountType{
	"001": "checking", "002": "checking", "003": "checking", "006": "checking", "023": "checking", "1292": "checking", "3701": "checking",
	"013": "savings", "022": "savings", "1288": "savings",
	"037": "salary", "3700": "salary",
}

// numberDigits is the width of the number that follows an operação of three digits.
const numberDigits = 8

var (
	operationFirst = regexp.MustCompile(`^(\d{1,4})[ ./-]+(\d[\d. ]+\d)( ?- ?\w)?$`)
	// inThousands is a number whose first group is no operação, such as 13.456-7.
	inThousands = regexp.MustCompile(`^(\d{1,3}(\.\d{3})+|[1-9]\d{0,2}( \d{3})+)( ?- ?\w)?$`)
)

// IsAtCaixa reports whether a payee's bank is Caixa, by its code or else by its ISPB.
func IsAtCaixa(payee *splitter.Payee) bool {
	return cmp.Or(strings.TrimLeft(payee.Bank, "0"), bacen.Code(payee.ISPB)) == "104"
}

// hasOperation reports whether an account is written with Caixa's operação set apart, as in 013 56564-6.
func hasOperation(payee *splitter.Payee) bool {
	account := withoutLoneHyphen(plainText(payee.Account))
	m := operationFirst.FindStringSubmatch(account)
	return m != nil && IsAtCaixa(payee) && strings.Trim(m[1], "0") != "" && !inThousands.MatchString(account)
}

// joinOperation writes an account for which [hasOperation] is true as Caixa's own files have it,
// 01300056564-6, and gives it the operação's type.
func (n normalizer) joinOperation() {
	payee := &n.payment.Payee
	m := operationFirst.FindStringSubmatch(plainText(payee.Account))
	operation := fmt.Sprintf("%03s", strings.TrimLeft(m[1], "0"))
	number, digit := strings.TrimLeft(dotsAndSpaces.Replace(m[2]), "0"), m[3]
	inOnePiece := !strings.ContainsAny(m[2], ". ") || inThousands.MatchString(m[2])
	// A spreadsheet may have the operação both in a column and in the number.
	if rest, again := strings.CutPrefix(fmt.Sprintf("%011s", number), operation); again && len(rest) == numberDigits && len(number) > numberDigits {
		number, inOnePiece = rest, true
	}
	accountType, known := operations[operation]
	switch {
	case !known || !inOnePiece || len(operation) == 3 && len(number) > numberDigits:
		n.expect("/payee/account", cnab.CodeAccount, payee.Account, message.New("an operação of Caixa's and then its account, such as 013 56789-0"))
	case payee.AccountType != "" && payee.AccountType != accountType:
		n.expect("/payee/accountType", cnab.CodeAccountType, string(payee.AccountType),
			message.New("the type of account that the operação %s stands for", operation))
	case len(operation) == 3:
		payee.Account, payee.AccountType = fmt.Sprintf("%s%0*s%s", operation, numberDigits, number, digit), accountType
	default:
		payee.Account, payee.AccountType = number+digit, accountType
	}
}
