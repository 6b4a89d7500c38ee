package sheet

import (
	"fmt"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// readPayer returns the account that a row is paid from, if it names one.
func (r *Reader) readPayer(row *record) splitter.Payer {
	if written := row.text(payerField); written != "" {
		switch taxID, ok := parseDocument(written); {
		case taxID == r.payer:
		case !ok:
			r.reject(row.at(payerField), cnab.CodePayer, expected(written, message.New("a CPF or CNPJ with valid check digits")))
		case r.payer != "":
			r.reject(row.at(payerField), cnab.CodePayer, message.New("this row's payer is not that of the rows above: send a spreadsheet for each payer"))
		case len(r.options.Payers) > 0 && !slices.Contains(r.options.Payers, taxID):
			r.reject(row.at(payerField), cnab.CodePayer, message.New("found %q, expected one of the payers that this service pays for", written))
			fallthrough
		default:
			r.payer = taxID
		}
	}
	if !row.has(payerBankField) && !row.has(payerBranchField) && !row.has(payerAccountField) {
		return splitter.Payer{}
	}
	number := func(f field, normalized func(string) (string, *normalize.Fault)) string {
		number, fault := normalized(row.text(f))
		if why := row.numberDamage(f); !why.IsZero() {
			r.reject(row.at(f), normalize.CodeDebitAccount, why)
		} else if fault != nil {
			r.reject(row.at(f), fault.Code, fault.Why)
		}
		return number
	}
	return splitter.Payer{
		Bank:    number(payerBankField, normalize.DebitBank),
		Branch:  number(payerBranchField, normalize.DebitBranch),
		Account: number(payerAccountField, normalize.DebitAccount),
	}
}

func (r *Reader) finishPayer() {
	if r.payer == "" {
		var known bool
		if r.payer, known = r.options.DefaultPayer(); !known {
			r.summary.Missing.Payer = true
			r.reject(place{}, cnab.CodePayer, message.New("there are several payers: put the CPF or CNPJ of one in a column Pagador, or give it with the upload"))
		}
	}
	if r.options.Digest != nil {
		_, _ = fmt.Fprintf(r.options.Digest, "payer:%s", r.payer) // Ids come from this text, so it must never change.
	}
}
