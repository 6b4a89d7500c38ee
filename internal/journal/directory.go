package journal

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

const (
	// customersCounter rises with every change to a customer, its payers or its tokens.
	customersCounter = "customers changed"
	// directoryLife is how long another node's change may go unseen.
	directoryLife = time.Second
)

type directoryCache struct {
	mu        sync.Mutex
	directory *account.Directory
	changes   int64
	checkedAt time.Time
}

func (c *directoryCache) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checkedAt = time.Time{}
}

// Directory returns the customers. It has this node's changes at once, and
// another node's within a second. While nothing changes, it returns the same pointer.
func (j *Journal) Directory(ctx context.Context) (*account.Directory, error) {
	c := &j.directory
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.checkedAt) < directoryLife {
		return c.directory, nil
	}
	// The counter is read first, so that a change during the reading is read again next time.
	changes, err := counters.Get(ctx, j, customersCounter)
	if err != nil {
		return nil, err
	}
	if c.directory == nil || changes != c.changes {
		customers, err := readCustomers(ctx, j, account.Institution)
		if err != nil {
			return nil, err
		}
		j.headers.clear() // A payer may have moved.
		c.directory, c.changes = account.NewDirectory(customers), changes
	}
	c.checkedAt = time.Now()
	return c.directory, nil
}

// RulesFor returns the rules with a customer's own settings.
func (j *Journal) RulesFor(ctx context.Context, rules *payment.Rules, name splitter.CustomerName) (*payment.Rules, error) {
	if name == account.Institution {
		return rules, nil
	}
	customer, err := sqldb.First(readCustomers(ctx, j, name))
	return rules.For(customer), err
}

// readCustomers reads the one with a name, or all of them if it is empty.
func readCustomers(ctx context.Context, q sqldb.Querier, name splitter.CustomerName) ([]*account.Customer, error) {
	var customers []*account.Customer
	byName := map[splitter.CustomerName]*account.Customer{}
	err := q.Each(ctx, func(rows *sql.Rows) error {
		c, holdRepeats := &account.Customer{}, []byte(nil)
		err := rows.Scan(&c.Name, &c.ApprovalAboveCents, &holdRepeats, &c.RepeatDays, &c.WebhookURL, &c.WebhookSecret, &c.Disabled,
			(*sqldb.Time)(&c.PausedAt))
		customers, byName[c.Name] = append(customers, c), c
		return errors.Join(err, json.Unmarshal(holdRepeats, &c.HoldRepeats))
	}, `SELECT name, approval_above, hold_repeats, repeat_days, webhook_url, webhook_secret, disabled, paused_at
		FROM customers WHERE ? IN ('', name)`, string(name))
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
	err = q.Each(ctx, func(rows *sql.Rows) error {
		var token account.Token
		var hash []byte
		err := rows.Scan(&token.Customer, &token.Name, &token.Role, &hash)
		copy(token.Hash[:], hash)
		if c := byName[token.Customer]; c != nil {
			c.Tokens = append(c.Tokens, token)
		}
		return err
	}, `SELECT customer, name, role, hash FROM customer_tokens WHERE ? IN ('', customer) ORDER BY name`, string(name))
	return customers, err
}
