package outbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/splitter"
)

const (
	outboxConcurrency = 32
	// retryAfter is how long an outbox that cannot be written is left alone.
	retryAfter = 2 * time.Second
)

// CustomersJournal is where customers' answers wait.
type CustomersJournal interface {
	Journal
	Directory(ctx context.Context) (*account.Directory, error)
	CustomersAwaitingAnswers(ctx context.Context) ([]splitter.CustomerName, error)
}

// Customers writes each customer's outbox apart from the others, so that one that fails delays nobody else.
type Customers struct {
	// Folders says where a customer's inbox and outbox are.
	Folders   func(splitter.CustomerName) (inbox, outbox folder.Place)
	Journal   CustomersJournal
	WithLease loop.WithLease
	Log       *slog.Logger

	pool     loop.Pool[splitter.CustomerName]
	failedAt sync.Map // of time.Time, by customer
}

// Run delivers until ctx ends.
func (c *Customers) Run(ctx context.Context) {
	c.pool.Size = outboxConcurrency
	loop.Loop{
		Name: "find the customers' answers", Every: time.Second, Rest: 20 * time.Millisecond,
		Wake: c.Journal.Answered, AlsoWake: c.pool.Freed.Wait, Log: c.Log,
	}.Run(ctx, c.startDeliveries)
	c.pool.Wait()
}

func (c *Customers) startDeliveries(ctx context.Context) error {
	directory, err := c.Journal.Directory(ctx)
	if err != nil || directory.Empty() {
		return err
	}
	waiting, err := c.Journal.CustomersAwaitingAnswers(ctx)
	// The order is random, so that a full pool does not always leave out the same customers.
	for _, i := range rand.Perm(len(waiting)) { //nolint:gosec // It is no secret.
		failedAt, failing := c.failedAt.Load(waiting[i])
		if !failing || time.Since(failedAt.(time.Time)) > retryAfter {
			c.pool.Go(waiting[i], func() { c.deliver(ctx, waiting[i]) })
		}
	}
	return err
}

func (c *Customers) deliver(ctx context.Context, name splitter.CustomerName) {
	err := c.writerOf(name).deliver(ctx)
	if err == nil || ctx.Err() != nil {
		c.failedAt.Delete(name)
		return
	}
	if _, failedBefore := c.failedAt.Swap(name, time.Now()); !failedBefore {
		c.Log.Error("cannot write to a customer's outbox; trying again", "customer", name, "error", err)
	}
}

func (c *Customers) writerOf(name splitter.CustomerName) *Writer {
	_, place := c.Folders(name)
	return &Writer{Customer: name, Place: place, Journal: c.Journal, WithLease: c.WithLease, Log: c.Log}
}

// Sweep is [Writer.Sweep] for every customer.
func (c *Customers) Sweep(ctx context.Context, before time.Time) error {
	directory, err := c.Journal.Directory(ctx)
	if err != nil {
		return err
	}
	for _, customer := range directory.All() {
		failure := c.writerOf(customer.Name).Sweep(before)
		if failure != nil && !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, fmt.Errorf("the outbox of customer %s: %w", customer.Name, failure))
		}
	}
	return err
}
