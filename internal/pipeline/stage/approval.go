package stage

import (
	"context"
	"iter"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
	"github.com/remessa/remessa/internal/payment/unusual"
	"github.com/remessa/remessa/message"
)

// groundsFor finds the grounds for approval that depend on the payer's other batches. The door cannot
// judge those, since two batches may arrive at once; they are staged one after the other.
// entries are the batch's, with their repeats judged. Only batches that are visible make a payee known.
func groundsFor(
	ctx context.Context, j *journal.Journal, b *payment.BatchHeader, entries iter.Seq2[*payment.Entry, error], visible func(*payment.BatchHeader) bool,
) (grounds payment.Grounds, err error) {
	if b.NeedsApproval {
		return 0, nil // It waits for its total anyway.
	}
	policy, err := j.PolicyInForce(ctx, b.Customer)
	if err != nil {
		return 0, err
	}
	if limit := policy.DailyAboveCents; limit > 0 {
		own := approval.Totals{}
		for e, err := range entries {
			if err != nil {
				return 0, err
			}
			own.AddPayment(e)
		}
		others, err := j.UnapprovedBeside(ctx, b)
		if err != nil {
			return 0, err
		}
		if own.Pass(limit, others) {
			grounds |= payment.GroundDaily
		}
	}
	if limit := policy.ChangedAboveCents; limit > 0 {
		most, err := unusual.MostToNewDestination(entries, limit, j.PayeeHistory(ctx, b, visible))
		if err != nil {
			return 0, err
		}
		if most > limit {
			grounds |= payment.GroundChanged
		}
	}
	return grounds, nil
}

// applyPolicy holds a batch that must wait for approval. The grounds are stored first, since after
// a crash the half that is not yet held might fit the limit.
func (s *Stager) applyPolicy(ctx context.Context, b *payment.Batch) error {
	if b.Grounds == 0 {
		grounds, err := groundsFor(ctx, s.Journal, &b.BatchHeader, s.Journal.Staged(ctx, &b.BatchHeader), journal.AnyBatch)
		if err != nil || grounds == 0 {
			return err
		}
		if err := s.Journal.SetGrounds(ctx, &b.BatchHeader, grounds); err != nil {
			return err
		}
	}
	for numbers := range chunksOf(&b.BatchHeader) {
		err := s.Journal.EditUnsealed(ctx, &b.BatchHeader, numbers, func(editor *journal.Editor) error {
			return editor.Each(numbers, func(e *payment.Entry) error {
				e.AwaitApproval()
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// chunksOf yields the numbers of a batch's payments, a transaction's worth at a time.
func chunksOf(b *payment.BatchHeader) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		for first := b.First; first <= b.Last(); first += chunkSize {
			numbers := make([]int64, min(chunkSize, b.Last()-first+1))
			for i := range numbers {
				numbers[i] = first + int64(i)
			}
			if !yield(numbers) {
				return
			}
		}
	}
}

// foreseeApproval makes the batch await approval if it would, and tells its sender why, and whether too few are left to sign it.
func (p *Previewer) foreseeApproval(ctx context.Context, run *previewRun) (err error) {
	b, visible := run.batch, journal.AnyBatch
	if b.Confined() {
		visible = b.MaySee
	}
	if b.Grounds, err = groundsFor(ctx, p.journal, &b.BatchHeader, run.withoutCopies(), visible); err != nil || !b.TakesApproval() {
		return err
	}
	note := func(m message.Message) { run.result.Notes = append(run.result.Notes, m) }
	run.result.WaitsBecause, b.NeedsApproval = b.WaitsOn().List(), true
	for _, ground := range run.result.WaitsBecause {
		note(message.New("it will wait for approval, since %s", ground.Message()))
	}
	if p.Approvers == nil {
		return nil
	}
	approvers, err := p.Approvers(ctx, &b.BatchHeader)
	if len(approvers) < b.SignaturesNeeded {
		note(message.New("too few approvers are left who did not send this batch: it needs %d, and has %d", b.SignaturesNeeded, len(approvers)))
	}
	return err
}

// withoutCopies yields the file's payments, less those that an earlier batch pays.
func (run *previewRun) withoutCopies() iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		repeats := run.match.Repeats
		for e, err := range run.entries() {
			isCopy := false
			if err == nil && len(repeats) > 0 && repeats[0].Number == e.Number {
				isCopy, repeats = repeats[0].IsCopy, repeats[1:]
			}
			if !isCopy && !yield(e, err) {
				return
			}
		}
	}
}
