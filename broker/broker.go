// Package broker holds what its two back ends, rabbitmq and embedded, have in
// common. Both carry messages durably, at least once, and keep those
// that a consumer gives up on in a dead-letter queue.
package broker

// A Message is always stored durably.
type Message struct {
	ID, CorrelationID string
	// Body is opaque. RabbitMQ carries it for other programs to read, and the embedded queue leaves it out.
	Body []byte
}

// A Confirm waits until the broker has stored a message in its queue. After an
// error the message may or may not be there. It never waits without bound.
type Confirm func() error

// A Delivery is a message handed to a consumer. Unless Ack or DeadLetter takes
// effect, it is delivered again once the consumer has gone.
type Delivery struct {
	Message
	// Redelivered means that a consumer may have seen this message before.
	Redelivered bool
	Ack         func() error
	DeadLetter  func() error
}
