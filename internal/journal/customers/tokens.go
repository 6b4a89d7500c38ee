package customers

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/splitter"
)

// Tokens reads those of one customer, or the institution's own.
func Tokens(ctx context.Context, q sqldb.Querier, of splitter.CustomerName) ([]account.Token, error) {
	return readTokens(ctx, q, `customer = ?`, string(of))
}

// TokenNamed reads one token.
func TokenNamed(ctx context.Context, q sqldb.Querier, of splitter.CustomerName, name string) (account.Token, error) {
	return sqldb.First(readTokens(ctx, q, `customer = ? AND name = ?`, string(of), name))
}

// AllTokens reads everyone's.
func AllTokens(ctx context.Context, q sqldb.Querier) ([]account.Token, error) {
	return readTokens(ctx, q, `TRUE`)
}

func readTokens(ctx context.Context, q sqldb.Querier, where string, args ...any) (tokens []account.Token, err error) {
	err = q.Each(ctx, func(rows *sql.Rows) error {
		var token account.Token
		var hash, knownTo, limits []byte
		err := rows.Scan(&token.Customer, &token.Name, &token.Role, &hash, &token.Person, &knownTo, &limits, (*sqldb.Time)(&token.ExpiresAt))
		copy(token.Hash[:], hash)
		err = errors.Join(err, json.Unmarshal(knownTo, &token.KnownTo), json.Unmarshal(limits, &token.Limits))
		tokens = append(tokens, token)
		return err
	}, `SELECT customer, name, role, hash, person, known_to, limits, expires_at FROM customer_tokens WHERE `+where+` ORDER BY customer, name`, args...)
	return tokens, err
}

// What the trail says of a token.
const (
	ActionAddToken    audit.Action = "added a token"
	ActionDeleteToken audit.Action = "deleted a token"
)

// AddToken stores a token whose name is free, and records that in the trail.
func AddToken(t *sqldb.Tx, token account.Token, actor string, now time.Time) error {
	knownTo, knownToErr := json.Marshal(token.KnownTo)
	limits, err := json.Marshal(token.Limits)
	if err := errors.Join(knownToErr, err); err != nil {
		return err
	}
	err = t.Exec(`INSERT INTO customer_tokens (customer, name, role, hash, person, known_to, limits, expires_at) VALUES (`+sqldb.Placeholders(8)+`)`,
		string(token.Customer), token.Name, token.Role, token.Hash[:], string(token.Person), string(knownTo), string(limits), sqldb.Millis(token.ExpiresAt))
	if err != nil {
		return err
	}
	entry := audit.Entry{At: now, Actor: actor, Customer: token.Customer, Action: ActionAddToken, Subject: token.FullName()}
	return recordToken(t, entry, account.Grant{}, token.Grant())
}

// DeleteToken revokes a token, and so its sessions, and records that in the trail.
func DeleteToken(t *sqldb.Tx, token account.Token, actor string, now time.Time) error {
	if err := t.Exec(`DELETE FROM customer_tokens WHERE customer = ? AND name = ?`, string(token.Customer), token.Name); err != nil {
		return err
	}
	if err := t.Exec(`DELETE FROM token_uses WHERE token = ?`, token.FullName()); err != nil {
		return err
	}
	entry := audit.Entry{At: now, Actor: actor, Customer: token.Customer, Action: ActionDeleteToken, Subject: token.FullName()}
	return recordToken(t, entry, token.Grant(), account.Grant{})
}

func recordToken(t *sqldb.Tx, entry audit.Entry, before, after account.Grant) (err error) {
	if entry.Changes, err = audit.Compare(before, after); err != nil {
		return err
	}
	if err := trail.Add(t, entry); err != nil {
		return err
	}
	return noteChange(t)
}

// NoteTokenUses keeps the latest use of each token, by its full name. It leaves the directory as it is, so no node reads that again.
func NoteTokenUses(t *sqldb.Tx, uses map[string]time.Time) error {
	for name, at := range uses {
		err := t.Exec(`INSERT INTO token_uses VALUES (?, ?) ON CONFLICT (token) DO UPDATE SET at = excluded.at WHERE token_uses.at < excluded.at`,
			name, sqldb.Millis(at))
		if err != nil {
			return err
		}
	}
	return nil
}

// TokenUses returns when each token was last used, by its full name.
func (s *Store) TokenUses(ctx context.Context) (map[string]time.Time, error) {
	uses := map[string]time.Time{}
	return uses, s.db.Each(ctx, func(rows *sql.Rows) error {
		var name string
		var at time.Time
		err := rows.Scan(&name, (*sqldb.Time)(&at))
		uses[name] = at
		return err
	}, `SELECT token, at FROM token_uses`)
}
