// Package customers stores the customers, with their tokens and their payers.
package customers

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/people"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// directoryLife is how long another node's change may go unseen.
const directoryLife = time.Second

// A Store caches the directory of customers.
type Store struct {
	db sqldb.Querier
	// onChange is called when the directory has been read anew.
	onChange func()

	mu        sync.Mutex
	directory *account.Directory
	changes   int64
	checkedAt time.Time
}

// New returns the store of a database.
func New(db sqldb.Querier, onChange func()) *Store { return &Store{db: db, onChange: onChange} }

// RefreshDirectory shows this node's own change at once. If the reading fails, the next caller of [Store.Directory] repeats it.
func (s *Store) RefreshDirectory(ctx context.Context) {
	s.mu.Lock()
	s.checkedAt = time.Time{}
	s.mu.Unlock()
	_, _ = s.Directory(ctx)
}

// Directory returns the customers. It has this node's changes at once, and
// another node's within a second. While nothing changes, it returns the same pointer.
func (s *Store) Directory(ctx context.Context) (*account.Directory, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.checkedAt) < directoryLife {
		return s.directory, nil
	}
	// The counter is read first, so that a change during the reading is read again next time.
	changes, err := counters.Get(ctx, s.db, counters.Directory)
	if err != nil {
		return nil, err
	}
	if s.directory == nil || changes != s.changes {
		directory, err := ReadDirectory(ctx, s.db)
		if err != nil {
			return nil, err
		}
		s.onChange()
		s.directory, s.changes = directory, changes
	}
	s.checkedAt = time.Now()
	return s.directory, nil
}

// ReadDirectory is [Store.Directory] without the cache.
func ReadDirectory(ctx context.Context, q sqldb.Querier) (*account.Directory, error) {
	customers, err := Read(ctx, q, account.Institution)
	if err != nil {
		return nil, err
	}
	everyone, err := people.Read(ctx, q)
	if err != nil {
		return nil, err
	}
	own, err := Tokens(ctx, q, account.Institution)
	if err != nil {
		return nil, err
	}
	return account.NewDirectory(customers, everyone...).WithOwnTokens(own), nil
}

// RulesFor returns the rules with a customer's own settings.
func (s *Store) RulesFor(ctx context.Context, rules *payment.Rules, name splitter.CustomerName) (*payment.Rules, error) {
	if name == account.Institution {
		return rules, nil
	}
	customer, err := sqldb.First(Read(ctx, s.db, name))
	return rules.For(customer), err
}

// Read reads the customer with a name, or all of them if it is empty.
func Read(ctx context.Context, q sqldb.Querier, name splitter.CustomerName) ([]*account.Customer, error) {
	var customers []*account.Customer
	byName := map[splitter.CustomerName]*account.Customer{}
	err := q.Each(ctx, func(rows *sql.Rows) error {
		c, holdRepeats := &account.Customer{}, []byte(nil)
		err := rows.Scan(append(policyTargets(&c.Approval), &c.Name, &holdRepeats, &c.RepeatDays, &c.WebhookURL, &c.WebhookSecret, &c.Disabled,
			(*sqldb.Time)(&c.PausedAt))...)
		customers, byName[c.Name] = append(customers, c), c
		return errors.Join(err, json.Unmarshal(holdRepeats, &c.HoldRepeats))
	}, `SELECT above, daily_above, changed_above, signatures, name, hold_repeats, repeat_days, webhook_url, webhook_secret, disabled, paused_at
		FROM customers JOIN approval_policies ON customer = name WHERE ? IN ('', name)`, string(name))
	if err != nil {
		return nil, err
	}
	err = q.Each(ctx, func(rows *sql.Rows) error {
		var owner splitter.CustomerName
		var payer string
		err := rows.Scan(&owner, &payer)
		if c := byName[owner]; c != nil {
			c.Payers = append(c.Payers, payer)
		}
		return err
	}, `SELECT customer, payer FROM customer_payers WHERE NOT retired AND ? IN ('', customer) ORDER BY payer`, string(name))
	if err != nil {
		return nil, err
	}
	tokens, err := readTokens(ctx, q, `? IN ('', customer)`, string(name))
	for _, token := range tokens {
		if c := byName[token.Customer]; c != nil {
			c.Tokens = append(c.Tokens, token)
		}
	}
	return customers, err
}

// Save writes a customer's settings. [SetPayers] writes its payers, and [AddToken] a token.
func Save(t *sqldb.Tx, c *account.Customer) error {
	name := string(c.Name)
	holdRepeats, err := json.Marshal(c.HoldRepeats, json.FormatNilSliceAsNull(true))
	if err != nil {
		return err
	}
	err = t.Exec(`INSERT INTO customers (name, hold_repeats, repeat_days, webhook_url, webhook_secret, disabled, paused_at)
		VALUES (`+sqldb.Placeholders(7)+`) ON CONFLICT (name) DO UPDATE SET
		hold_repeats = excluded.hold_repeats, repeat_days = excluded.repeat_days, webhook_url = excluded.webhook_url,
		webhook_secret = excluded.webhook_secret, disabled = excluded.disabled, paused_at = excluded.paused_at`,
		name, string(holdRepeats), c.RepeatDays, c.WebhookURL, c.WebhookSecret, c.Disabled, sqldb.Millis(c.PausedAt))
	if err != nil {
		return err
	}
	return SavePolicy(t, c.Name, c.Approval)
}

func noteChange(t *sqldb.Tx) error {
	_, err := counters.Raise(t, counters.Directory)
	return err
}
