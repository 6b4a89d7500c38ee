package accounts

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// CheckChange refuses to save an account that would number the same files as another, or
// take money from elsewhere than its batches were accepted for. all is every account as it is now.
func CheckChange(ctx context.Context, q sqldb.Querier, all account.Accounts, name account.Name, a *account.BankAccount) (refusal, err error) {
	for _, other := range all {
		if other.Name != name && other.Fits(a.Debit()) && other.SharesAgreement(a) {
			return payment.StateErrorf("account %s is the same account under the same agreement, and the two would give their files the same numbers", other.Name), nil
		}
	}
	former := all.Named(name)
	if former == nil || former.Payer == a.Payer && former.Fits(a.Debit()) {
		return nil, nil
	}
	used, err := sqldb.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM batches WHERE account = ?)`, string(name))
	if used {
		return payment.StateError("the account has batches, so its payer, bank, branch and number cannot change: save the other account under a new name"), err
	}
	return nil, err
}
