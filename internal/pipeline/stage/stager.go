// Package stage enters the payments of an accepted batch in the journal, and gives each its first
// state. It goes on from wherever a crash left it. A preview takes the same step on a draft.
package stage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/pipeline/pay"
)

const (
	// chunkSize keeps each transaction short enough for settlement to get its turn.
	chunkSize = 1_000
	pollEvery = 500 * time.Millisecond

	// triesToSetAside is how many times in a row a batch must fail, while the journal
	// is healthy, before the batch itself is taken to be the cause.
	triesToSetAside = 3
	// setAsideFor is how long it then waits to be tried again, in case the fault passes.
	setAsideFor = time.Minute
)

// A Matcher finds the repeats in a new batch, as [repeat.Find] does.
type Matcher func(r *payment.Rules, batch, others []repeat.Candidate, countLive repeat.LiveCounter) (repeat.Match, error)

// A Stager works through batches one at a time, in order of acceptance. That
// order is what "earlier" means for instructions and repeats, also between two
// files that arrive at the same moment on different machines. It matters only
// within a payer, so other payers' smaller batches may pass a large one.
type Stager struct {
	Journal *journal.Journal
	Rules   *payment.Rules
	// Matcher, if set, replaces [repeat.Find].
	Matcher   Matcher
	Inquirer  *pay.Inquirer
	WithLease loop.WithLease
	Now       func() time.Time
	Log       *slog.Logger

	// failingBatch is the batch that failed last, and failures
	// counts its consecutive failures.
	failingBatch payment.BatchNo
	failures     int
	// caughtUp is set once this process has found no batch waiting.
	caughtUp bool
}

// Run stages batches until ctx ends.
func (s *Stager) Run(ctx context.Context) {
	loop.Loop{Name: "split a batch", Every: pollEvery, Wake: s.Journal.Admitted, Log: s.Log}.Run(ctx, func(ctx context.Context) error {
		busy, err := s.hasWork(ctx)
		if busy {
			err = s.WithLease(ctx, "stage", s.StageAll)
		}
		if errors.Is(err, journal.ErrAlreadyDone) {
			return nil
		}
		return err
	})
}

func (s *Stager) hasWork(ctx context.Context) (bool, error) {
	_, err := s.Journal.NextUnsealed(ctx, s.Now())
	if !errors.Is(err, payment.ErrNotFound) {
		return err == nil, err
	}
	s.caughtUp = true
	inDoubt, err := s.Journal.InDoubt(ctx, 1)
	return len(inDoubt) > 0, err
}

// StageAll seals every batch that is waiting, and leaves no payment in doubt.
func (s *Stager) StageAll(ctx context.Context) error {
	for {
		b, err := s.Journal.NextUnsealed(ctx, s.Now())
		if errors.Is(err, payment.ErrNotFound) {
			s.caughtUp = true
			return s.recoverAll(ctx)
		}
		if err != nil {
			return err
		}
		if err := s.stageUnlessFatal(ctx, b); err != nil {
			if err := s.setAsideIfAtFault(ctx, b, err); err != nil {
				return fmt.Errorf("batch %s: %w", b.ID, err)
			}
			continue
		}
		s.Log.Info("batch split", "batchId", b.ID, "total", b.Total)
	}
}

// setAsideIfAtFault returns the failure unless it has set the batch aside.
func (s *Stager) setAsideIfAtFault(ctx context.Context, b *payment.Batch, failure error) error {
	if errors.Is(failure, errSetAside) {
		return nil
	}
	if errors.Is(failure, journal.ErrAlreadyDone) || s.Journal.Check(ctx) != nil {
		s.failures = 0
		return failure
	}
	if s.failingBatch != b.No() {
		s.failingBatch, s.failures = b.No(), 0
	}
	s.failures++
	if s.failures < triesToSetAside && b.SetAside.IsZero() {
		return failure
	}
	s.Log.Error("a batch cannot be split, and is set aside", "batchId", b.ID, "error", failure)
	// The error itself may name a host or a table, so it goes to the log alone.
	cause := payment.Cause{At: s.Now(), Actor: payment.ActorSystem, Reason: reason.StagingFailed.With()}
	if errors.Is(failure, ingest.ErrReadDifferently) {
		cause.Reason = reason.Reread.With(ingest.ErrReadDifferently)
	}
	return s.Journal.SetAside(ctx, b, cause, cause.At.Add(setAsideFor))
}

