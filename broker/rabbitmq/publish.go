package rabbitmq

import (
	"context"
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
)

const confirmTimeout = 30 * time.Second

var (
	errBlocked   = errors.New("RabbitMQ is blocking publishers: it is short of memory or disk")
	errNoConfirm = errors.New("RabbitMQ did not confirm a message")
)

// Publish sends a message, persistent and mandatory. RabbitMQ acks a message that it could not
// route as well as returning it, so any return fails the confirm.
func (b *Broker) Publish(_ context.Context, lane broker.Lane, m broker.Message) (broker.Confirm, error) {
	s, _, err := b.current()
	if err != nil {
		return nil, err
	}
	if s.blocked.Load() {
		return nil, errBlocked
	}
	confirmation, err := s.publisher.PublishWithDeferredConfirm("", b.names.lanes[lane], true, false, amqp.Publishing{
		DeliveryMode:  amqp.Persistent,
		ContentType:   "application/json",
		MessageId:     m.ID,
		CorrelationId: m.CorrelationID,
		Timestamp:     time.Now(),
		Body:          m.Body,
	})
	if err != nil {
		s.fail(err)
		return nil, err
	}
	return func() error { return s.await(confirmation) }, nil
}

func (s *session) await(confirmation *amqp.DeferredConfirmation) error {
	// In a wide window most confirms have come by now, and need no timer.
	if !confirmation.Acked() {
		timeout := time.NewTimer(confirmTimeout)
		defer timeout.Stop()
		select {
		case <-confirmation.Done():
		case <-s.failed:
			return s.err
		case <-timeout.C:
			if s.blocked.Load() {
				return errBlocked
			}
		}
	}
	if !confirmation.Acked() {
		s.fail(errNoConfirm)
		return errNoConfirm
	}
	if !<-s.routed {
		return errUnroutable
	}
	return nil
}
