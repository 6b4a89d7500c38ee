// Package dispatch takes an accepted batch to the queue. The [Stager] enters
// its items in the journal and fixes their verdicts; the [Publisher] then
// publishes them behind a cursor. Both go on from wherever a crash left them.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/loop"
	"github.com/remessa/remessa/splitter"
)

const (
	// chunkSize keeps each transaction short enough for settlement to get its turn.
	chunkSize = 2_000
	pollEvery = 500 * time.Millisecond
)

// A Stager works through batches one at a time, in order of acceptance. That
// order is what "earlier" means for instructions and repeats, also between two
// files that arrive at the same moment on different machines.
type Stager struct {
	Journal *journal.Journal
	Rules   *lifecycle.Rules
	Lead    loop.Lead
	Now     func() time.Time
	Log     *slog.Logger
}

// Run stages batches until ctx ends.
func (s *Stager) Run(ctx context.Context) {
	loop.Loop{Name: "split a batch", Every: pollEvery, Wake: s.Journal.Admitted, Log: s.Log}.Run(ctx, func(ctx context.Context) error {
		_, err := s.Journal.NextUnsealed(ctx)
		if err == nil {
			err = s.Lead(ctx, "stage", func() error { return s.StageAll(ctx) })
		}
		if errors.Is(err, lifecycle.ErrNotFound) || errors.Is(err, journal.ErrOvertaken) {
			return nil
		}
		return err
	})
}

// StageAll seals every batch that is waiting.
func (s *Stager) StageAll(ctx context.Context) error {
	for {
		b, err := s.Journal.NextUnsealed(ctx)
		if errors.Is(err, lifecycle.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := s.stage(ctx, b); err != nil {
			return fmt.Errorf("batch %s: %w", b.ID, err)
		}
		s.Log.Info("batch split", "batchId", b.ID, "total", b.Total)
	}
}

func (s *Stager) stage(ctx context.Context, b *lifecycle.Batch) error {
	hasInstructions, err := s.enter(ctx, b)
	if err != nil {
		return err
	}
	// Instructions come first, so that "cancel and include again" pays once.
	if hasInstructions {
		if err := s.applyInstructions(ctx, &b.Identity); err != nil {
			return err
		}
	}
	if err := s.judgeRepeats(ctx, &b.Identity); err != nil {
		return err
	}
	return s.Journal.Seal(ctx, &b.Identity, s.Now())
}

// enter writes the entries that are missing, each chunk while the next is read.
func (s *Stager) enter(ctx context.Context, b *lifecycle.Batch) (hasInstructions bool, err error) {
	var chunk []*lifecycle.Entry
	written := func() error { return nil }
	for item, err := range splitter.Split(b.Batch, ingest.Inputs(s.Journal.OpenBlob(ctx, b.Source), b.Format, b.Payer)) {
		if err != nil {
			return false, err
		}
		hasInstructions = hasInstructions || item.Instruction != nil
		if item.Sequence <= b.Staged {
			continue
		}
		entry, err := s.Rules.NewEntry(b, &item)
		if err != nil {
			return false, err
		}
		if chunk = append(chunk, entry); len(chunk) == chunkSize || item.Sequence == b.Total {
			if err := written(); err != nil {
				return false, err
			}
			written, chunk = s.Journal.Stage(ctx, chunk), nil
		}
	}
	return hasInstructions, written()
}

func (s *Stager) applyInstructions(ctx context.Context, b *lifecycle.Identity) error {
	var page []*lifecycle.Entry
	for instruction, err := range s.Journal.Instructions(ctx, b) {
		if err != nil {
			return err
		}
		if page = append(page, instruction); len(page) == journal.ReferencesPerLookup {
			if err := s.apply(ctx, b, page); err != nil {
				return err
			}
			page = nil
		}
	}
	return s.apply(ctx, b, page)
}

func (s *Stager) apply(ctx context.Context, b *lifecycle.Identity, instructions []*lifecycle.Entry) error {
	var references []string
	for _, instruction := range instructions {
		if instruction.Reference != "" {
			references = append(references, instruction.Reference)
		}
	}
	open, err := s.Journal.OpenByReference(ctx, b, references)
	if err != nil {
		return err
	}
	for _, instruction := range instructions {
		order, err := instruction.Order()
		if err != nil {
			return err
		}
		candidates := open[instruction.Reference]
		if quoted := order.Instruction.BankReference; quoted != "" {
			number, _ := strconv.ParseInt(quoted, 10, 64) // What is not a number names no payment.
			candidates = []int64{number}
		}
		err = s.Journal.Judge(ctx, b, append([]int64{instruction.Number}, candidates...), func(entries []*lifecycle.Entry) error {
			return s.Rules.Apply(entries[0], entries[1:], s.Now())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Stager) judgeRepeats(ctx context.Context, b *lifecycle.Identity) error {
	var repeats []lifecycle.Repeat
	record := func(atLeast int) error {
		for len(repeats) >= atLeast {
			chunk := repeats[:min(len(repeats), chunkSize)]
			numbers := make([]int64, len(chunk))
			for i, r := range chunk {
				numbers[i] = r.Number
			}
			err := s.Journal.Judge(ctx, b, numbers, func(entries []*lifecycle.Entry) error {
				for i, e := range entries {
					e.Judge(chunk[i], s.Now())
				}
				return nil
			})
			if err != nil {
				return err
			}
			repeats = repeats[len(chunk):]
		}
		return nil
	}
	err := s.Journal.EachTwinGroup(ctx, b, func(later, earlier []lifecycle.Twin) error {
		repeats = append(repeats, s.Rules.Repeats(later, earlier)...)
		return record(chunkSize)
	})
	if err != nil {
		return err
	}
	return record(1)
}
