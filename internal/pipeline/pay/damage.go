package pay

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
)

// DamageJournal is the journal, as the damage checker uses it.
type DamageJournal interface {
	SuspectBatches(ctx context.Context, known bool) ([]*payment.BatchHeader, error)
	RecheckPayments(ctx context.Context, b *payment.BatchHeader, hold func(*payment.Entry)) error
	RecheckFiles(ctx context.Context) error
}

// A DamageChecker follows up the damage that any reader of the journal has met. It holds the
// damaged payments of that batch, and lifts the hold once they read whole again.
type DamageChecker struct {
	Journal DamageJournal
	Rules   *payment.Rules
	Now     func() time.Time
	Log     *slog.Logger

	// recheckedAt is when all known damage was last read again.
	recheckedAt time.Time
}

const recheckDamageEvery = time.Minute

// Run checks until ctx ends.
func (c *DamageChecker) Run(ctx context.Context) {
	loop.Loop{Name: "check damaged data", Every: time.Second, Log: c.Log}.Run(ctx, c.check)
}

func (c *DamageChecker) check(ctx context.Context) error {
	recheck := c.Now().Sub(c.recheckedAt) >= recheckDamageEvery
	batches, err := c.Journal.SuspectBatches(ctx, recheck)
	if recheck && err == nil {
		c.recheckedAt = c.Now()
		err = c.Journal.RecheckFiles(ctx)
	}
	for _, b := range batches {
		err = errors.Join(err, c.Journal.RecheckPayments(ctx, b, func(e *payment.Entry) { c.Rules.HoldWhileDamaged(e, c.Now()) }))
	}
	return err
}
