package journal

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// ChangeCustomer lets change edit a customer, with no other writer in between,
// and saves the result. One that does not exist yet has only its name, and no
// payers. A payer that comes or goes takes its batches along. If change returns
// an error, nothing is saved; it may run more than once.
func (j *Journal) ChangeCustomer(ctx context.Context, name splitter.CustomerName, event payment.Event, change func(*payment.Customer) error) error {
	err := j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		c, err := firstRow(readCustomers(ctx, t, name))
		if isMissing(err) {
			c, err = &payment.Customer{Name: name}, nil
		}
		if err != nil {
			return nil, err
		}
		former, formerURL := slices.Clone(c.Payers), c.WebhookURL
		if refusal := change(c); refusal != nil {
			return refusal, nil
		}
		moves := payerMoves(name, former, c.Payers)
		if refusal, err := t.checkMoves(moves); refusal != nil || err != nil {
			return refusal, err
		}
		for _, move := range moves {
			if err := t.movePayer(move); err != nil {
				return nil, err
			}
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
		return nil, t.addEvent(0, 0, event)
	})
	j.directory.expire()
	_, _ = j.Directory(ctx) // If this fails, the next caller reads it.
	return err
}

// A payerMove takes a payer from the institution to a customer, or back.
type payerMove struct {
	payer    string
	from, to splitter.CustomerName
}

func payerMoves(name splitter.CustomerName, former, now []string) (moves []payerMove) {
	for _, payer := range former {
		if !slices.Contains(now, payer) {
			moves = append(moves, payerMove{payer, name, payment.Institution})
		}
	}
	for _, payer := range now {
		if !slices.Contains(former, payer) {
			moves = append(moves, payerMove{payer, payment.Institution, name})
		}
	}
	return moves
}

func (t *tx) checkMoves(moves []payerMove) (refusal, err error) {
	for _, move := range moves {
		owner, err := t.ownerOf(move.payer)
		if err != nil {
			return nil, err
		}
		if owner != move.from {
			return payment.MoveError(fmt.Sprintf("payer %s belongs to customer %s: remove it there first", move.payer, owner)), nil
		}
		taken, err := queryColumn[string](t.ctx, t, `SELECT moving.id FROM batches moving CROSS JOIN batches there
			WHERE moving.customer = ? AND moving.payer = ? AND there.customer = ? AND there.id = moving.id LIMIT 1`,
			string(move.from), move.payer, string(move.to))
		if err != nil {
			return nil, err
		}
		if len(taken) > 0 {
			return payment.MoveError(fmt.Sprintf(
				"payer %s cannot move with its batches: its new owner already has another batch with the id %s", move.payer, taken[0])), nil
		}
	}
	return nil, nil
}

func (t *tx) ownerOf(payer string) (splitter.CustomerName, error) {
	owner, err := firstRow(queryColumn[splitter.CustomerName](t.ctx, t, `SELECT customer FROM customer_payers WHERE payer = ?`, payer))
	if isMissing(err) {
		return payment.Institution, nil
	}
	return owner, err
}

func (t *tx) movePayer(move payerMove) error {
	from, to := string(move.from), string(move.to)
	err := t.exec(`UPDATE answers SET customer = ? WHERE batch IN (SELECT first FROM batches WHERE customer = ? AND payer = ?)`, to, from, move.payer)
	if err != nil {
		return err
	}
	if err := t.exec(`UPDATE batches SET customer = ? WHERE customer = ? AND payer = ?`, to, from, move.payer); err != nil {
		return err
	}
	if move.to == payment.Institution {
		return t.exec(`DELETE FROM customer_payers WHERE payer = ?`, move.payer)
	}
	return t.exec(`INSERT INTO customer_payers VALUES (?, ?)`, move.payer, to)
}

func (t *tx) saveCustomer(c *payment.Customer) error {
	name := string(c.Name)
	holdRepeats, err := json.Marshal(c.HoldRepeats, json.FormatNilSliceAsNull(true))
	if err != nil {
		return err
	}
	err = t.exec(`INSERT INTO customers (name, approval_above, hold_repeats, repeat_days, webhook_url, webhook_secret, disabled)
		VALUES (`+placeholders(7)+`) ON CONFLICT (name) DO UPDATE SET approval_above = excluded.approval_above,
		hold_repeats = excluded.hold_repeats, repeat_days = excluded.repeat_days, webhook_url = excluded.webhook_url,
		webhook_secret = excluded.webhook_secret, disabled = excluded.disabled`,
		name, c.ApprovalAboveCents, string(holdRepeats), c.RepeatDays, c.WebhookURL, c.WebhookSecret, c.Disabled)
	if err != nil {
		return err
	}
	if err := t.exec(`DELETE FROM customer_tokens WHERE customer = ?`, name); err != nil {
		return err
	}
	for _, token := range c.Tokens {
		if err := t.exec(`INSERT INTO customer_tokens VALUES (?, ?, ?, ?)`, name, token.Name, token.Role, token.Hash[:]); err != nil {
			return err
		}
	}
	return t.exec(`INSERT INTO counters VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET value = counters.value + 1`, customersCounter)
}
