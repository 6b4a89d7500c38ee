package stage

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// An editFunc edits payments, in the journal or in a draft.
type editFunc func(ctx context.Context, numbers []int64, edit func(*journal.Editor) error) error

// An instructionApplier carries out a batch's instructions, in order, a transaction's worth at a time.
type instructionApplier struct {
	rules   *payment.Rules
	batch   *payment.Batch
	targets *repeat.Targets
	now     func() time.Time
	edit    editFunc

	waiting, toRead []int64
	found           map[int64]payment.Target
}

func newInstructionApplier(rules *payment.Rules, b *payment.Batch, candidates []repeat.Candidate, now func() time.Time, edit editFunc) *instructionApplier {
	return &instructionApplier{
		rules: rules, batch: b, targets: repeat.NewTargets(&b.BatchHeader, candidates), now: now, edit: edit, found: map[int64]payment.Target{},
	}
}

func (a *instructionApplier) add(ctx context.Context, instruction *payment.Entry) error {
	details, err := instruction.Details()
	if err != nil {
		return err
	}
	target := a.targets.Find(instruction, &details)
	a.found[instruction.Number] = target
	a.waiting, a.toRead = append(a.waiting, instruction.Number), append(a.toRead, instruction.Number, target.Number)
	if len(a.waiting) < changesPerTransaction {
		return nil
	}
	return a.apply(ctx)
}

// apply carries out those that have been added since the last call.
func (a *instructionApplier) apply(ctx context.Context) error {
	err := a.edit(ctx, a.toRead, func(editor *journal.Editor) error {
		return editor.Each(a.waiting, func(e *payment.Entry) error {
			return a.rules.Apply(e, a.found[e.Number], a.batch.AfterRestore, editor.Load, a.now())
		})
	})
	a.waiting, a.toRead = nil, nil
	clear(a.found)
	return err
}

func (s *Stager) applyInstructions(ctx context.Context, rules *payment.Rules, b *payment.Batch) error {
	candidates, err := s.Journal.Targets(ctx, &b.BatchHeader, repeat.LookbackDays(rules))
	if err != nil {
		return err
	}
	applier := newInstructionApplier(rules, b, candidates, s.Now, func(ctx context.Context, numbers []int64, edit func(*journal.Editor) error) error {
		return s.Journal.EditUnsealed(ctx, &b.BatchHeader, numbers, edit)
	})
	for instruction, err := range s.Journal.Instructions(ctx, &b.BatchHeader) {
		if err == nil {
			err = applier.add(ctx, instruction)
		}
		if err != nil {
			return err
		}
	}
	return applier.apply(ctx)
}
