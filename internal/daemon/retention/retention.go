// Package retention removes what is no longer needed: personal data past its
// time, and what crashes have left behind.
package retention

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
)

// leftoverAge is far longer than any file takes to be written and then referred to.
const leftoverAge = time.Hour

// requestLife is how long an action that is sent again gets its first result.
const requestLife = 24 * time.Hour

// eventLife is how long a webhook that was delivered can still be listed, and how long a notice is kept.
const eventLife = 30 * 24 * time.Hour

// Journal is the part of the journal that the cleaner uses.
type Journal interface {
	DropLooseBlobs(ctx context.Context, before time.Time) error
	DropNotices(ctx context.Context, before time.Time) error
	DropRequests(ctx context.Context, before time.Time) error
	DropWebhooks(ctx context.Context, delivered bool, before time.Time) error
	Purge(ctx context.Context, before time.Time) (int, error)
	RepeatsReach(ctx context.Context, rules *payment.Rules, now time.Time) (time.Time, error)
	DropHashes(ctx context.Context, before time.Time) (int, error)
}

// DeadLetters is the dead-letter queue.
type DeadLetters interface {
	DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error
}

// A Cleaner removes expired data at start and then every hour.
type Cleaner struct {
	Journal Journal
	Queue   DeadLetters
	Rules   *payment.Rules
	Banks   BankFolders
	// DropRejected and SweepOutbox are nil in a process with no such folder.
	DropRejected, SweepOutbox func(before time.Time) error
	// SweepCustomers is SweepOutbox for the customers' outboxes.
	SweepCustomers func(ctx context.Context, before time.Time) error
	// Days is how long personal data is kept. Zero is for ever.
	Days      int
	WithLease loop.WithLease
	Now       func() time.Time
	Log       *slog.Logger
}

// Run cleans until ctx ends.
func (c *Cleaner) Run(ctx context.Context) {
	loop.Loop{Name: "apply retention", Every: time.Hour, Log: c.Log}.Run(ctx, c.clean)
}

func (c *Cleaner) clean(ctx context.Context) error {
	stale := time.Now().Add(-leftoverAge)
	err := errors.Join(c.Journal.DropLooseBlobs(ctx, stale), c.Journal.DropRequests(ctx, time.Now().Add(-requestLife)))
	err = errors.Join(err, c.Journal.DropWebhooks(ctx, true, c.Now().Add(-eventLife)), c.Journal.DropNotices(ctx, c.Now().Add(-eventLife)))
	if c.SweepOutbox != nil {
		err = errors.Join(err, c.SweepOutbox(stale))
	}
	if c.SweepCustomers != nil {
		err = errors.Join(err, c.SweepCustomers(ctx, stale))
	}
	if c.Days == 0 {
		return errors.Join(err, c.Banks.DropPurgedCopies(ctx)) // An erasure purges files too.
	}
	expired := c.Now().AddDate(0, 0, -c.Days)
	err = errors.Join(err, c.Journal.DropWebhooks(ctx, false, expired), c.Journal.DropWebhooks(ctx, true, expired))
	if c.DropRejected != nil {
		err = errors.Join(err, c.DropRejected(expired))
	}
	err = errors.Join(err, c.WithLease(ctx, "retention", func(ctx context.Context) error { return c.purge(ctx, expired) }))
	return errors.Join(err, c.Banks.DropPurgedCopies(ctx), c.Banks.DropRejected(ctx, expired))
}

func (c *Cleaner) purge(ctx context.Context, expired time.Time) error {
	batches, purgeErr := c.Journal.Purge(ctx, expired)
	unhashed, hashErr := c.dropHashes(ctx, expired)
	deadLetters := 0
	queueErr := c.Queue.DropDeadLetters(ctx, expired, func(broker.Message) { deadLetters++ })
	if batches+unhashed+deadLetters > 0 {
		c.Log.Info("personal data past retention was removed", "batches", batches, "deadLetters", deadLetters, "batchesUnhashed", unhashed)
	}
	return errors.Join(purgeErr, hashErr, queueErr)
}

// dropHashes leaves what the rule for repeats can still reach, so that a short retention never lets a payroll be paid twice.
func (c *Cleaner) dropHashes(ctx context.Context, expired time.Time) (batches int, err error) {
	reach, err := c.Journal.RepeatsReach(ctx, c.Rules, c.Now())
	if err != nil {
		return 0, err
	}
	return c.Journal.DropHashes(ctx, slices.MinFunc([]time.Time{expired, reach}, time.Time.Compare))
}
