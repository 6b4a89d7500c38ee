package jsonbatch

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

const codeDebitAccount cnab.Code = "AG"

// readPayer reads a tax id, or an object that may have the debit account too.
func (r *Reader) readPayer() {
	if r.PeekKind() != '{' {
		r.readTaxID()
		return
	}
	given, ok := r.object(func(key string) bool {
		switch key {
		case "taxId":
			r.readTaxID()
		case "bank":
			r.debit.Bank = r.readNumber(bankPattern, 3, "a bank's 3-digit code")
		case "branch":
			r.debit.Branch = r.readNumber(branchPattern, 4, "a branch such as 1234 or 1234-5")
		case "account":
			r.debit.Account = r.readNumber(accountPattern, 1, "an account such as 56789-0")
		default:
			return false
		}
		return true
	})
	if ok && slices.ContainsFunc(given, func(key string) bool { return key != "taxId" }) {
		r.require(given, "", "bank", "branch", "account")
	}
}

func (r *Reader) readTaxID() {
	var written string
	r.text(&written)
	if r.sawNull {
		return
	}
	var ok bool
	r.namesPayer = true
	r.payer, ok = cnab.ParseTaxID(written)
	switch {
	case !ok:
		r.fault("", cnab.CodePayer, fmt.Sprintf("found %q, expected a CPF or CNPJ with valid check digits", written))
	case len(r.options.Payers) > 0 && !slices.Contains(r.options.Payers, r.payer):
		r.fault("", cnab.CodePayer, fmt.Sprintf("found %q, expected one of the payers that this service pays for", written))
	}
}

// readNumber reads a part of the debit account. A fault rejects the batch, since every payment would share it.
func (r *Reader) readNumber(pattern *regexp.Regexp, width int, expected string) string {
	var written string
	faults := len(r.rejections)
	r.text(&written)
	if r.sawNull || faults != len(r.rejections) {
		return ""
	}
	n := normalizer{refuse: r.fault}
	return n.number("", codeDebitAccount, withoutLoneHyphen(written), pattern, width, expected)
}

// finishPayer runs at the end of the batch, since the payer may come after the payments.
func (r *Reader) finishPayer() {
	switch {
	case r.namesPayer || len(r.options.Payers) == 0:
	case len(r.options.Payers) == 1:
		r.payer = r.options.Payers[0]
	default:
		r.fault("/payer", cnab.CodePayer, "the key is missing, or has no taxId, and this service pays for several payers")
	}
	// Another account is other content. Ids come from this text, so it must never change.
	if r.options.Digest != nil && r.debit != (splitter.DebitAccount{}) {
		_, _ = fmt.Fprintf(r.options.Digest, "debit %s %s %s", r.debit.Bank, r.debit.Branch, r.debit.Account)
	}
}
