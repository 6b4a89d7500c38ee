package stage

import (
	"context"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/room"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/review"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
)

// maxPreviewInstructions bounds memory, since a preview keeps each instruction and the payment that it names.
const maxPreviewInstructions = 50_000

// A Previewer says what would become of a batch. It takes the [Stager]'s steps, on a draft.
type Previewer struct {
	// Approvers, if set, lists those who could sign a batch.
	Approvers func(context.Context, *payment.BatchHeader) ([]string, error)

	journal *journal.Journal
	rules   *payment.Rules
	now     func() time.Time
}

// NewPreviewer returns a Previewer that judges by the stager's rules.
func NewPreviewer(j *journal.Journal, rules *payment.Rules, now func() time.Time) *Previewer {
	return &Previewer{journal: j, rules: rules, now: now}
}

// Preview judges a batch that has not been accepted. Each call to open reads its file from the start.
func (p *Previewer) Preview(ctx context.Context, b *payment.Batch, open func() io.Reader) (*view.Preview, error) {
	free, err := room.Take(ctx, b.Total)
	if err != nil {
		return nil, err
	}
	defer free()
	rules, err := rulesFor(ctx, p.journal, p.rules, b)
	if err != nil {
		return nil, err
	}
	draft, err := p.journal.NewDraft(ctx, b)
	if err != nil {
		return nil, err
	}
	run := &previewRun{draft: draft, rules: rules, batch: b, open: open, now: p.now(), result: view.NewPreview(b)}
	if run.result.Incomplete, err = draft.IsBehind(ctx); err != nil {
		return nil, err
	}
	if run.result.Paused, err = p.isPaused(ctx, b); err != nil {
		return nil, err
	}
	if err := run.judge(ctx); err != nil {
		return nil, err
	}
	if run.review, err = review.Start(ctx, p.journal, rules, &b.BatchHeader, b.Date, b.MaySee); err != nil {
		return nil, err
	}
	if err := p.foreseeApproval(ctx, run); err != nil {
		return nil, err
	}
	if err := run.countAll(ctx); err != nil {
		return nil, err
	}
	if run.result.Unusual, err = run.review.Finish(ctx); err != nil {
		return nil, err
	}
	run.result.Finish(b)
	return run.result, run.findMissing(ctx)
}

func (p *Previewer) isPaused(ctx context.Context, b *payment.Batch) (bool, error) {
	controls, _, err := p.journal.Sending(ctx)
	if err != nil {
		return false, err
	}
	payers, err := p.journal.PayerControls(ctx)
	own := payers[b.Payer]
	if err != nil || b.Account == "" {
		return !controls.Open() || !own.Open(), err
	}
	// The rail's faults do not reach an account.
	from, err := p.journal.BankAccount(ctx, b.Account)
	return err == nil && (controls.Paused || own.Stopped || from.Paused), err
}

type previewRun struct {
	draft *journal.Draft
	rules *payment.Rules
	batch *payment.Batch
	open  func() io.Reader
	now   time.Time

	match repeat.Match
	// ownOriginals are the file's payments that another of its lines repeats.
	ownOriginals map[int64]*payment.Entry
	// family and replacement are set if the batch is a new version of one that its submitter may see.
	family      []*payment.Batch
	replacement *repeat.Replacement
	review      *review.Review
	result      *view.Preview
}

