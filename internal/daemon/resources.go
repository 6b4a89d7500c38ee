package main

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/broker/rabbitmq"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/settlement"
)

// queue is either broker.
type queue interface {
	settlement.Queue
	settlement.Consumer
	Check(ctx context.Context) error
	DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error
	Close() error
}

// resources is what a daemon holds open.
type resources struct {
	listener net.Listener
	journal  *journal.Journal
	queue    queue
	node     *journal.Node

	closeQueue func() error
	closers    []func() error
}

func openResources(ctx context.Context, c *config, now func() time.Time, log *slog.Logger) (_ *resources, err error) {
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
		return nil, fmt.Errorf("%sHTTP_ADDR: %w", envPrefix, err)
	}
	r.closers = append(r.closers, func() error { return unlessClosed(r.listener.Close()) })

	nodeID, slot, err := takeNodeSlot(c.Data)
	if err != nil {
		return nil, fmt.Errorf("%sDATA: %w", envPrefix, err)
	}
	r.closers = append(r.closers, slot.Close)
	options := journal.Options{Sandbox: c.sandbox(), Reread: ingest.Items, Now: now, Log: log}
	if r.journal, err = journal.Open(ctx, c.journal(), options); err != nil {
		return nil, fmt.Errorf("cannot open the journal (%s): %w", c.journalSetting(), err)
	}
	r.closers = append(r.closers, r.journal.Close)
	queueName, err := r.openQueue(c, nodeID, log)
	if err != nil {
		return nil, err
	}
	r.closeQueue = sync.OnceValue(r.queue.Close)
	r.closers = append(r.closers, r.closeQueue)

	r.node, err = r.journal.Join(ctx, nodeID, queueName)
	if errors.As(err, new(*journal.QueueConflict)) {
		return nil, fmt.Errorf("%w: processes that share a journal need one RabbitMQ, with the same %sAMQP_URL and prefix", err, envPrefix)
	}
	return r, err
}

func (r *resources) openQueue(c *config, nodeID string, log *slog.Logger) (name string, err error) {
	if c.AMQPURL == "" {
		r.queue, err = embedded.Open(filepath.Join(c.Data, fmt.Sprintf("queue-%.8s.db", r.journal.ID())))
		if errors.Is(err, embedded.ErrInUse) {
			err = fmt.Errorf("%w: to run several processes, set %sAMQP_URL", err, envPrefix)
		}
		return fmt.Sprintf("its own embedded queue (node %.8s)", nodeID), err
	}
	r.queue, err = rabbitmq.Open(rabbitmq.Config{URL: c.AMQPURL, Prefix: c.AMQPPrefix, Owner: r.journal.ID(), Log: log})
	switch {
	case errors.Is(err, rabbitmq.ErrOtherOwner):
		err = fmt.Errorf("%w: use that journal (%s), or another %sAMQP_PREFIX; if it is gone for good, delete its queues",
			err, c.journalSetting(), envPrefix)
	case err != nil:
		err = fmt.Errorf("%sAMQP_URL: %w", envPrefix, err)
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

func (c *config) journalSetting() string {
	if c.DatabaseURL != "" {
		return envPrefix + "DATABASE_URL"
	}
	return envPrefix + "DATA"
}

func (c *config) rejectedDir() string { return filepath.Join(c.Data, "rejected") }

// makeFolders closes the data folder to other users, and opens a new inbox and
// outbox to the daemon's group, for the sender's account.
func (c *config) makeFolders() error {
	if err := errors.Join(os.MkdirAll(c.rejectedDir(), 0o700), os.Chmod(c.Data, 0o700)); err != nil { //nolint:gosec // It is a folder.
		return fmt.Errorf("%sDATA: %w", envPrefix, err)
	}
	for _, folder := range []struct {
		setting, path string
		used          bool
	}{{"INBOX", c.Inbox, c.has(roleIngest)}, {"OUTBOX", c.outbox(), c.delivers()}} {
		info, err := os.Stat(folder.path)
		switch {
		case !folder.used:
			continue
		case errors.Is(err, fs.ErrNotExist):
			err = errors.Join(os.MkdirAll(folder.path, 0o750), os.Chmod(folder.path, 0o770|fs.ModeSetgid))
		case err == nil && !info.IsDir():
			err = errors.New("it is not a folder")
		}
		if err != nil {
			return fmt.Errorf("%s%s: %w", envPrefix, folder.setting, err)
		}
	}
	return nil
}

func (c *config) listen(ctx context.Context) (net.Listener, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", c.HTTPAddr)
	if err != nil || c.TLSCert == "" {
		return listener, err
	}
	certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}), nil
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
