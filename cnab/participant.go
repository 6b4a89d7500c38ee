package cnab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/remessa/remessa/bacen"
	"github.com/remessa/remessa/message"
)

// ExpectedBank holds the bank of a TED or a PIX against the Banco Central's list. It says what
// was expected in its place, or returns the empty message if it is right. Either the code or the ISPB may be empty.
func ExpectedBank(code, ispb string) message.Message {
	switch {
	case ispb == "" && bacen.ISPB(code) == "":
		return message.New("a bank in the Banco Central's list of %s, or a newer one with its ISPB", message.Date(bacen.ListDate))
	case ispb == "":
	case !bacen.MayExist(ispb):
		return message.New("an institution that exists: none has the ISPB %s", ispb)
	case code != "" && !bacen.Agree(code, ispb):
		return message.New("the code of the bank whose ISPB is %s", ispb)
	}
	return message.Message{}
}

// retailBanks number their accounts within the 13 digits that a TED has for a checking or savings
// account. Other institutions may use all the 20 of a payment account, whatever they call it.
var retailBanks = []string{"001", "033", "041", "077", "104", "237", "341", "748", "756"}

// ExpectedAccount says what was expected in place of an account that is too long for its bank, as
// one is that has its branch in it. It returns "" for any other. The account has no leading zeros.
func ExpectedAccount(code, ispb, account string, accountType AccountType) message.Message {
	limit := 20
	if accountType != PaymentAccount && slices.Contains(retailBanks, cmp.Or(code, bacen.Code(ispb))) {
		limit = 13
	}
	if len(account)-strings.Count(account, "-") <= limit {
		return message.Message{}
	}
	return message.New("an account of up to %d digits, counting its check digit", limit)
}

// requireParticipant checks a TED's or a PIX's bank and account, once they have been read.
func (d *decoder) requireParticipant() {
	payee := &d.order.Payee
	if payee.Bank == "" && payee.ISPB == "" {
		return // It has been refused for that.
	}
	if expected := ExpectedBank(payee.Bank, payee.ISPB); !expected.IsZero() {
		d.refuse(d.head, d.a.bank, CodeBank, expected)
	}
	if expected := ExpectedAccount(payee.Bank, payee.ISPB, payee.Account, payee.AccountType); !expected.IsZero() {
		d.refuse(d.head, d.a.account, CodeAccount, expected)
	}
}
