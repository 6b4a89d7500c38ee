package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/broker/rabbitmq"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/nodes"
	"github.com/remessa/remessa/internal/pipeline/pay"
)

// Queue is what the daemon needs of a broker, embedded or RabbitMQ.
type Queue interface {
	pay.Queue
	pay.Consumer
	Check(ctx context.Context) error
	DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error
	Close() error
}

// resources is what a daemon holds open.
type resources struct {
	listener net.Listener
	Journal  *journal.Journal
	Queue    Queue
	node     *nodes.Node
	notes    *noteKeeper

	closeQueue func() error
	closers    []func() error
}

func openResources(ctx context.Context, c *Config, now func() time.Time, log *slog.Logger) (_ *resources, err error) {
	r := &resources{}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.close())
		}
	}()
	if err := c.makeFolders(); err != nil {
		return nil, err
	}
	if r.listener, err = c.listen(ctx); err != nil {
		return nil, fmt.Errorf("%sHTTP_ADDR: %w", EnvPrefix, err)
	}
	r.closers = append(r.closers, func() error { return unlessClosed(r.listener.Close()) })

	nodeID, slot, err := takeNodeSlot(c.Data)
	if err != nil {
		return nil, fmt.Errorf("%sDATA: %w", EnvPrefix, err)
	}
	r.closers = append(r.closers, slot.Close)
	if r.notes, err = c.openNoteKeeper(nodeID, log); err != nil {
		return nil, fmt.Errorf("%sDATA: %w", EnvPrefix, err)
	}
	r.closers = append(r.closers, r.notes.close)
	if r.Journal, err = c.openJournal(ctx, r.notes, now, log); err != nil {
		return nil, fmt.Errorf("cannot open the journal (%s): %w", c.JournalSetting(), err)
	}
	r.closers = append(r.closers, r.Journal.Close)
	if err := c.requireRailOfBackup(ctx, r.Journal); err != nil {
		return nil, err
	}
	customers, err := r.Journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.validateAgainst(customers); err != nil {
		return nil, err
	}
	queueName, err := r.openQueue(c, nodeID, log)
	if err != nil {
		return nil, err
	}
	r.closeQueue = sync.OnceValue(r.Queue.Close)
	r.closers = append(r.closers, r.closeQueue)

	r.node, err = r.Journal.Join(ctx, nodeID, queueName)
	if errors.As(err, new(*nodes.QueueConflict)) {
		return nil, fmt.Errorf("%w: processes that share a journal need one RabbitMQ, with the same %sAMQP_URL and prefix", err, EnvPrefix)
	}
	return r, err
}

func (r *resources) openQueue(c *Config, nodeID string, log *slog.Logger) (name string, err error) {
	if c.AMQPURL == "" {
		queue, err := embedded.Open(filepath.Join(c.Data, fmt.Sprintf("queue-%.8s.db", r.Journal.ID())))
		if err == nil {
			r.Queue = queue
		}
		if errors.Is(err, embedded.ErrInUse) {
			err = fmt.Errorf("%w: to run several processes, set %sAMQP_URL", err, EnvPrefix)
		}
		return fmt.Sprintf("its own embedded queue (node %.8s)", nodeID), err
	}
	r.Queue, err = rabbitmq.Open(rabbitmq.Config{URL: c.AMQPURL, Prefix: c.AMQPPrefix, Owner: r.Journal.ID(), Log: log})
	switch {
	case errors.Is(err, rabbitmq.ErrOtherOwner):
		err = fmt.Errorf("%w: use that journal (%s), or another %sAMQP_PREFIX; if it is gone for good, delete its queues",
			err, c.JournalSetting(), EnvPrefix)
	case err != nil:
		err = fmt.Errorf("%sAMQP_URL: %w", EnvPrefix, err)
	}
	return "the RabbitMQ queues " + c.AMQPPrefix + ".*", err
}

func (r *resources) close() (err error) {
	for i := len(r.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, r.closers[i]())
	}
	return err
}

func unlessClosed(err error) error {
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
