package journal

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// ChangeCustomer lets change edit a customer, with no other writer in between,
// and saves the result. One that does not exist yet has only its name, and no
// payers. A payer that it gains brings its batches along. If change returns
// an error, nothing is saved; it may run more than once.
func (j *Journal) ChangeCustomer(ctx context.Context, name splitter.CustomerName, event payment.Event, change func(*account.Customer) error) error {
	err := j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		c, err := sqldb.First(readCustomers(ctx, t, name))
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
		if refusal, err := t.setPayers(name, former, c.Payers); refusal != nil || err != nil {
			return refusal, err
		}
		if err := t.saveCustomer(c); err != nil {
			return nil, err
		}
		if c.WebhookURL != formerURL {
			if err := t.retryWebhooks(name); err != nil {
				return nil, err
			}
		}
		if err := t.saveCustomerPause(c); err != nil {
			return nil, err
		}
		t.addEvent(0, 0, event)
		return nil, nil
	})
	j.directory.expire()
	_, _ = j.Directory(ctx) // If this fails, the next caller reads it.
	return err
}

func (t *tx) saveCustomer(c *account.Customer) error {
	name := string(c.Name)
	holdRepeats, err := json.Marshal(c.HoldRepeats, json.FormatNilSliceAsNull(true))
	if err != nil {
		return err
	}
	err = t.Exec(`INSERT INTO customers (name, approval_above, hold_repeats, repeat_days, webhook_url, webhook_secret, disabled)
		VALUES (`+sqldb.Placeholders(7)+`) ON CONFLICT (name) DO UPDATE SET approval_above = excluded.approval_above,
		hold_repeats = excluded.hold_repeats, repeat_days = excluded.repeat_days, webhook_url = excluded.webhook_url,
		webhook_secret = excluded.webhook_secret, disabled = excluded.disabled`,
		name, c.ApprovalAboveCents, string(holdRepeats), c.RepeatDays, c.WebhookURL, c.WebhookSecret, c.Disabled)
	if err != nil {
		return err
	}
	if err := t.Exec(`DELETE FROM customer_tokens WHERE customer = ?`, name); err != nil {
		return err
	}
	for _, token := range c.Tokens {
		if err := t.Exec(`INSERT INTO customer_tokens VALUES (?, ?, ?, ?)`, name, token.Name, token.Role, token.Hash[:]); err != nil {
			return err
		}
	}
	return t.noteCustomersChanged()
}

func (t *tx) noteCustomersChanged() error {
	_, err := counters.Raise(t.Tx, customersCounter)
	return err
}
