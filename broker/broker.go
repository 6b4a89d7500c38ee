// Package broker holds what its two back ends, rabbitmq and embedded, have in
// common. Both carry messages durably, at least once, and keep those
// that a consumer gives up on in a dead-letter queue.
package broker

// A Lane is one of the two queues that messages wait in.
type Lane int

// The lanes.
const (
	// Items is where messages normally go.
	Items Lane = iota
	// Express lets a few messages pass while Items is deep.
	Express
)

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

// Depth counts the messages that wait for a consumer, and the dead letters.
type Depth struct {
	Items, Express, Dead int
	// Consumed reports whether anyone is taking messages.
	Consumed bool
}

// Waiting is the number of messages in both lanes.
func (d Depth) Waiting() int { return d.Items + d.Express }

const (
	deepQueue = 1_000
	// Turn is the most messages that one batch puts on Express at a time.
	Turn = 100
	// LargeBatch is the size above which a batch always goes on Items.
	LargeBatch = 10_000
)

// LaneFor picks the lane for the next messages of a batch of n. Unless the batch is
// large, they take Express while Items is deep and being consumed, so that they do not wait behind it.
func (d Depth) LaneFor(n int) Lane {
	if n <= LargeBatch && d.Items >= deepQueue && d.Consumed {
		return Express
	}
	return Items
}

// TakesTurns reports whether a batch of n may use Express, but only a [Turn] at a time.
func TakesTurns(n int) bool { return n > Turn && n <= LargeBatch }

// HasRoom reports whether Express can take another turn. It is kept short, so
// that no batch waits there for the whole of another.
func (d Depth) HasRoom() bool { return d.Express < Turn }
