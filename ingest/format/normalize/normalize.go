// Package normalize takes a payment as a person or a program has written it, in JSON or in a
// spreadsheet, and gives it the form that the CNAB reader produces.
package normalize

import (
	"hash"
	"regexp"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// CodeDebitAccount is for a fault in the payer's own account.
const CodeDebitAccount cnab.Code = "AG"

// A Fault is a reason to refuse a payment.
type Fault struct {
	// Pointer names the field, as a JSON pointer into a [splitter.Payment].
	Pointer string
	Code    cnab.Code
	Why     message.Message
}

// Payment normalizes p in place, and returns its faults. A digest, if there is one, is
// given the payment in a form that does not depend on how it was written.
func Payment(p *splitter.Payment, digest hash.Hash) (faults []Fault) {
	n := normalizer{payment: p, refuse: func(pointer string, code cnab.Code, why message.Message) {
		faults = append(faults, Fault{pointer, code, why})
	}}
	written := *p
	if written.Tax != nil {
		written.Tax = new(*written.Tax)
	}
	n.normalize()
	if digest != nil {
		_ = json.MarshalWrite(digest, p) // A Payment always encodes, and a hash never fails.
	}
	// Whatever follows is not hashed, so it may change without changing any id.
	if withOperation := p.Payee.Account != "" && hasOperation(&written.Payee); len(faults) > 0 || withOperation {
		*p, faults = respelled(written), nil
		if withOperation {
			n.joinOperation()
		}
		n.normalize()
	}
	if len(faults) == 0 && p.Payee.Account != "" {
		n.refuseDoubtfulAccount(&written.Payee)
	}
	if len(faults) == 0 {
		n.refuseContradictions()
	}
	n.derive()
	return faults
}

// DebitBank normalizes the code of the payer's bank.
func DebitBank(written string) (string, *Fault) {
	return debitNumber(written, bankPattern, 3, message.New("a bank's 3-digit code"))
}

// DebitBranch normalizes the payer's branch.
func DebitBranch(written string) (string, *Fault) {
	return debitNumber(written, branchPattern, 4, message.New("a branch such as 1234 or 1234-5"))
}

// DebitAccount normalizes the payer's account.
func DebitAccount(written string) (string, *Fault) {
	return debitNumber(written, accountPattern, 1, message.New("an account such as 56789-0"))
}

func debitNumber(written string, pattern *regexp.Regexp, width int, expected message.Message) (number string, fault *Fault) {
	n := normalizer{refuse: func(_ string, code cnab.Code, why message.Message) { fault = &Fault{"", code, why} }}
	number = n.number("", CodeDebitAccount, withoutLoneHyphen(written), pattern, width, expected)
	return number, fault
}
