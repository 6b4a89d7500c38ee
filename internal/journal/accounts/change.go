package accounts

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// CheckChange refuses to save an account that would give two files one number, or
// take money from elsewhere than its batches were accepted for. all is every account as it is now.
func CheckChange(ctx context.Context, q sqldb.Querier, all account.Accounts, name account.Name, a *account.BankAccount) (refusal, err error) {
	for _, other := range all {
		if other.Name == name || !other.Fits(a.Debit()) {
			continue
		}
		// Under another payer, the same money would have another daily limit, or another approval policy or none.
		if other.Payer != a.Payer {
			return payment.StateErrorf("account %s is the same account under another payer, and an account has one payer", other.Name), nil
		}
		if other.SharesAgreement(a) {
			return payment.StateErrorf("account %s is the same account under the same agreement, and the two would give their files the same numbers", other.Name), nil
		}
	}
	former := all.Named(name)
	if former == nil {
		return nil, nil
	}
	if refusal, err := checkNSA(ctx, q, name, a.Agreement, a.NextNSA); refusal != nil || err != nil {
		return refusal, err
	}
	if a.PayrollAgreement != "" {
		if refusal, err := checkNSA(ctx, q, name, a.PayrollAgreement, a.NextPayrollNSA); refusal != nil || err != nil {
			return refusal, err
		}
	}
	if former.Payer == a.Payer && former.Fits(a.Debit()) {
		return nil, nil
	}
	used, err := sqldb.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM batches WHERE account = ?)`, string(name))
	if used {
		return payment.StateError("the account has batches, so its payer, bank, branch and number cannot change: save the other account under a new name"), err
	}
	return nil, err
}

// selectLastNSA leaves out the files that the bank surely did not take, since some banks allow no gap: those that
// were voided or never arrived, and those of which it has turned every payment away. Silence counts as taken.
const selectLastNSA = `SELECT COALESCE(MAX(nsa), 0) FROM bank_files f WHERE account = ? AND agreement = ? AND nsa >= ?
	AND state NOT IN ('voided', 'not-received') AND (EXISTS (SELECT 1 FROM archived_orders WHERE file = f.id) OR EXISTS (
		SELECT 1 FROM bank_orders o JOIN payments p ON p.id = o.payment
		WHERE o.file = f.id AND p.bank_file = f.id AND (p.bank_codes = '' OR p.state NOT IN ('held', 'refused'))))`

// checkNSA refuses to number an agreement's next file as one that the bank has, or is about to get.
func checkNSA(ctx context.Context, q sqldb.Querier, name account.Name, agreement string, next int) (refusal, err error) {
	last, err := sqldb.Value[int](ctx, q, selectLastNSA, string(name), agreement, next)
	if last >= next {
		return payment.StateErrorf("the agreement already has a file with the NSA %d, so the next must be above that", last), err
	}
	return nil, err
}
