package rabbitmq

import (
	"context"
	"errors"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
)

// Consume delivers a lane's messages, with at most prefetch of them unsettled,
// across reconnections. The channel closes when ctx ends; deliveries already
// received can be settled until Close.
func (b *Broker) Consume(ctx context.Context, lane broker.Lane, prefetch int) <-chan broker.Delivery {
	out := make(chan broker.Delivery)
	b.done.Go(func() {
		defer close(out)
		for {
			s, changed, err := b.current()
			if err == nil {
				if err := s.consume(ctx, b.names.lanes[lane], prefetch, out); err != nil {
					s.fail(err)
				}
			}
			select {
			case <-ctx.Done():
				return
			case <-changed:
			}
		}
	})
	return out
}

func (s *session) consume(ctx context.Context, queue string, prefetch int, out chan<- broker.Delivery) error {
	ch, err := s.consuming.Channel()
	if err != nil {
		return err
	}
	if err := ch.Qos(prefetch, 0, false); err != nil {
		return err
	}
	deliveries, err := ch.Consume(queue, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	acks := newAcker(ch, prefetch)
	s.flushAtClose(acks)
	for {
		select {
		case <-ctx.Done():
			return nil
		case d, open := <-deliveries:
			if !open {
				return errors.New("the consumer of " + queue + " was cancelled")
			}
			select {
			case <-ctx.Done():
				return nil
			case out <- newDelivery(acks, &d):
			}
		}
	}
}

func newDelivery(acks *acker, d *amqp.Delivery) broker.Delivery {
	tag := d.DeliveryTag
	acks.delivered(tag)
	return broker.Delivery{
		Message:     messageOf(d),
		Redelivered: d.Redelivered,
		Ack:         func() error { return acks.ack(tag) },
		DeadLetter:  func() error { return acks.reject(tag) },
	}
}

func messageOf(d *amqp.Delivery) broker.Message {
	return broker.Message{ID: d.MessageId, CorrelationID: d.CorrelationId, Body: d.Body}
}
