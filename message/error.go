package message

import "fmt"

// A Carrier can say what it is as a message. An error type implements it in order to be translated.
type Carrier interface{ Message() Message }

// Errorf is [fmt.Errorf], %w included, for an error that a person reads. The error is a [Carrier].
func Errorf(format string, values ...any) error {
	return &carried{fmt.Errorf(format, values...), Message{format, values}}
}

// Wrap returns an error that reads as the message, and in which [errors.Is] finds another. That one may be nil.
func (m Message) Wrap(err error) error { return &carried{err, m} }

type carried struct {
	wrapped error
	message Message
}

func (c *carried) Error() string    { return c.message.String() }
func (c *carried) Unwrap() error    { return c.wrapped }
func (c *carried) Message() Message { return c.message }

// Of returns the message of an error. An error that carries none, such as one from the
// operating system, gives its own text in every language. A nil error gives the empty message.
func Of(err error) Message {
	switch e := err.(type) { //nolint:errorlint // The message of a wrapped error is only a part of the text.
	case nil:
		return Message{}
	case Carrier:
		return e.Message()
	case interface{ Unwrap() []error }:
		var lines []Message
		for _, inner := range e.Unwrap() {
			lines = append(lines, Of(inner))
		}
		// errors.Join writes a line for each error. fmt.Errorf with two %w adds words of its own.
		if joined := Join("\n", lines...); joined.String() == err.Error() {
			return joined
		}
	}
	return Verbatim(err.Error())
}