// entries reads the file once more, which costs less memory than keeping it.
func (run *previewRun) entries() iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		for item, err := range ingest.Items(run.open(), run.batch) {
			var e *payment.Entry
			if err == nil {
				e, err = run.rules.NewEntry(run.batch, &item)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// judge applies the batch's instructions, and finds its repeats.
func (run *previewRun) judge(ctx context.Context) error {
	var instructions []*payment.Entry
	var pool repeat.Pool
	own, finder := make([]repeat.Candidate, 0, run.batch.Total), repeat.NewLabelFinder(run.batch.Total)
	for e, err := range run.entries() {
		switch {
		case err != nil:
			return err
		case e.IsInstruction && len(instructions) == maxPreviewInstructions:
			return payment.StateErrorf("a file with more than %s instructions cannot be previewed: send it in parts",
				message.Count(maxPreviewInstructions))
		case e.IsInstruction:
			instructions = append(instructions, e)
		case e.Comparable():
			own = append(own, pool.Share(repeat.NewCandidate(e, nil, 0)))
		}
		finder.Add(e)
	}
	labels := finder.Labels()
	if identical := repeat.CountIdentical(own); identical > 0 {
		run.result.Notes = append(run.result.Notes, message.New(
			"payments that are identical to another in this file: %s. They are not taken for repeats, so each is paid", message.Count(identical)))
	}
	if len(instructions) > 0 {
		if err := run.applyInstructions(ctx, instructions); err != nil {
			return err
		}
	}
	others, err := run.draft.FindCandidates(ctx, own, repeat.LookbackDays(run.rules))
	if run.batch.Confined() {
		// A preview leaves no trace, so one that reported matches would let its sender try out what others pay.
		others = slices.DeleteFunc(others, func(c repeat.Candidate) bool { return !run.batch.MaySee(c.Batch) })
		run.result.Notes = append(run.result.Notes, confinedNote(&run.batch.BatchHeader))
	}
	if err != nil {
		return err
	}
	labels.Mark(own)
	run.match, err = repeat.Find(run.rules, own, others, liveCounter(ctx, run.visibleFamily))
	if err == nil {
		err = run.readOwnOriginals()
	}
	if err != nil || run.match.VersionOf == nil || !run.batch.MaySee(run.match.VersionOf) {
		return err
	}
	if run.family, err = run.visibleFamily(ctx, run.match.VersionOf); len(run.family) > 0 {
		run.replacement = repeat.NewReplacement(run.family[len(run.family)-1].No())
		run.result.Difference = &view.VersionDifference{BatchID: run.family[0].ID, FileName: run.family[0].FileName}
	}
	return err
}

func confinedNote(b *payment.BatchHeader) message.Message {
	if b.OwnBatchesOnly {
		return message.New("this preview compares the file only with your own batches: " +
			"a payment that repeats another submitter's will still be held or refused")
	}
	return message.New("this preview compares the file only with the batches that you may see: " +
		"a payment that repeats any other will still be held or refused")
}

func (run *previewRun) readOwnOriginals() error {
	run.ownOriginals = map[int64]*payment.Entry{}
	for _, r := range run.match.Repeats {
		if run.batch.Contains(r.Original) {
			run.ownOriginals[r.Original] = nil
		}
	}
	if len(run.ownOriginals) == 0 {
		return nil
	}
	for e, err := range run.entries() {
		if err != nil {
			return err
		}
		if _, wanted := run.ownOriginals[e.Number]; wanted && !e.IsInstruction {
			run.ownOriginals[e.Number] = e
		}
	}
	return nil
}

// visibleFamily returns the versions of a batch that the submitter may see.
func (run *previewRun) visibleFamily(ctx context.Context, b *payment.BatchHeader) ([]*payment.Batch, error) {
	versions, err := run.draft.Family(ctx, b)
	return slices.DeleteFunc(versions, func(v *payment.Batch) bool { return run.batch.Confined() && !run.batch.MaySee(&v.BatchHeader) }), err
}

func (run *previewRun) applyInstructions(ctx context.Context, instructions []*payment.Entry) error {
	candidates, err := run.draft.Targets(ctx, instructions, repeat.LookbackDays(run.rules))
	if err != nil {
		return err
	}
	applier := newInstructionApplier(run.rules, run.batch, candidates, func() time.Time { return run.now }, run.draft.Edit)
	for _, e := range instructions {
		if e.State == payment.Pending {
			if err := applier.add(ctx, e); err != nil {
				return err
			}
		}
	}
	err = applier.apply(ctx)
	run.result.Cancelled = run.draft.Cancelled()
	return err
}

// countAll gives each payment its first state, and adds it to the result.
func (run *previewRun) countAll(ctx context.Context) error {
	var chunk []*payment.Entry
	for e, err := range run.entries() {
		if err != nil {
			return err
		}
		chunk = append(chunk, e)
		if len(chunk) == chunkSize || e.Sequence() == run.batch.Total {
			if err := run.count(ctx, chunk); err != nil {
				return err
			}
			chunk = chunk[:0]
		}
	}
	return nil
}

func (run *previewRun) count(ctx context.Context, chunk []*payment.Entry) error {
	repeats := map[int64]payment.Repeat{}
	var originals []int64
	for len(run.match.Repeats) > 0 && run.match.Repeats[0].Number <= chunk[len(chunk)-1].Number {
		repeat := run.match.Repeats[0]
		repeats[repeat.Number], originals, run.match.Repeats = repeat, append(originals, repeat.Original), run.match.Repeats[1:]
	}
	loadStored, err := run.draft.Loader(ctx, originals)
	if err != nil {
		return err
	}
	load := func(number int64) (*payment.Entry, error) {
		if own := run.ownOriginals[number]; own != nil {
			return own, nil
		}
		return loadStored(number)
	}
	for _, e := range chunk {
		if e.IsInstruction {
			run.result.AddInstruction(run.draft.Edited(e.Number))
			continue
		}
		var original *payment.Entry
		if repeat, found := repeats[e.Number]; found {
			err = e.ApplyRepeat(repeat, run.match.VersionOf, load, run.now)
		}
		if err == nil && e.Original() != 0 {
			original, err = load(e.Original())
		}
		if err != nil {
			return err
		}
		run.rules.Foresee(e, run.now)
		run.result.AddPayment(e, original)
		if err := run.review.Add(e); err != nil {
			return err
		}
		if run.replacement != nil {
			run.replacement.AddNew(e)
		}
	}
	return nil
}

// findMissing adds the payments of the earlier versions that this one lacks.
func (run *previewRun) findMissing(ctx context.Context) error {
	if run.replacement == nil {
		return nil
	}
	for _, version := range run.family {
		for e, err := range run.draft.Entries(ctx, &version.BatchHeader) {
			if err != nil {
				return err
			}
			run.replacement.AddEarlier(e)
		}
	}
	dropsThem := len(run.replacement.Omissions().Dropped) > 0
	for numbers := range slices.Chunk(run.replacement.Missing(), chunkSize) {
		load, err := run.draft.Loader(ctx, numbers)
		if err != nil {
			return err
		}
		for _, number := range numbers {
			e, err := load(number)
			if err != nil {
				return err
			}
			run.result.Difference.AddMissing(e, &run.batch.BatchHeader, dropsThem)
		}
	}
	return nil
}
