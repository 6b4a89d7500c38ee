package operator

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/message"
)

// A takeover is what a replace does to a batch besides replacing its held lines, so that it stands for the whole run.
type takeover struct {
	repeat.Omissions
	// copies will stand for their originals.
	copies []int64
	// additions are the unsent lines that are not held as repeats, and that lack one of holds.
	additions []int64
	holds     payment.Holds
	// corrections are as [repeat.Replacement.Corrections], in order.
	corrections []int64
	faulty      int
}

// planTakeover reads a batch, and any earlier versions of it.
func (s *Service) planTakeover(ctx context.Context, b *payment.Batch) (*takeover, error) {
	t, replacement := &takeover{}, repeat.NewReplacement(b.VersionOf)
	// The holds to pass on are known only once the earlier versions have been read.
	lacking := map[int64]payment.Holds{}
	for e, err := range s.journal.Entries(ctx, &b.BatchHeader, "", 0) {
		if err != nil {
			return nil, err
		}
		replacement.AddNew(e)
		if e.CouldStandForOriginal() {
			t.copies = append(t.copies, e.Number)
		}
		if e.Holds&payment.HoldRepeat == 0 && e.Unsent() {
			t.additions, lacking[e.Number] = append(t.additions, e.Number), e.Lacks(payment.AllHolds)
		}
	}
	if b.VersionOf != 0 {
		if err := s.addOtherVersions(ctx, b, replacement); err != nil {
			return nil, err
		}
		t.Omissions, t.holds, t.faulty = replacement.Omissions(), replacement.RunHolds, replacement.Faulty
		t.corrections = slices.Sorted(slices.Values(replacement.Corrections))
	}
	t.additions = slices.DeleteFunc(t.additions, func(number int64) bool { return lacking[number]&t.holds == 0 })
	return t, nil
}

func (s *Service) addOtherVersions(ctx context.Context, b *payment.Batch, replacement *repeat.Replacement) error {
	versions, err := s.journal.Versions(ctx, b.VersionOf)
	if err != nil {
		return err
	}
	for _, version := range versions {
		if version.First >= b.First {
			continue
		}
		for e, err := range s.journal.Entries(ctx, &version.BatchHeader, "", 0) {
			if err != nil {
				return err
			}
			replacement.AddEarlier(e)
		}
	}
	ordered, err := s.journal.OrderedElsewhere(ctx, b, replacement.Missing())
	replacement.AddOrderedElsewhere(ordered)
	return err
}

// replace cancels what the batch leaves out, replaces its held lines, and makes it stand for the run.
func (run *batchRun) replace(ctx context.Context) error {
	for numbers := range slices.Chunk(run.takeover.Dropped, paymentsPerChunk) {
		if err := run.edit(ctx, numbers, run.dropEach); err != nil {
			return err
		}
	}
	// If a payment that the new version leaves out could not be cancelled, an
	// unmatched line may be a correction of that very payment.
	run.decision.NothingMissing = run.decision.NothingMissing && run.result.Left.Count == 0
	run.result.Notice = run.takeover.notice()
	if err := run.applyAll(ctx); err != nil {
		return err
	}
	if run.result.ChangesNothing() && run.result.Left.Count > 0 {
		return nil // The replace is refused, so the earlier version still stands for the run.
	}
	return run.takeOver(ctx)
}

func (t *takeover) notice() message.Message {
	var notices []message.Message
	if t.faulty > 0 {
		notices = append(notices, message.New("%s in this version cannot be paid, for a fault in its fields, and what it mends "+
			"counts as left out: mend it again, and send it in a new batch", payment.Counted(t.faulty)))
	}
	if len(t.Spared) > 0 {
		notices = append(notices, message.New("another batch still orders %s that this version does not have, so the replace leaves that alone",
			payment.Counted(len(t.Spared))))
	}
	if len(notices) == 0 {
		return message.Message{}
	}
	return message.Join("; ", notices...)
}

func (run *batchRun) dropEach(_ *journal.Editor, entries []*payment.Entry) error {
	for _, e := range entries {
		var err error = payment.ErrAnothersPayment
		if run.decision.Reaches(e.Batch) {
			err = e.Drop(&run.batch.BatchHeader, run.decision.Cause)
		}
		if err != nil {
			run.leave(e, filedObstacle(e, payment.Cancel, err), message.Errorf("this version leaves out number %d of batch %s, but %w", e.Sequence(), e.Batch.ID, err))
		} else if len(e.Events) > 0 {
			run.result.addDropped(e)
		}
	}
	return nil
}

// takeOver makes the batch's copies stand for their originals, and holds its additions as the earlier version is held.
func (run *batchRun) takeOver(ctx context.Context) error {
	for numbers := range slices.Chunk(slices.Concat(run.takeover.additions, run.takeover.copies), paymentsPerChunk) {
		if err := run.edit(ctx, numbers, run.takeOverEach); err != nil {
			return err
		}
	}
	return nil
}

func (run *batchRun) takeOverEach(editor *journal.Editor, entries []*payment.Entry) error {
	for _, e := range entries {
		stands, err := e.StandForOriginal(editor.Load, run.decision.Cause)
		if err != nil {
			return err
		}
		if stands {
			run.result.Unchanged = run.result.Unchanged.Plus(e.Tally())
		}
		if e.Inherit(run.takeover.holds, run.decision.Cause); len(e.Events) > 0 {
			run.result.addChanged(e, run.decision)
		}
	}
	return nil
}

// takeOverAfter follows the replace of one line of a new version, which settles that its
// batch corrects the run. What the batch leaves out is cancelled only by a replace of all of it.
func (s *Service) takeOverAfter(ctx context.Context, e *payment.Entry, decision *payment.Decision) error {
	b, err := s.journal.Reload(ctx, e.Batch)
	if err != nil || b.VersionOf == 0 {
		return err
	}
	if err := s.journal.FillCopied(ctx, b); err != nil || len(b.Copied) > 0 {
		return err
	}
	t, err := s.planTakeover(ctx, b)
	if err != nil {
		return err
	}
	run := batchRun{Service: s, selection: &selection{takeover: t}, batch: b, decision: decision}
	return run.takeOver(ctx)
}

// ShownBy returns the payment that an entry shows and acts on: itself, unless it is a copy that stands for another.
func (s *Service) ShownBy(ctx context.Context, e *payment.Entry) (*payment.Entry, error) {
	if e.StandsFor() == 0 {
		return e, nil
	}
	return s.journal.Entry(ctx, e.StandsFor())
}
