package journal

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

const (
	webhookCounter = "last webhook"
	// never is the due time of an endpoint that has asked for no more.
	never int64 = math.MaxInt64

	selectWebhooks = `SELECT number, id, body, tries, delivered FROM webhooks `
	// isServed holds for an endpoint e that has a URL, unless its customer is disabled. Its parameter is ownWebhook.
	isServed = `(e.customer = '' AND ? OR EXISTS (SELECT 1 FROM customers WHERE name = e.customer AND webhook_url <> '' AND NOT disabled))`
)

func webhookTargets(w *outbound.Webhook) []any {
	return []any{&w.Number, &w.ID, &w.Body, &w.Tries, &w.Delivered}
}

// WebhookDue signals that an event can be sent now.
func (j *Journal) WebhookDue() <-chan struct{} { return j.signals[webhookDue].Wait() }

func (j *Journal) hasEndpoint(ctx context.Context, q sqldb.Querier, customer splitter.CustomerName) (bool, error) {
	if customer == account.Institution {
		return j.ownWebhook, nil
	}
	found, err := sqldb.Column[int](ctx, q, `SELECT 1 FROM customers WHERE name = ? AND webhook_url <> ''`, string(customer))
	return len(found) > 0 && err == nil, err
}

// addWebhook stores an event, unless once is set and an earlier event has the same.
func (t *tx) addWebhook(a announcement, once string) error {
	a.data.Sandbox = t.sandbox
	body, err := view.WebhookBody(a.kind, a.at, a.data)
	if err != nil {
		return err
	}
	// Numbers follow the clock, and ids are random, so a restored journal gives out neither again.
	number, err := sqldb.Value[int64](t.Ctx, t, `INSERT INTO counters VALUES (?, ?) ON CONFLICT (name) DO UPDATE
		SET value = CASE WHEN counters.value < excluded.value THEN excluded.value ELSE counters.value + 1 END RETURNING value`,
		webhookCounter, time.Now().UnixMicro())
	if err != nil {
		return err
	}
	customer := string(a.data.Customer)
	fresh, err := t.Affects(`INSERT INTO webhooks (number, id, customer, batch, once, body, created_at) VALUES (`+sqldb.Placeholders(7)+`)
		ON CONFLICT DO NOTHING`, number, "evt_"+newID(), customer, a.batch, once, string(body), sqldb.Millis(a.at))
	if !fresh {
		return err
	}
	t.toSignal[webhookDue] = true
	return t.Exec(`INSERT INTO webhook_endpoints (customer) VALUES (?) ON CONFLICT (customer) DO UPDATE SET due_at = 0
		WHERE webhook_endpoints.failures = 0`, customer)
}

// DueEndpoints lists the customers that have an event to be tried.
func (j *Journal) DueEndpoints(ctx context.Context, now time.Time) ([]splitter.CustomerName, error) {
	return sqldb.Column[splitter.CustomerName](ctx, j, `SELECT customer FROM webhook_endpoints e WHERE due_at <= ? AND `+isServed+`
		ORDER BY due_at`, sqldb.Millis(now), j.ownWebhook)
}

// NextWebhook returns a customer's event to try now, or [payment.ErrNotFound]. It does not go by
// the cached directory, so nothing more is sent to a URL once it has been changed.
func (j *Journal) NextWebhook(ctx context.Context, customer splitter.CustomerName, now time.Time) (*outbound.WebhookTry, error) {
	try, err := sqldb.One(ctx, j, func(try *outbound.WebhookTry) []any {
		return []any{&try.Customer, &try.Failures, &try.URL, &try.Secret}
	},
		`SELECT e.customer, e.failures, COALESCE(c.webhook_url, ''), COALESCE(c.webhook_secret, '')
		FROM webhook_endpoints e LEFT JOIN customers c ON c.name = e.customer WHERE e.customer = ? AND e.due_at <= ? AND `+isServed,
		string(customer), sqldb.Millis(now), j.ownWebhook)
	if err != nil {
		return nil, err
	}
	w, err := sqldb.One(ctx, j, webhookTargets, selectWebhooks+`WHERE NOT delivered AND customer = ? AND due_at <= ?
		ORDER BY due_at, number LIMIT 1`, string(customer), sqldb.Millis(now))
	if sqldb.IsNotFound(err) {
		// Retention may have dropped the event that made the endpoint due.
		return nil, cmp.Or(j.write(ctx, func(t *tx) error { return t.scheduleEndpoint(customer) }), err)
	}
	if err != nil {
		return nil, err
	}
	try.Webhook = *w
	return try, j.AwaitStandby(ctx)
}

// SetWebhookDelivered records that an endpoint has taken an event.
func (j *Journal) SetWebhookDelivered(ctx context.Context, w *outbound.WebhookTry) error {
	customer := w.Customer
	return j.write(ctx, func(t *tx) error {
		if err := t.Exec(`UPDATE webhooks SET delivered = TRUE, tries = tries + 1 WHERE number = ?`, w.Number); err != nil {
			return err
		}
		err := t.Exec(`UPDATE webhook_endpoints SET cause = '', failing_since = 0 WHERE customer = ?
			AND NOT EXISTS (SELECT 1 FROM webhooks WHERE NOT delivered AND customer = ? AND due_at > 0)`, string(customer), string(customer))
		if err != nil {
			return err
		}
		return t.scheduleEndpoint(customer)
	})
}

