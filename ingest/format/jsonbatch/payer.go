package jsonbatch

import (
	"fmt"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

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
			r.debit.Bank = r.readNumber(normalize.DebitBank)
		case "branch":
			r.debit.Branch = r.readNumber(normalize.DebitBranch)
		case "account":
			r.debit.Account = r.readNumber(normalize.DebitAccount)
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
		r.fault("", cnab.CodePayer, message.New("found %q, expected a CPF or CNPJ with valid check digits", written))
	case len(r.options.Payers) > 0 && !slices.Contains(r.options.Payers, r.payer):
		r.fault("", cnab.CodePayer, message.New("found %q, expected one of the payers that this service pays for", written))
	}
}

// readNumber reads a part of the debit account. A fault rejects the batch, since every payment would share it.
func (r *Reader) readNumber(normalized func(string) (string, *normalize.Fault)) string {
	var written string
	faults := len(r.rejections)
	r.text(&written)
	if r.sawNull || faults != len(r.rejections) {
		return ""
	}
	number, fault := normalized(written)
	if fault != nil {
		r.fault("", fault.Code, fault.Why)
	}
	return number
}

// finishPayer runs at the end of the batch, since the payer may come after the payments.
func (r *Reader) finishPayer() {
	if !r.namesPayer {
		var known bool
		if r.payer, known = r.options.DefaultPayer(); !known {
			r.fault("/payer", cnab.CodePayer, message.New("the key is missing, or has no taxId, and this service pays for several payers"))
		}
	}
	// Another account is other content. Ids come from this text, so it must never change.
	if r.options.Digest != nil && r.debit != (splitter.DebitAccount{}) {
		_, _ = fmt.Fprintf(r.options.Digest, "debit %s %s %s", r.debit.Bank, r.debit.Branch, r.debit.Account)
	}
}
