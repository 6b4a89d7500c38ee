package stage

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

const (
	// crashesToSetAside is how many processes must die while staging a batch, with no progress
	// between them, before the batch is taken to be the cause.
	crashesToSetAside = 3
	// The deaths may have had another cause, so the batch is soon tried again. Each further
	// death makes the wait four times as long, up to about 11 hours.
	firstWaitAfterCrashes = 10 * time.Second
	maxWaitIncreases      = 6
)

var errSetAside = errors.New("the batch is set aside")

// stageUnlessFatal stages a batch. If processes keep dying of it, for want of memory say, it sets
// the batch aside instead and returns errSetAside.
//
// Recording a try costs a commit, so a process that has caught up does not record first tries. If
// that process dies in a first try, the next process has not caught up yet, and so records its try.
func (s *Stager) stageUnlessFatal(ctx context.Context, b *payment.Batch) error {
	if s.caughtUp && b.SetAside.IsZero() {
		return s.stage(ctx, b)
	}
	crashes, err := s.Journal.BeginStaging(ctx, &b.BatchHeader)
	switch {
	case err != nil:
		return err
	case crashes < crashesToSetAside:
		err = s.stage(ctx, b)
	default:
		err = s.setAsideAfterCrashes(ctx, b, crashes)
	}
	if err == nil {
		return nil
	}
	// This runs at an orderly stop too, which must not count as a death.
	return errors.Join(err, s.Journal.EndStaging(context.WithoutCancel(ctx), &b.BatchHeader))
}

func (s *Stager) setAsideAfterCrashes(ctx context.Context, b *payment.Batch, crashes int) error {
	wait := firstWaitAfterCrashes << (2 * min(crashes-crashesToSetAside, maxWaitIncreases))
	s.Log.Error("the process keeps dying while it splits a batch, which is set aside", "batchId", b.ID, "crashes", crashes, "retryIn", wait)
	cause := payment.Cause{At: s.Now(), Actor: payment.ActorSystem, Reason: reason.StagingCrashed.With()}
	if err := s.Journal.SetAside(ctx, b, cause, cause.At.Add(wait)); err != nil {
		return err
	}
	return errSetAside
}
