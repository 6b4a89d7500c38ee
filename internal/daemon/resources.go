package daemon

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/broker/rabbitmq"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/nodes"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/splitter"
)

// Queue is what the daemon needs of a broker, embedded or RabbitMQ.
type Queue interface {
	splitter.Queue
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
	for _, closeOne := range slices.Backward(r.closers) {
		err = errors.Join(err, closeOne())
	}
	return err
}

func unlessClosed(err error) error {
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

func (c *Config) listen(ctx context.Context) (net.Listener, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", c.HTTPAddr)
	if err != nil || c.TLSCert == "" {
		return listener, err
	}
	latest := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &c.latest().certificate, nil }
	return tls.NewListener(listener, &tls.Config{GetCertificate: latest, MinVersion: tls.VersionTLS12}), nil
}

const (
	firstBootRetry = 50 * time.Millisecond
	lastBootRetry  = 5 * time.Second
	// bootTries last about two minutes, which is enough for a restart or a failover.
	bootTries = 30
)

// boot opens the resources, and starts over if the connection to PostgreSQL is lost meanwhile.
// A server that has never answered is reported at once, since its address is probably wrong.
func boot(ctx context.Context, c *Config, now func() time.Time, log *slog.Logger) (*resources, error) {
	for try, wait := 1, firstBootRetry; ; try, wait = try+1, min(2*wait, lastBootRetry) {
		r, err := openResources(ctx, c, now, log)
		passing := sqldb.IsConnectionLost(err) || try > 1 && sqldb.IsUnreachable(err)
		if !passing || c.DatabaseURL == "" || try == bootTries {
			return r, err
		}
		log.Warn("lost the connection to PostgreSQL while starting; trying again", "error", err)
		if !loop.Sleep(ctx, wait) {
			return nil, err
		}
	}
}

// takeNodeSlot gives the process an id that no running process has, and that
// it gets again after a restart, so that it can take over its own work at once.
func takeNodeSlot(dir string) (id string, lock *flock.Flock, err error) {
	for n := 1; ; n++ {
		path := filepath.Join(dir, fmt.Sprintf("node-%d", n))
		lock = flock.New(path)
		free, err := lock.TryLock()
		if err != nil {
			return "", nil, err
		}
		if !free {
			continue
		}
		content, err := os.ReadFile(path)
		if err == nil && len(content) == 0 {
			content = []byte(strings.ToLower(rand.Text()))
			err = os.WriteFile(path, content, 0o600)
		}
		if err != nil {
			return "", nil, errors.Join(err, lock.Close())
		}
		return string(content), lock, nil
	}
}
