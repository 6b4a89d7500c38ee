package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// ForOrigin is [Acceptor.For], with only the payers and the accounts that the submitter is limited to.
func (a *Acceptor) ForOrigin(ctx context.Context, origin Origin) (*Acceptor, error) {
	own, err := a.For(ctx, origin.Customer)
	if err != nil || len(origin.Limits.Payers) == 0 {
		return own, err
	}
	policy, payers := &own.Policy, slices.Clone(origin.Limits.Payers)
	if allowed := policy.allowedPayers(); allowed != nil {
		payers = slices.DeleteFunc(payers, func(payer string) bool { return !slices.Contains(allowed, payer) })
	}
	if len(payers) == 0 { // An empty list would take any payer.
		return nil, payment.StateError("none of the payers that your rights cover is paid for here")
	}
	policy.Payers, policy.OnePayerPerFile = payers, true
	policy.Accounts = policy.Accounts.Where(func(s *account.Saved) bool { return slices.Contains(payers, s.Payer) })
	return own, nil
}

// mayBeSalary errs towards yes. Most payrolls are plain PIX with no mark, so any transfer
// counts unless it is known to go to a company.
func mayBeSalary(d *splitter.Details) bool {
	switch p := &d.Payment; {
	case d.Payroll, p.Payee.AccountType == "salary":
		return true
	case p.Method == splitter.Boleto, p.Method == splitter.Bill, p.Method == splitter.TaxSlip:
		return false
	default:
		const cnpjLength = 14
		document, valid := cnab.ParseTaxID(cmp.Or(p.Payee.TaxID, p.Payee.PixKey))
		return !valid || len(document) != cnpjLength
	}
}
