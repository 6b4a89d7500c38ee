package splitter

import (
	"context"
	"iter"

	"github.com/remessa/remessa/broker"
)

// A Publisher sends a message without waiting for the broker to take it.
type Publisher interface {
	Publish(ctx context.Context, lane broker.Lane, m broker.Message) (broker.Confirm, error)
}

// A Queue is a [Publisher] that also tells how many messages are waiting.
type Queue interface {
	Publisher
	Depth(ctx context.Context) (broker.Depth, error)
}

// Publish sends messages in order, with at most window of them unconfirmed: at
// 1, each is confirmed before the next is sent. It calls confirmed for each
// message in turn, so what has been reported is always an unbroken prefix.
//
// Once ctx ends it sends no more, but still gathers the confirms outstanding.
func Publish(
	ctx context.Context, to Publisher, lane broker.Lane, window int,
	messages iter.Seq2[broker.Message, error], confirmed func(),
) error {
	outstanding := make(chan broker.Confirm, window)
	awaitAllBut := func(n int) error {
		for len(outstanding) > n {
			if err := (<-outstanding)(); err != nil {
				return err
			}
			confirmed()
		}
		return nil
	}

	var stopped error
	// The next message is prepared here while the last one's confirm is on its way.
	for m, err := range messages {
		if err != nil {
			stopped = err
			break
		}
		if err := awaitAllBut(window - 1); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			stopped = err
			break
		}
		confirm, err := to.Publish(ctx, lane, m)
		if err != nil {
			stopped = err
			break
		}
		outstanding <- confirm
	}
	if err := awaitAllBut(0); err != nil {
		return err
	}
	return stopped
}
