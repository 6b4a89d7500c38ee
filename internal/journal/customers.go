package journal

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// ChangeCustomer lets change edit a customer, with no other writer in between,
// and saves the result. One that does not exist yet has only its name, and no
// payers. A payer that it gains brings its batches along. If change returns
// an error, nothing is saved; it may run more than once.
func (j *Journal) ChangeCustomer(ctx context.Context, name splitter.CustomerName, event payment.Event, change func(*account.Customer) error) error {
	return j.changeCustomer(ctx, name, change, func(t *tx) error {
		t.addEvent(0, 0, event)
		return nil
	})
}

// ReviseCustomer is like [Journal.ChangeCustomer], but change returns the entry for the trail. One with no changes is left out.
func (j *Journal) ReviseCustomer(ctx context.Context, name splitter.CustomerName, change func(*account.Customer) (audit.Entry, error)) error {
	var entry audit.Entry
	return j.changeCustomer(ctx, name, func(c *account.Customer) (err error) {
		entry, err = change(c)
		return err
	}, func(t *tx) error {
		if len(entry.Changes) == 0 {
			return nil
		}
		return trail.Add(t.Tx, entry)
	})
}

func (j *Journal) changeCustomer(ctx context.Context, name splitter.CustomerName, change func(*account.Customer) error, record func(*tx) error) error {
	return j.writeDirectory(ctx, func(t *tx) (refusal, err error) {
		c, err := sqldb.First(customers.Read(ctx, t, name))
		if sqldb.IsNotFound(err) {
			c, err = &account.Customer{Name: name}, nil
		}
		if err != nil {
			return nil, err
		}
		former, formerURL := slices.Clone(c.Payers), c.WebhookURL
		if refusal := change(c); refusal != nil {
			return refusal, nil
		}
		if refusal, err := customers.SetPayers(t.Tx, name, former, c.Payers); refusal != nil || err != nil {
			return refusal, err
		}
		if err := customers.Save(t.Tx, c); err != nil {
			return nil, err
		}
		if c.WebhookURL != formerURL {
			if err := t.RetryEndpoint(t.Tx, name); err != nil {
				return nil, err
			}
		}
		return nil, record(t)
	})
}

// requirePayer refuses a batch whose payer is not its customer's.
func (t *tx) requirePayer(b *payment.Batch) (refusal, err error) {
	owner, err := customers.OwnerOf(t.Ctx, t, b.Payer)
	switch {
	case err != nil || owner.PayingCustomer() != b.Customer:
		return payment.ErrOthersPayer, err // The payer may have moved since the batch was verified.
	case !owner.Retired:
		return nil, nil
	}
	// The institution takes a retired payer by paying for it, so that an old file is a replay there too.
	if refusal, err := customers.SetPayers(t.Tx, account.Institution, nil, []string{b.Payer}); refusal != nil || err != nil {
		return payment.ErrOthersPayer, err
	}
	return nil, t.notePayersChanged()
}
