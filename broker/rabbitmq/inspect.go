package rabbitmq

import (
	"context"
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
)

const inspectTimeout = 10 * time.Second

// inspect runs calls that take no context. If the server does not respond, the
// session is closed, which makes the calls return.
func inspect[T any](ctx context.Context, b *Broker, calls func(*amqp.Channel) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var none T
	s, _, err := b.current()
	if err != nil {
		return none, err
	}
	done := make(chan result, 1)
	go func() {
		s.inspecting.Lock()
		defer s.inspecting.Unlock()
		stalled := time.AfterFunc(inspectTimeout, func() { s.fail(errors.New("RabbitMQ does not answer")) })
		defer stalled.Stop()
		value, err := calls(s.inspector)
		done <- result{value, err}
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case r := <-done:
		return r.value, r.err
	}
}

// Depth asks the server for the length of each queue.
func (b *Broker) Depth(ctx context.Context) (broker.Depth, error) {
	return inspect(ctx, b, func(ch *amqp.Channel) (broker.Depth, error) {
		var depth broker.Depth
		for _, lane := range broker.Lanes {
			queue, err := ch.QueueDeclarePassive(b.names.lanes[lane], true, false, false, false, nil)
			if err != nil {
				return broker.Depth{}, err
			}
			depth.Messages[lane], depth.Consumed[lane] = queue.Messages, queue.Consumers > 0
		}
		dead, err := ch.QueueDeclarePassive(b.names.dead, true, false, false, false, nil)
		depth.Dead = dead.Messages
		return depth, err
	})
}

// Check reports why messages cannot be published now, if they cannot.
func (b *Broker) Check(ctx context.Context) error {
	if s, _, err := b.current(); err == nil && s.blocked.Load() {
		return errBlocked
	}
	_, err := b.Depth(ctx)
	return err
}

// DropDeadLetters removes, from the oldest on, those published before a time.
// It passes each to seen first.
func (b *Broker) DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error {
	for {
		dropped, err := inspect(ctx, b, func(ch *amqp.Channel) (*broker.Message, error) {
			d, ok, err := ch.Get(b.names.dead, false)
			if !ok {
				return nil, err
			}
			if !publishedAt(&d).Before(before) {
				return nil, d.Reject(true)
			}
			return new(messageOf(&d)), d.Ack(false)
		})
		if dropped == nil || err != nil {
			return err
		}
		seen(*dropped)
	}
}

// publishedAt returns a message's timestamp. Another publisher's message may have
// none, and then the time at which it was dead-lettered is used.
func publishedAt(d *amqp.Delivery) time.Time {
	if deaths, _ := d.Headers["x-death"].([]any); d.Timestamp.IsZero() && len(deaths) > 0 {
		death, _ := deaths[0].(amqp.Table)
		at, _ := death["time"].(time.Time)
		return at
	}
	return d.Timestamp
}
