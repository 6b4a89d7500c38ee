package controls

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/pending"
)

// abandonedAfter is far longer than a live node takes to make a change.
const abandonedAfter = time.Minute

// Finish makes the changes that nobody else will: those that the host has forced, and those that a node died making.
func (g *Gate) Finish(ctx context.Context) error {
	signed, err := g.Journal.SignedChanges(ctx)
	if err != nil {
		return err
	}
	for _, c := range signed {
		if g.Now().Sub(c.SignedAt).Abs() < abandonedAfter {
			continue
		}
		if err := g.takeOver(ctx, c); err != nil && !errors.Is(err, ErrEnded) {
			return err
		}
	}
	waiting, err := g.Journal.WaitingChanges(ctx)
	for _, c := range waiting {
		if c.SignedBy(pending.Host) {
			g.Log.Warn("the host has forced a change without its signatures", "change", c.ID, "action", c.Action, "customer", c.Customer)
		} else if c.SignedAt.IsZero() || c.Issues != "" {
			continue
		}
		if err := g.advance(ctx, c, nil, account.SecretHash{}); err != nil && !errors.Is(err, ErrVoid) && !errors.Is(err, ErrEnded) {
			return err
		}
	}
	return err
}

// takeOver records that an abandoned change was made, or else reopens it.
func (g *Gate) takeOver(ctx context.Context, seen *pending.Change) error {
	directory, err := g.directory(ctx)
	if err != nil {
		return err
	}
	made := false
	if kind := g.kinds[seen.Action]; kind != nil {
		if made, err = kind.madeStored(ctx, directory, seen); err != nil {
			return err
		}
	}
	g.Log.Warn("a node stopped while it made a change", "change", seen.ID, "action", seen.Action, "made", made)
	_, err = g.Journal.EditPendingChange(ctx, seen.ID, func(c *pending.Change) ([]audit.Entry, error) {
		switch {
		case c.State != pending.Signed || !c.SignedAt.Equal(seen.SignedAt):
			return nil, ErrEnded
		case made:
			c.State = pending.Applied
		default:
			c.Reopen()
		}
		return nil, nil
	})
	return err
}
