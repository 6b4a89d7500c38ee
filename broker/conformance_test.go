package broker_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/broker/rabbitmq"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestMain(m *testing.M) {
	before := goleak.IgnoreCurrent()
	code := rig.Main(m)
	if err := goleak.Find(before); code == 0 && err != nil {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

type backEnd interface {
	Publish(ctx context.Context, lane broker.Lane, m broker.Message) (broker.Confirm, error)
	Consume(ctx context.Context, lane broker.Lane, prefetch int) <-chan broker.Delivery
	Depth(ctx context.Context) (broker.Depth, error)
	DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error
	Check(ctx context.Context) error
	Close() error
}

// A subject is one broker, which can be closed and opened again on the same queues.
type subject struct {
	backEnd
	t *testing.T
	// idsOnly is set for a back end that keeps no bodies.
	idsOnly bool
	open    func() (backEnd, error)
	ctx     context.Context //nolint:containedctx // It ends the consumers of this opening.
	cancel  context.CancelFunc
	deliver map[broker.Lane]<-chan broker.Delivery
}

func (s *subject) reopen() {
	s.close()
	var err error
	s.backEnd, err = s.open()
	rig.Must(s.t, err)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.deliver = map[broker.Lane]<-chan broker.Delivery{}
}

func (s *subject) close() {
	if s.backEnd != nil {
		s.cancel()
		rig.Must(s.t, s.Close())
	}
}

func (s *subject) publish(lane broker.Lane, ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		confirm, err := s.Publish(s.ctx, lane, broker.Message{ID: id, CorrelationID: "batch", Body: []byte("body of " + id)})
		rig.Must(s.t, err)
		rig.Must(s.t, confirm())
	}
}

func (s *subject) receive(lane broker.Lane, id string) broker.Delivery {
	s.t.Helper()
	if s.deliver[lane] == nil {
		s.deliver[lane] = s.Consume(s.ctx, lane, 10)
	}
	select {
	case d := <-s.deliver[lane]:
		rig.Equal(s.t, "ids", d.ID+" "+d.CorrelationID, id+" batch")
		if !s.idsOnly {
			rig.Equal(s.t, "body", string(d.Body), "body of "+id)
		}
		return d
	case <-time.After(rig.WaitTimeout):
		s.t.Fatalf("%s was not delivered", id)
		return broker.Delivery{}
	}
}

func (s *subject) awaitDepth(items, express, dead int) {
	s.t.Helper()
	rig.Await(s.t, "the depths", func() (broker.Depth, bool) {
		d, err := s.Depth(s.ctx)
		return d, err == nil && d.Messages[broker.Items] == items && d.Messages[broker.Express] == express && d.Dead == dead
	})
}

func (s *subject) deadLetters(before time.Time) (ids string) {
	s.t.Helper()
	rig.Must(s.t, s.DropDeadLetters(s.ctx, before, func(m broker.Message) { ids += m.ID }))
	return ids
}

var behaviours = map[string]func(*testing.T, *subject){
	"a confirmed message survives a restart, in order": func(_ *testing.T, s *subject) {
		s.publish(broker.Items, "a", "b", "c")
		s.reopen()
		s.awaitDepth(3, 0, 0)
		for _, id := range []string{"a", "b", "c"} {
			s.receive(broker.Items, id)
		}
	},
	"an acked message is gone, and an unacked one comes again": func(t *testing.T, s *subject) {
		s.publish(broker.Items, "a", "b")
		a := s.receive(broker.Items, "a")
		rig.Equal(t, "redelivered at first", a.Redelivered, false)
		s.receive(broker.Items, "b")
		rig.Must(t, a.Ack())
		s.awaitDepth(0, 0, 0)
		s.reopen()
		s.awaitDepth(1, 0, 0)
		rig.Equal(t, "redelivered", s.receive(broker.Items, "b").Redelivered, true)
	},
	"a dead letter goes alone, and stays": func(t *testing.T, s *subject) {
		s.publish(broker.Items, "a", "b", "c")
		rig.Must(t, s.receive(broker.Items, "a").Ack())
		rig.Must(t, s.receive(broker.Items, "b").DeadLetter())
		rig.Must(t, s.receive(broker.Items, "c").Ack())
		s.awaitDepth(0, 0, 1)
		s.reopen()
		// RabbitMQ 4 would drop it at the 21st look.
		for range 25 {
			rig.Equal(t, "letters older than an hour", s.deadLetters(time.Now().Add(-time.Hour)), "")
		}
		s.awaitDepth(0, 0, 1)
		rig.Equal(t, "dead letters", s.deadLetters(time.Now().Add(time.Hour)), "b")
		s.awaitDepth(0, 0, 0)
	},
	"redelivery has no limit": func(_ *testing.T, s *subject) {
		s.publish(broker.Items, "a")
		for range 25 {
			s.receive(broker.Items, "a")
			s.reopen()
		}
		s.awaitDepth(1, 0, 0)
	},
	"the lanes are apart, and share the dead letters": func(t *testing.T, s *subject) {
		s.publish(broker.Items, "a")
		s.publish(broker.Express, "b")
		s.awaitDepth(1, 1, 0)
		rig.Must(t, s.receive(broker.Express, "b").DeadLetter())
		s.awaitDepth(1, 0, 1)
	},
	"every lane keeps its own messages over a restart": func(t *testing.T, s *subject) {
		for _, lane := range broker.Lanes {
			s.publish(lane, lane.String())
		}
		s.reopen()
		depth, err := s.Depth(s.ctx)
		rig.Must(t, err)
		rig.Equal(t, "waiting and dead", fmt.Sprint(depth.Waiting(), depth.Dead), fmt.Sprint(len(broker.Lanes), 0))
		for _, lane := range broker.Lanes {
			s.receive(lane, lane.String())
		}
	},
	"a waiting consumer gets what comes, and ends with its context": func(t *testing.T, s *subject) {
		rig.Must(t, s.Check(s.ctx))
		deliveries := s.Consume(s.ctx, broker.Items, 1)
		s.deliver[broker.Items] = deliveries
		rig.Await(t, "a consumer", func() (broker.Depth, bool) {
			d, _ := s.Depth(s.ctx)
			return d, d.Consumed[broker.Items]
		})
		s.publish(broker.Items, "a")
		a := s.receive(broker.Items, "a")
		s.cancel()
		_, open := <-deliveries
		rig.Equal(t, "open", open, false)
		rig.Must(t, a.DeadLetter())
		s.reopen()
		s.awaitDepth(0, 0, 1)
	},
}

func TestConformance(t *testing.T) {
	for backEndName, opener := range map[string]func(*testing.T) func() (backEnd, error){
		"embedded": func(t *testing.T) func() (backEnd, error) {
			path := filepath.Join(t.TempDir(), "queue.db")
			return func() (backEnd, error) { return embedded.Open(path) }
		},
		"rabbitmq": func(t *testing.T) func() (backEnd, error) {
			config := configOf(rig.NewQueues(t, rig.AMQP(t)))
			return func() (backEnd, error) { return rabbitmq.Open(config) }
		},
	} {
		for name, behaviour := range behaviours {
			t.Run(backEndName+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := &subject{t: t, open: opener(t), idsOnly: backEndName == "embedded"}
				s.reopen()
				defer s.close()
				behaviour(t, s)
			})
		}
	}
}

func configOf(q *rig.Queues) rabbitmq.Config {
	return rabbitmq.Config{URL: q.URL, Prefix: q.Prefix, Owner: "journal-1", Log: slog.New(slog.DiscardHandler)}
}
