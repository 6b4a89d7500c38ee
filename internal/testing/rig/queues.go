package rig

import (
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
)

// Queues is one test's own queues, seen as any other client of RabbitMQ would.
type Queues struct {
	t           testing.TB
	URL, Prefix string
}

// NewQueues picks a prefix, and deletes its queues when the test ends.
func NewQueues(t testing.TB, url string) *Queues {
	t.Helper()
	q := &Queues{t: t, URL: url, Prefix: Name()}
	t.Cleanup(q.Delete)
	return q
}

// Delete removes the queues, if they exist.
func (q *Queues) Delete() {
	q.With(func(ch *amqp.Channel) {
		for _, lane := range broker.Lanes {
			_, _ = ch.QueueDelete(q.Prefix+"."+lane.String(), false, false, false)
		}
		_, _ = ch.QueueDelete(q.Prefix+".dlq", false, false, false)
		_ = ch.ExchangeDelete(q.Prefix+".dlx", false, false)
	})
}

// Env is the settings that point a daemon at the queues.
func (q *Queues) Env() []string {
	return []string{"REMESSA_AMQP_URL=" + q.URL, "REMESSA_AMQP_PREFIX=" + q.Prefix}
}

// With calls use with a channel, and closes it afterwards.
func (q *Queues) With(use func(*amqp.Channel)) {
	q.t.Helper()
	connection, err := amqp.Dial(q.URL)
	Must(q.t, err)
	defer connection.Close()
	ch, err := connection.Channel()
	Must(q.t, err)
	use(ch)
}

// Depth counts the messages ready in one queue, such as "items" or "dlq".
func (q *Queues) Depth(name string) (depth int) {
	q.t.Helper()
	q.With(func(ch *amqp.Channel) {
		queue, err := ch.QueueDeclarePassive(q.Prefix+"."+name, true, false, false, false, nil)
		Must(q.t, err)
		depth = queue.Messages
	})
	return depth
}

// Waiting counts the messages ready in all the lanes.
func (q *Queues) Waiting() (n int) {
	q.t.Helper()
	for _, lane := range broker.Lanes {
		n += q.Depth(lane.String())
	}
	return n
}

// AwaitDepth waits until a queue has at least n messages.
func (q *Queues) AwaitDepth(name string, n int) {
	q.t.Helper()
	Await(q.t, "messages in "+name, func() (int, bool) {
		depth := q.Depth(name)
		return depth, depth >= n
	})
}

// Multiply replaces each message that is ready in a queue with several copies in a row.
func (q *Queues) Multiply(name string, copies int) {
	q.t.Helper()
	messages := q.Drain(name)
	q.With(func(ch *amqp.Channel) {
		for _, m := range messages {
			for range copies {
				q.Publish(ch, name, amqp.Publishing{
					DeliveryMode: amqp.Persistent, MessageId: m.MessageId, CorrelationId: m.CorrelationId, Body: m.Body,
				})
			}
		}
	})
}

// Drain takes every message out of a queue.
func (q *Queues) Drain(name string) (messages []amqp.Delivery) {
	q.t.Helper()
	q.With(func(ch *amqp.Channel) {
		for {
			message, ok, err := ch.Get(q.Prefix+"."+name, true)
			Must(q.t, err)
			if !ok {
				return
			}
			messages = append(messages, message)
		}
	})
	return messages
}

// Publish waits for the confirm, since a quorum queue may drop what is unconfirmed when its channel closes.
func (q *Queues) Publish(ch *amqp.Channel, name string, m amqp.Publishing) {
	q.t.Helper()
	Must(q.t, ch.Confirm(false))
	confirm, err := ch.PublishWithDeferredConfirm("", q.Prefix+"."+name, false, false, m)
	Must(q.t, err)
	Equal(q.t, "the message was confirmed", confirm.Wait(), true)
}
