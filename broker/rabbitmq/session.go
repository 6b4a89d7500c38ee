package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	heartbeat    = 5 * time.Second
	dialTimeout  = 5 * time.Second
	setupTimeout = 20 * time.Second
	closeTimeout = 2 * time.Second
)

var errUnroutable = errors.New("a message was returned: its queue is gone")

// A session is one life of the connections. Any fault ends all of it, and the
// next starts by declaring the queues again.
type session struct {
	// A broker short of memory stops reading from publishers. Consumers have
	// their own connection, so that their acks still get through.
	publishing, consuming *amqp.Connection
	publisher             *amqp.Channel
	blocked               atomic.Bool
	// routed yields true as long as no message has come back.
	routed chan bool

	inspecting sync.Mutex
	inspector  *amqp.Channel

	ackersMu sync.Mutex
	ackers   []*acker

	sockets []net.Conn
	failing sync.Once
	failed  chan struct{}
	err     error
	done    sync.WaitGroup
}

func (b *Broker) connect(ctx context.Context) (*session, error) {
	s := &session{routed: make(chan bool), failed: make(chan struct{})}
	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	if err := s.setUp(ctx, b); err != nil {
		s.fail(err)
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) setUp(ctx context.Context, b *Broker) error {
	// The client's calls take no context; closing their sockets ends them.
	var stops []func() bool
	defer func() {
		for _, stop := range stops {
			stop()
		}
	}()
	config := amqp.Config{Heartbeat: heartbeat, Dial: func(network, address string) (net.Conn, error) {
		socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		s.sockets = append(s.sockets, socket)
		stops = append(stops, context.AfterFunc(ctx, func() { _ = socket.Close() }))
		return gather(socket), socket.SetDeadline(time.Now().Add(dialTimeout)) // lifted after the handshake
	}}

	var err error
	if s.consuming, err = amqp.DialConfig(b.config.URL, config); err != nil {
		return err
	}
	if s.inspector, err = s.consuming.Channel(); err != nil {
		return err
	}
	if err := b.names.declare(s.inspector, b.config.Owner); err != nil {
		return err
	}
	if s.publishing, err = amqp.DialConfig(b.config.URL, config); err != nil {
		return err
	}
	if s.publisher, err = s.publishing.Channel(); err != nil {
		return err
	}
	s.failWith(s.inspector)
	s.failWith(s.publisher)
	returns := s.publisher.NotifyReturn(make(chan amqp.Return))
	blocks := s.publishing.NotifyBlocked(make(chan amqp.Blocking, 1))
	s.done.Go(func() { s.watchReturns(returns) })
	s.done.Go(func() {
		for block := range blocks {
			s.blocked.Store(block.Active)
		}
	})
	return s.publisher.Confirm(false)
}

// watchReturns exists because an unroutable message is acked as well as
// returned. The return comes first and the channel is unbuffered, so whoever
// reads routed after an ack learns of it.
func (s *session) watchReturns(returns <-chan amqp.Return) {
	defer close(s.routed)
	for allRouted := true; ; {
		select {
		case _, open := <-returns:
			if !open {
				return
			}
			allRouted = false
			s.fail(errUnroutable)
		case s.routed <- allRouted:
		}
	}
}

// failWith ends the session when the channel closes.
func (s *session) failWith(ch *amqp.Channel) {
	closed := ch.NotifyClose(make(chan *amqp.Error, 1))
	s.done.Go(func() {
		if err := <-closed; err != nil {
			s.fail(fmt.Errorf("connection lost: %w", err))
		}
	})
}

func (s *session) fail(err error) {
	s.failing.Do(func() {
		s.err = err
		close(s.failed)
	})
}

func (s *session) flushAtClose(a *acker) {
	s.ackersMu.Lock()
	defer s.ackersMu.Unlock()
	s.ackers = append(s.ackers, a)
}

func (s *session) close() {
	cut := func() {
		for _, socket := range s.sockets {
			_ = socket.Close()
		}
	}
	// A stalled peer must not hold up the next session, nor shutdown.
	timer := time.AfterFunc(closeTimeout, cut)
	s.ackersMu.Lock()
	for _, a := range s.ackers {
		a.flush()
	}
	s.ackersMu.Unlock()
	for _, connection := range []*amqp.Connection{s.consuming, s.publishing} {
		if connection != nil {
			_ = connection.Close()
		}
	}
	timer.Stop()
	cut()
	s.done.Wait()
}
