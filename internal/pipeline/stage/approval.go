package stage

import (
	"context"
	"iter"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
	"github.com/remessa/remessa/message"
)

// A policyJudge finds the grounds for approval that depend on the payer's other batches. The door
// cannot judge those, since two batches may arrive at once; they are staged one after the other.
type policyJudge struct {
	journal *journal.Journal
	batch   *payment.Batch
	policy  account.ApprovalPolicy
	own     approval.Totals
}

func newPolicyJudge(ctx context.Context, j *journal.Journal, b *payment.Batch) (*policyJudge, error) {
	policy, err := j.PolicyInForce(ctx, b.Customer)
	return &policyJudge{journal: j, batch: b, policy: policy, own: approval.Totals{}}, err
}

// isNeeded is false for a batch that waits for its total anyway.
func (p *policyJudge) isNeeded() bool {
	return !p.batch.NeedsApproval && (p.policy.DailyAboveCents > 0 || p.policy.ChangedAboveCents > 0)
}

// add takes the batch's next payments, as they stand once its repeats are judged.
func (p *policyJudge) add(ctx context.Context, chunk []*payment.Entry) error {
	if !p.isNeeded() {
		return nil
	}
	for _, e := range chunk {
		p.own.AddPayment(e)
	}
	return nil
}

func (p *policyJudge) grounds(ctx context.Context) (grounds payment.Grounds, err error) {
	if !p.isNeeded() || p.policy.DailyAboveCents == 0 {
		return grounds, nil
	}
	others, err := p.journal.UnapprovedBeside(ctx, &p.batch.BatchHeader)
	if p.own.Pass(p.policy.DailyAboveCents, others) {
		grounds |= payment.GroundDaily
	}
	return grounds, err
}

// applyPolicy holds a batch that must wait for approval. The grounds are stored first, since after
// a crash the half that is not yet held might fit the limit.
func (s *Stager) applyPolicy(ctx context.Context, b *payment.Batch) (err error) {
	if b.Grounds == 0 {
		grounds, err := s.findGrounds(ctx, b)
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

func (s *Stager) findGrounds(ctx context.Context, b *payment.Batch) (payment.Grounds, error) {
	judge, err := newPolicyJudge(ctx, s.Journal, b)
	if err != nil || !judge.isNeeded() {
		return 0, err
	}
	for numbers := range chunksOf(&b.BatchHeader) {
		var chunk []*payment.Entry
		err := s.Journal.DryRunEdit(ctx, numbers, func(editor *journal.Editor) error {
			return editor.Each(numbers, func(e *payment.Entry) error {
				chunk = append(chunk, e)
				return nil
			})
		})
		if err == nil {
			err = judge.add(ctx, chunk)
		}
		if err != nil {
			return 0, err
		}
	}
	return judge.grounds(ctx)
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

// approvalNotes tell the sender of a batch that would wait why, and whether anyone is left to sign it.
func (p *Previewer) approvalNotes(ctx context.Context, b *payment.Batch, grounds payment.Grounds) (notes []message.Message, err error) {
	for _, ground := range grounds.List() {
		notes = append(notes, message.New("it will wait for approval, since %s", ground.Message()))
	}
	if len(notes) == 0 || p.Approvers == nil {
		return notes, nil
	}
	approvers, err := p.Approvers(ctx, &b.BatchHeader)
	if len(approvers) < b.SignaturesNeeded {
		notes = append(notes, message.New("too few approvers are left who did not send this batch: it needs %d, and has %d",
			b.SignaturesNeeded, len(approvers)))
	}
	return notes, err
}
