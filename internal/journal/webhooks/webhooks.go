// Package webhooks stores the events for the customers' endpoints, and when each endpoint is to be tried next.
package webhooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/scopes"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment/calendar"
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

// A Store keeps each event until retention drops it.
type Store struct {
	db sqldb.Database
	// sandbox goes into every event. ownWebhook means that the institution has an endpoint.
	sandbox, ownWebhook bool
	due                 loop.Signal
}

// New returns the store of a database.
func New(db sqldb.Database, sandbox, ownWebhook bool) *Store {
	return &Store{db: db, sandbox: sandbox, ownWebhook: ownWebhook}
}

// WebhookDue signals that an event can be sent now.
func (s *Store) WebhookDue() <-chan struct{} { return s.due.Wait() }

// MayHaveEndpoint spares a query where it is known that there is no endpoint.
func (s *Store) MayHaveEndpoint(customer splitter.CustomerName) bool {
	return customer != account.Institution || s.ownWebhook
}

// HasEndpoint reports whether a customer wants events.
func (s *Store) HasEndpoint(ctx context.Context, q sqldb.Querier, customer splitter.CustomerName) (bool, error) {
	if customer == account.Institution {
		return s.ownWebhook, nil
	}
	return sqldb.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM customers WHERE name = ? AND webhook_url <> '')`, string(customer))
}

// An Event is a webhook that has yet to be stored.
type Event struct {
	// Batch is the number of the batch's first payment, or zero for a rejected file.
	Batch int64
	Type  outbound.WebhookType
	At    time.Time
	Data  outbound.WebhookData
	// Once, if set, drops the event when an earlier one has the same text.
	Once string
}

// AddWebhook stores an event, in the transaction of the change that it tells of.
func (s *Store) AddWebhook(t *sqldb.Tx, e Event) error {
	e.Data.Sandbox = s.sandbox
	at := e.At.In(calendar.SaoPaulo).Truncate(time.Millisecond)
	body, err := json.Marshal(outbound.WebhookBody{Type: e.Type, Timestamp: at, Data: e.Data}, json.Deterministic(true))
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
	customer := string(e.Data.Customer)
	fresh, err := t.Affects(`INSERT INTO webhooks (number, id, customer, batch, once, body, created_at) VALUES (`+sqldb.Placeholders(7)+`)
		ON CONFLICT DO NOTHING`, number, "evt_"+strings.ToLower(rand.Text()), customer, e.Batch, e.Once, string(body), sqldb.Millis(e.At))
	if !fresh {
		return err
	}
	t.AfterCommit(s.due.Notify)
	return t.Exec(`INSERT INTO webhook_endpoints (customer) VALUES (?) ON CONFLICT (customer) DO UPDATE SET due_at = 0
		WHERE webhook_endpoints.failures = 0`, customer)
}

// DueEndpoints lists the customers that have an event to be tried.
func (s *Store) DueEndpoints(ctx context.Context, now time.Time) ([]splitter.CustomerName, error) {
	return sqldb.Column[splitter.CustomerName](ctx, s.db, `SELECT customer FROM webhook_endpoints e WHERE due_at <= ? AND `+isServed+`
		ORDER BY due_at`, sqldb.Millis(now), s.ownWebhook)
}

// NextWebhook returns a customer's event to try now, or notfound.Err. It reads the URL
// from the database and not from the cached directory, so nothing more is sent to a URL once it has been changed.
func (s *Store) NextWebhook(ctx context.Context, customer splitter.CustomerName, now time.Time) (*outbound.WebhookTry, error) {
	try, err := sqldb.One(ctx, s.db, func(try *outbound.WebhookTry) []any {
		return []any{&try.Customer, &try.Failures, &try.URL, &try.Secret, &try.FormerSecret}
	},
		`SELECT e.customer, e.failures, COALESCE(c.webhook_url, ''), COALESCE(c.webhook_secret, ''),
		CASE WHEN c.former_secret_until > ? THEN c.former_secret ELSE '' END
		FROM webhook_endpoints e LEFT JOIN customers c ON c.name = e.customer WHERE e.customer = ? AND e.due_at <= ? AND `+isServed,
		sqldb.Millis(now), string(customer), sqldb.Millis(now), s.ownWebhook)
	if err != nil {
		return nil, err
	}
	w, err := sqldb.One(ctx, s.db, webhookTargets, selectWebhooks+`WHERE NOT delivered AND customer = ? AND due_at <= ?
		ORDER BY due_at, number LIMIT 1`, string(customer), sqldb.Millis(now))
	if sqldb.IsNotFound(err) {
		// Retention may have dropped the event that made the endpoint due.
		return nil, cmp.Or(s.db.Write(ctx, func(t *sqldb.Tx) error { return scheduleEndpoint(t, customer) }), err)
	}
	if err != nil {
		return nil, err
	}
	try.Webhook = *w
	return try, s.db.AwaitStandby(ctx)
}

// SetWebhookDelivered records that an endpoint has taken an event.
func (s *Store) SetWebhookDelivered(ctx context.Context, w *outbound.WebhookTry) error {
	customer := w.Customer
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		if err := t.Exec(`UPDATE webhooks SET delivered = TRUE, tries = tries + 1 WHERE number = ?`, w.Number); err != nil {
			return err
		}
		err := t.Exec(`UPDATE webhook_endpoints SET cause = '', failing_since = 0 WHERE customer = ?
			AND NOT EXISTS (SELECT 1 FROM webhooks WHERE NOT delivered AND customer = ? AND due_at > 0)`, string(customer), string(customer))
		if err != nil {
			return err
		}
		return scheduleEndpoint(t, customer)
	})
}

// SetWebhookFailed records a try that failed, and when the next is due.
func (s *Store) SetWebhookFailed(ctx context.Context, w *outbound.WebhookTry, f *outbound.WebhookFailure) error {
	customer, retryAt := w.Customer, sqldb.Millis(f.RetryAt)
	if f.RetryAt.IsZero() {
		retryAt = never
	}
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		waiting, err := t.Affects(`UPDATE webhooks SET tries = tries + 1 WHERE number = ? AND NOT delivered`, w.Number)
		if !waiting {
			return err
		}
		// If the count has changed, a person has asked for a new try meanwhile, and that stands.
		current, err := t.Affects(`UPDATE webhook_endpoints SET failures = failures + 1, due_at = ?, cause = ?,
			failing_since = CASE WHEN failing_since = 0 THEN ? ELSE failing_since END WHERE customer = ? AND failures = ?`,
			retryAt, f.Cause.Stored(), sqldb.Millis(f.At), string(customer), w.Failures)
		if !current || f.Down {
			return err
		}
		if err := t.Exec(`UPDATE webhooks SET due_at = ? WHERE number = ?`, retryAt, w.Number); err != nil {
			return err
		}
		return scheduleEndpoint(t, customer)
	})
}

// scheduleEndpoint makes an endpoint that is not down due with its next event, and forgets it if it has none.
func scheduleEndpoint(t *sqldb.Tx, customer splitter.CustomerName) error {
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

// Scoped has the events of one customer or payer, or of all.
type Scoped struct {
	store *Store
	scope account.Scope
}

// Within returns the events of a scope.
func (s *Store) Within(scope account.Scope) Scoped { return Scoped{s, scope} }

// RetryWebhooks makes every waiting event of the scope's customer, or of all, due now.
func (s Scoped) RetryWebhooks(ctx context.Context) error {
	return s.store.db.Write(ctx, func(t *sqldb.Tx) error { return s.store.RetryEndpoint(t, s.scope.Customer) })
}

// RetryEndpoint makes every waiting event of a customer due now, or every customer's if the name is empty.
func (s *Store) RetryEndpoint(t *sqldb.Tx, customer splitter.CustomerName) error {
	t.AfterCommit(s.due.Notify)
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
	ofAnyCustomer := s.scope
	if ofAnyCustomer.Customer = account.Institution; !ofAnyCustomer.IsEverything() {
		batches := scopes.OfBatches(ofAnyCustomer)
		where, args = where+` AND batch IN (SELECT first FROM batches WHERE `+batches.SQL()+`)`, append(args, batches.Args...)
	}
	return sqldb.All(ctx, s.store.db, webhookTargets, selectWebhooks+where+` ORDER BY number LIMIT ?`, append(args, limit)...)
}

// WebhookBacklogs lists the endpoints that have events waiting, oldest first. It leaves
// out those that wait on purpose: the customer is disabled, or its URL was removed.
func (s Scoped) WebhookBacklogs(ctx context.Context) ([]*outbound.WebhookBacklog, error) {
	if len(s.scope.Payers) > 0 {
		return nil, nil // An endpoint serves all of its customer's payers.
	}
	return sqldb.All(ctx, s.store.db, func(b *outbound.WebhookBacklog) []any {
		return []any{&b.Customer, &b.Waiting, (*sqldb.Time)(&b.Oldest), &b.Cause, (*sqldb.Time)(&b.FailingSince), &b.Stopped, (*sqldb.Time)(&b.RetryAt)}
	}, `SELECT e.customer, COUNT(*), MIN(w.created_at), e.cause, e.failing_since, e.due_at = ?, CASE WHEN e.due_at = ? THEN 0 ELSE e.due_at END
		FROM webhook_endpoints e CROSS JOIN webhooks w WHERE NOT w.delivered AND w.customer = e.customer AND ? IN ('', e.customer) AND `+isServed+`
		GROUP BY e.customer, e.cause, e.failing_since, e.due_at ORDER BY 3`, never, never, string(s.scope.Customer), s.store.ownWebhook)
}

// DropWebhooks removes the events from before a time: those that were delivered, or those that were not.
func (s *Store) DropWebhooks(ctx context.Context, delivered bool, before time.Time) (err error) {
	for more := true; more && err == nil; {
		err = s.db.Write(ctx, func(t *sqldb.Tx) (err error) {
			more, err = t.Affects(`DELETE FROM webhooks WHERE number IN (
				SELECT number FROM webhooks WHERE created_at < ? AND delivered = ? LIMIT 2000)`, sqldb.Millis(before), delivered)
			return err
		})
	}
	return err
}