func (s *Stager) stage(ctx context.Context, b *payment.Batch) (err error) {
	defer panics.Recover(&err)
	rules, err := rulesFor(ctx, s.Journal, s.Rules, b)
	if err != nil {
		return err
	}
	hasInstructions, err := s.writeEntries(ctx, rules, b)
	if err != nil {
		return err
	}
	// After a restore, instructions and repeats are judged by what was really paid.
	if err := s.matchArchives(ctx, rules, &b.BatchHeader); err != nil {
		return err
	}
	if err := s.recoverAll(ctx); err != nil {
		return err
	}
	// Instructions come first, so that "cancel and include again" pays once.
	if hasInstructions {
		if err := s.applyInstructions(ctx, rules, b); err != nil {
			return err
		}
	}
	if isLarge(b) {
		return s.whileOthersPass(ctx, b, func() error { return s.judgeAndSeal(ctx, rules, b) })
	}
	return s.judgeAndSeal(ctx, rules, b)
}

func (s *Stager) judgeAndSeal(ctx context.Context, rules *payment.Rules, b *payment.Batch) error {
	versionOf, err := s.judgeRepeats(ctx, rules, b)
	if err != nil {
		return err
	}
	if err := s.applyPolicy(ctx, b); err != nil {
		return err
	}
	if err := s.Journal.TieDebts(ctx, &b.BatchHeader); err != nil {
		return err
	}
	return s.Journal.Seal(ctx, &b.BatchHeader, versionOf, s.Now())
}

// writeEntries writes the entries that are missing. Reading a chunk, making its rows and writing them go on side by side.
func (s *Stager) writeEntries(ctx context.Context, rules *payment.Rules, b *payment.Batch) (hasInstructions bool, err error) {
	group, groupCtx := errgroup.WithContext(ctx)
	read, made := make(chan []*payment.Entry), make(chan *journal.Chunk)
	group.Go(func() (err error) {
		defer close(read)
		defer panics.Recover(&err)
		hasInstructions, err = s.readEntries(groupCtx, rules, b, read)
		return err
	})
	group.Go(func() (err error) {
		defer close(made)
		defer panics.Recover(&err)
		for entries := range read {
			select {
			case made <- journal.NewChunk(entries):
			case <-groupCtx.Done():
			}
		}
		return nil
	})
	group.Go(func() (err error) {
		defer panics.Recover(&err)
		mayPass := isLarge(b)
		for chunk := range made {
			mayPass = mayPass && s.letOnePass(ctx)
			if err := s.Journal.Stage(ctx, chunk); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	err = group.Wait()
	return hasInstructions, err
}

func (s *Stager) readEntries(ctx context.Context, rules *payment.Rules, b *payment.Batch, chunks chan<- []*payment.Entry) (hasInstructions bool, err error) {
	var chunk []*payment.Entry
	for item, err := range ingest.Items(s.Journal.OpenBlob(ctx, b.Source), b) {
		if err != nil {
			return false, err
		}
		hasInstructions = hasInstructions || item.Instruction != nil
		if item.Sequence <= b.Staged {
			continue
		}
		entry, err := rules.NewEntry(b, &item)
		if err != nil {
			return false, err
		}
		chunk = append(chunk, entry)
		if len(chunk) < chunkSize && item.Sequence < b.Total {
			continue
		}
		select {
		case chunks <- chunk:
			chunk = nil
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	return hasInstructions, nil
}
