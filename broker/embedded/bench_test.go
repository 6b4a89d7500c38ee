package embedded_test

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// BenchmarkMessage follows a message from its publishing to its ack.
func BenchmarkMessage(b *testing.B) {
	messages := make([]broker.Message, 1000)
	batch := splitter.Batch{ID: "payroll", Total: len(messages)}
	for i := range messages {
		messages[i] = broker.Message{ID: batch.Key.PaymentID(i + 1).String(), CorrelationID: batch.ID}
	}
	for _, window := range []int{1, 256} {
		b.Run(fmt.Sprint("window-", window), func(b *testing.B) {
			q, err := embedded.Open(filepath.Join(b.TempDir(), "queue.db"))
			rig.Must(b, err)
			ctx, stop := context.WithCancel(b.Context())
			b.ResetTimer()
			var consumer sync.WaitGroup
			consumer.Go(func() {
				deliveries := q.Consume(ctx, broker.Items, 512)
				for range b.N {
					_ = (<-deliveries).Ack()
				}
			})
			rig.Must(b, splitter.Publish(ctx, q, broker.Items, window, func(yield func(broker.Message, error) bool) {
				for i := range b.N {
					if !yield(messages[i%len(messages)], nil) {
						return
					}
				}
			}, func() {}))
			consumer.Wait()
			stop()
			rig.Must(b, q.Close())
		})
	}
}
