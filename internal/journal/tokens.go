package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// ErrTokenName refuses a second token of one name.
const ErrTokenName = payment.StateError("there is a token of that name already: delete it first, or choose another name")

// AddToken stores a token. Adding the same one again changes nothing.
func (j *Journal) AddToken(ctx context.Context, token account.Token, actor string, now time.Time) error {
	return j.writeDirectory(ctx, func(t *tx) (refusal, err error) {
		namesake, err := customers.TokenNamed(t.Ctx, t, token.Customer, token.Name)
		switch {
		case sqldb.IsNotFound(err):
			return nil, customers.AddToken(t.Tx, token, actor, now)
		case err == nil && namesake.Hash != token.Hash:
			return ErrTokenName, nil
		}
		return nil, err
	})
}

// DeleteToken revokes a token, unless check refuses that for the directory as it is, with no other writer in between.
// It leaves alone a token that has taken the name since.
func (j *Journal) DeleteToken(ctx context.Context, token account.Token, actor string, now time.Time, check func(*account.Directory) error) error {
	return j.writeDirectory(ctx, func(t *tx) (refusal, err error) {
		directory, err := customers.ReadDirectory(t.Ctx, t)
		if err != nil {
			return nil, err
		}
		stored, found := directory.Token(token.Hash)
		if !found {
			return nil, nil
		}
		if refusal := check(directory); refusal != nil {
			return refusal, nil
		}
		return nil, customers.DeleteToken(t.Tx, stored, actor, now)
	})
}

// ReplaceWebhookSecret lets a customer's present secret go on signing until a time, beside a new one.
// Giving the same new secret again changes nothing.
func (j *Journal) ReplaceWebhookSecret(ctx context.Context, name splitter.CustomerName, secret string, until time.Time, entry audit.Entry) error {
	return j.writeDirectory(ctx, func(t *tx) (refusal, err error) {
		c, err := sqldb.First(customers.Read(t.Ctx, t, name))
		if err != nil || c.WebhookSecret == secret {
			return nil, err
		}
		err = t.Exec(`UPDATE customers SET former_secret = webhook_secret, former_secret_until = ? WHERE name = ?`, sqldb.Millis(until), string(name))
		if err != nil {
			return nil, err
		}
		c.WebhookSecret = secret
		if err := customers.Save(t.Tx, c); err != nil {
			return nil, err
		}
		return nil, trail.Add(t.Tx, entry)
	})
}

// NoteTokenUses records when tokens were last used, by their full names.
func (j *Journal) NoteTokenUses(ctx context.Context, uses map[string]time.Time) error {
	return j.write(ctx, func(t *tx) error { return customers.NoteTokenUses(t.Tx, uses) })
}

// revokeTokensNotIn revokes, after a restore, each token that a note does not vouch for.
func (t *tx) revokeTokensNotIn(vouched map[string]bool, now time.Time) error {
	tokens, err := customers.AllTokens(t.Ctx, t)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		if vouched[digestLine(token.Hash)] {
			continue
		}
		if err := customers.DeleteToken(t.Tx, token, payment.ActorRestore, now); err != nil {
			return err
		}
	}
	return nil
}
