package stage

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/kit/room"
	"github.com/remessa/remessa/internal/payment"
)

func isLarge(b *payment.Batch) bool { return b.Total > room.Small }

// letOnePass stages another payer's batch between two chunks of a large one. It reports
// false after a failure, which is left for that batch's own turn to meet and report.
func (s *Stager) letOnePass(ctx context.Context) bool {
	b, err := s.Journal.NextToPass(ctx, room.Small)
	if err != nil {
		return errors.Is(err, payment.ErrNotFound)
	}
	return s.pass(ctx, b)
}

func (s *Stager) pass(ctx context.Context, b *payment.Batch) bool {
	if s.stageUnlessFatal(ctx, b) != nil {
		return false
	}
	s.Log.Info("batch split", "batchId", b.ID, "total", b.Total)
	return true
}

// whileOthersPass judges a large batch once there is room, and meanwhile stages other customers' small ones.
// Its own customer's must wait: they share its daily limit, and one file may pay as several of its payers.
func (s *Stager) whileOthersPass(ctx context.Context, large *payment.Batch, judge func() error) error {
	judged := make(chan struct{})
	var passing sync.WaitGroup
	passing.Go(func() { s.letOthersPass(ctx, large, judged) })
	defer passing.Wait()
	defer close(judged)
	free, err := room.Take(ctx, large.Total)
	if err != nil {
		return err
	}
	defer free()
	return judge()
}

// letOthersPass returns when done closes, or after a failure, as [Stager.letOnePass] does.
func (s *Stager) letOthersPass(ctx context.Context, large *payment.Batch, done <-chan struct{}) {
	for {
		admitted := s.Journal.Admitted()
		b, err := s.Journal.NextOfOthersToPass(ctx, room.Small, large.Customer)
		wait := time.Duration(0)
		if errors.Is(err, payment.ErrNotFound) {
			wait = pollEvery
		} else if err != nil || !s.pass(ctx, b) {
			return
		}
		select {
		case <-done:
			return
		case <-admitted:
		case <-time.After(wait):
		}
	}
}
