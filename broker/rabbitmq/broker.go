// Package rabbitmq carries messages on durable quorum queues, on RabbitMQ 3.10
// to 4.x. It remakes a lost connection, and the queues, by itself.
package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// ErrOtherOwner means that the queues were made for another owner.
var ErrOtherOwner = errors.New("the queues belong to another journal")

// Config says where the queues are.
type Config struct {
	URL string
	// Prefix starts the name of each queue.
	Prefix string
	// Owner is recorded on the queues, which then refuse any other.
	Owner string
	Log   *slog.Logger
}

// IsURL reports whether s can be a Config's URL.
func IsURL(s string) bool {
	_, err := amqp.ParseURI(s)
	return err == nil
}

// Broker is a connection to RabbitMQ that reconnects when it is lost.
type Broker struct {
	config Config
	names  *names
	stop   context.CancelFunc
	done   sync.WaitGroup

	mu      sync.Mutex
	session *session // nil while disconnected
	lastErr error
	changed chan struct{} // closed when session changes
}

// Open connects. A server that cannot be reached is no error, and is tried
// again until Close; one that refuses the credentials or the queues is an error.
func Open(config Config) (*Broker, error) {
	b := &Broker{config: config, names: namesOf(config.Prefix), changed: make(chan struct{})}
	ctx, stop := context.WithCancel(context.Background())
	first, err := b.connect(ctx)
	if errors.Is(err, amqp.ErrCredentials) || errors.Is(err, amqp.ErrVhost) {
		// The client gives these errors for any connection that ends during the handshake, even by a reset.
		first, err = b.connect(ctx)
	}
	var refusal *amqp.Error
	if errors.Is(err, ErrOtherOwner) ||
		errors.As(err, &refusal) && (refusal.Code == amqp.AccessRefused || refusal.Code == amqp.PreconditionFailed) {
		stop()
		return nil, err
	}
	b.stop = stop
	b.set(first, err)
	b.done.Go(func() { b.keepConnected(ctx, first) })
	return b, nil
}

// Close disconnects. What was delivered and not yet settled goes back to its queue.
func (b *Broker) Close() error {
	b.stop()
	b.done.Wait()
	return nil
}

func (b *Broker) keepConnected(ctx context.Context, s *session) {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		if s != nil {
			select {
			case <-ctx.Done():
				s.fail(errors.New("closed"))
			case <-s.failed:
				b.set(nil, s.err)
			}
			s.close()
			wait = firstRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		var err error
		s, err = b.connect(ctx)
		b.set(s, err)
	}
}

func (b *Broker) set(s *session, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case err == nil:
		b.config.Log.Info("connected to RabbitMQ", "queue", b.names.lanes[broker.Items])
	case b.lastErr == nil || errors.Is(err, ErrOtherOwner):
		b.config.Log.Error("no connection to RabbitMQ; trying again", "error", err)
	}
	b.session, b.lastErr = s, err
	close(b.changed)
	b.changed = make(chan struct{})
}

// current returns the live session, or an error and a signal to try again.
func (b *Broker) current() (*session, <-chan struct{}, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.session == nil {
		return nil, b.changed, fmt.Errorf("not connected to RabbitMQ: %w", b.lastErr)
	}
	return b.session, b.changed, nil
}
