package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// maxNamedAccounts bounds a report's memory. A batch that names two accounts is already ambiguous.
const maxNamedAccounts = 100

// allowedPayers adds the payers that have an account to a list of payers, unless any payer is taken.
func (p *Policy) allowedPayers() []string {
	if len(p.Payers) == 0 {
		return nil
	}
	return slices.Concat(p.Payers, p.Accounts.Payers())
}

// UsualPayers are those among which a file that names no payer finds its own. A payer that is
// allowed by its account alone is not one of them while others are listed, so their files are read as ever.
func (p *Policy) UsualPayers() []string {
	if len(p.Payers) == 0 {
		return p.Accounts.Payers()
	}
	return p.Payers
}

// chooseAccount says which account pays a file, or why none can.
func (p *Policy) chooseAccount(r *Report) (account.Name, error) {
	var named []splitter.DebitAccount
	for _, payer := range r.payers {
		if taxID := cmp.Or(payer.TaxID, r.Payer); taxID != r.Payer && len(p.Accounts.OfPayer(taxID))+len(p.Accounts.OfPayer(r.Payer)) > 0 {
			return "", message.Errorf("the file has several payers, and an account pays for one: send a file for each payer")
		}
		named = append(named, splitter.DebitAccount{Bank: payer.Bank, Branch: payer.Branch, Account: payer.Account})
	}
	given, own := account.Name(p.Given.Account), p.Accounts.OfPayer(r.Payer)
	switch {
	case len(own) > 0:
		chosen, err := own.Choose(given, append(named, r.debit))
		if err != nil {
			return "", err
		}
		return chosen.Name, nil
	case p.NeedsAccount || given != "":
		return "", message.Errorf("the payer has no bank account here: add one in the console, or see `remessa accounts save --help`")
	}
	return "", nil
}

// noteAccount remembers who a row says is paying, and from where.
func (r *Report) noteAccount(payer splitter.Payer) {
	if len(r.payers) < maxNamedAccounts && !slices.Contains(r.payers, payer) {
		r.payers = append(r.payers, payer)
	}
}

// requireAccount rejects a copy that no account can pay, unless the journal has its batch: the sender
// of a replay must learn that it was accepted, even if the payer has gained a second account since.
func (a *Acceptor) requireAccount(ctx context.Context, c *Copy, counts func(*payment.Batch) bool) error {
	if !c.Accepted || c.noAccount == nil {
		return nil
	}
	earlier, err := a.Journal.Batch(ctx, a.Customer, c.BatchID)
	switch {
	case err == nil && counts(earlier):
		c.account, c.noAccount = earlier.Account, nil
	case err == nil || errors.Is(err, payment.ErrNotFound):
		problem := format.Problem{Rejects: true}.Because(cnab.CodePayer, message.Of(c.noAccount))
		c.Accepted, c.Problems, c.Missing.Account = false, slices.Insert(c.Problems, 0, problem), len(a.Policy.Accounts.OfPayer(c.Payer)) > 0
	default:
		return fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	return nil
}

// rejectOwnBankFile rejects a remessa that this service made for the bank, and that someone has sent back
// to it by mistake. As a batch, it would order each of its payments a second time.
func (a *Acceptor) rejectOwnBankFile(ctx context.Context, c *Copy) error {
	if !c.Accepted || c.format != payment.CNAB || c.account == "" {
		return nil
	}
	own, err := a.Journal.HasBankOrder(ctx, c.account, c.firstReference)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	if own {
		why := message.New("this service made this file for the bank, so it is not a new batch: upload it in internet banking, once")
		c.Accepted, c.Problems = false, slices.Insert(c.Problems, 0, format.Problem{Rejects: true}.Because(cnab.CodeFile, why))
	}
	return nil
}