// SetWebhookFailed records a try that failed, and when the next is due.
func (j *Journal) SetWebhookFailed(ctx context.Context, w *outbound.WebhookTry, f *outbound.WebhookFailure) error {
	customer, retryAt := w.Customer, sqldb.Millis(f.RetryAt)
	if f.RetryAt.IsZero() {
		retryAt = never
	}
	return j.write(ctx, func(t *tx) error {
		waiting, err := t.Affects(`UPDATE webhooks SET tries = tries + 1 WHERE number = ? AND NOT delivered`, w.Number)
		if !waiting {
			return err
		}
		// If the count has changed, a person has asked for a new try meanwhile, and that stands.
		current, err := t.Affects(`UPDATE webhook_endpoints SET failures = failures + 1, due_at = ?, cause = ?,
			failing_since = CASE WHEN failing_since = 0 THEN ? ELSE failing_since END WHERE customer = ? AND failures = ?`,
			retryAt, f.Cause, sqldb.Millis(f.At), string(customer), w.Failures)
		if !current || f.Down {
			return err
		}
		if err := t.Exec(`UPDATE webhooks SET due_at = ? WHERE number = ?`, retryAt, w.Number); err != nil {
			return err
		}
		return t.scheduleEndpoint(customer)
	})
}

// scheduleEndpoint makes an endpoint that is not down due with its next event, and forgets it if it has none.
func (t *tx) scheduleEndpoint(customer splitter.CustomerName) error {
	dueAt, err := sqldb.Value[int64](t.Ctx, t, `SELECT due_at FROM webhooks WHERE NOT delivered AND customer = ?
		ORDER BY due_at LIMIT 1`, string(customer))
	if sqldb.IsNotFound(err) {
		return t.Exec(`DELETE FROM webhook_endpoints WHERE customer = ?`, string(customer))
	}
	if err != nil {
		return err
	}
	return t.Exec(`UPDATE webhook_endpoints SET failures = 0, due_at = ? WHERE customer = ?`, dueAt, string(customer))
}

// RetryWebhooks makes every waiting event of the scope's customer, or of all, due now.
func (s Scoped) RetryWebhooks(ctx context.Context) error {
	return s.journal.write(ctx, func(t *tx) error { return t.retryWebhooks(s.scope.Customer) })
}

func (t *tx) retryWebhooks(customer splitter.CustomerName) error {
	t.toSignal[webhookDue] = true
	if err := t.Exec(`UPDATE webhooks SET due_at = 0 WHERE NOT delivered AND due_at > 0 AND ? IN ('', customer)`, string(customer)); err != nil {
		return err
	}
	return t.Exec(`UPDATE webhook_endpoints SET due_at = 0, failures = 0 WHERE ? IN ('', customer)`, string(customer))
}

// Webhooks lists events, oldest first, from after a number. An event stays with
// the customer that it was written for, even if its payer has since moved.
func (s Scoped) Webhooks(ctx context.Context, after int64, limit int) ([]*outbound.Webhook, error) {
	where, args := `WHERE number > ?`, []any{after}
	if s.scope.Customer != account.Institution {
		where, args = where+` AND customer = ?`, append(args, string(s.scope.Customer))
	}
	if s.scope.Payer != "" {
		where, args = where+` AND batch IN (SELECT first FROM batches WHERE payer = ?)`, append(args, s.scope.Payer)
	}
	return sqldb.All(ctx, s.journal, webhookTargets, selectWebhooks+where+` ORDER BY number LIMIT ?`, append(args, limit)...)
}

// WebhookBacklogs lists the endpoints that have events waiting, oldest first. It leaves
// out those that wait on purpose: the customer is disabled, or its URL was removed.
func (s Scoped) WebhookBacklogs(ctx context.Context) ([]*outbound.WebhookBacklog, error) {
	return sqldb.All(ctx, s.journal, func(b *outbound.WebhookBacklog) []any {
		return []any{&b.Customer, &b.Waiting, (*sqldb.Time)(&b.Oldest), &b.Cause, (*sqldb.Time)(&b.FailingSince), &b.Stopped, (*sqldb.Time)(&b.RetryAt)}
	}, `SELECT e.customer, COUNT(*), MIN(w.created_at), e.cause, e.failing_since, e.due_at = ?, CASE WHEN e.due_at = ? THEN 0 ELSE e.due_at END
		FROM webhook_endpoints e CROSS JOIN webhooks w WHERE NOT w.delivered AND w.customer = e.customer AND ? IN ('', e.customer) AND `+isServed+`
		GROUP BY e.customer, e.cause, e.failing_since, e.due_at ORDER BY 3`, never, never, string(s.scope.Customer), s.journal.ownWebhook)
}

// DropWebhooks removes the events from before a time: those that were delivered, or those that were not.
func (j *Journal) DropWebhooks(ctx context.Context, delivered bool, before time.Time) (err error) {
	for more := true; more && err == nil; {
		err = j.write(ctx, func(t *tx) (err error) {
			more, err = t.Affects(`DELETE FROM webhooks WHERE number IN (
				SELECT number FROM webhooks WHERE created_at < ? AND delivered = ? LIMIT 2000)`, sqldb.Millis(before), delivered)
			return err
		})
	}
	return err
}
