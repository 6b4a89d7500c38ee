package bankfile

import (
	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// anySeuNumero has the shape of the daemon's own, which goes in the file in place of the payer's reference.
const anySeuNumero = "A000000000000000"

// Screen returns a function that refuses the payments which an account's bank cannot carry.
func Screen(a *account.BankAccount) func(*splitter.Details) *splitter.Refusal {
	from := Account(a)
	return func(d *splitter.Details) *splitter.Refusal {
		item := splitter.Item{Details: *d}
		// A blocked payment reaches a file only once it has been released.
		item.Blocked, item.Payment.Reference = false, anySeuNumero
		if _, err := Order(&from, &item); err != nil {
			return splitter.Refuse(splitter.Code(cnab.CodeForma), message.New("the account's bank cannot take it by file: %s", message.Of(err)))
		}
		return nil
	}
}
