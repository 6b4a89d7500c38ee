package journal

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// draftFirst numbers a draft's payments after every real one, also one that is accepted meanwhile.
const draftFirst = 1 << 52

// A Draft is the journal as a batch would find it, and change it, if it were accepted now. It saves nothing.
type Draft struct {
	journal *Journal
	batch   *payment.Batch
	// edited holds the batch's instructions, and the payments that they have changed.
	edited map[int64]*payment.Entry
	// wasIn holds the state in which the journal has each of those payments.
	wasIn map[int64]payment.State
}

// NewDraft is [Journal.Admit] with nothing stored.
func (j *Journal) NewDraft(ctx context.Context, b *payment.Batch) (*Draft, error) {
	owner, err := customers.OwnerOf(ctx, j, b.Payer)
	if err != nil {
		return nil, err
	}
	if owner.PayingCustomer() != b.Customer {
		return nil, payment.ErrOthersPayer
	}
	if refusal, err := customers.RequireNotMoved(ctx, j, b); refusal != nil || err != nil {
		return nil, cmp.Or(err, refusal)
	}
	controls, _, err := j.Sending(ctx)
	b.First, b.AfterRestore = draftFirst, controls.Restoring()
	return &Draft{journal: j, batch: b, edited: map[int64]*payment.Entry{}, wasIn: map[int64]payment.State{}}, err
}

// IsBehind reports whether an earlier batch of the payer has yet to be staged, so that its payments cannot be found.
func (d *Draft) IsBehind(ctx context.Context) (bool, error) {
	return sqldb.Value[bool](ctx, d.journal,
		`SELECT EXISTS (SELECT 1 FROM batches WHERE NOT sealed AND payer_group = ?)`, fingerprint.PayerGroup(d.batch.Payer))
}

// Targets is [Journal.Targets] for the draft's instructions, which it keeps.
func (d *Draft) Targets(ctx context.Context, instructions []*payment.Entry, reach int) ([]repeat.Candidate, error) {
	for _, e := range instructions {
		d.edited[e.Number] = e
	}
	return d.journal.targets(ctx, &d.batch.BatchHeader, reach, func(yield func(*payment.Entry, error) bool) {
		for _, e := range instructions {
			if e.State == payment.Pending && !yield(e, nil) {
				return
			}
		}
	})
}

// Edit is [Journal.Edit], with the changes kept in the draft.
func (d *Draft) Edit(ctx context.Context, numbers []int64, edit func(*Editor) error) error {
	editor, err := d.journal.newEditor(ctx, d.journal, d.edited, numbers, 0)
	if err != nil {
		return err
	}
	err = edit(editor)
	for _, e := range editor.loaded {
		if was := editor.before[e.Number]; d.edited[e.Number] == nil && !e.Equal(&was.Status) {
			d.edited[e.Number], d.wasIn[e.Number] = e, was.State
		}
	}
	return err
}

// Loader finds payments as the draft has them. numbers are those worth reading ahead.
func (d *Draft) Loader(ctx context.Context, numbers []int64) (payment.Loader, error) {
	editor, err := d.journal.newEditor(ctx, d.journal, d.edited, numbers, 0)
	return editor.Load, err
}

// Edited returns an instruction of the draft, or a payment that one has changed, or nil.
func (d *Draft) Edited(number int64) *payment.Entry { return d.edited[number] }

// Cancelled tallies the payments that the draft's instructions have cancelled.
func (d *Draft) Cancelled() (cancelled payment.Tally) {
	for number, was := range d.wasIn {
		if e := d.edited[number]; e.State == payment.Cancelled && was != payment.Cancelled {
			cancelled = cancelled.Plus(e.Tally())
		}
	}
	return cancelled
}

// FindCandidates returns the payments that the draft's own may repeat, and the failed cancellations.
func (d *Draft) FindCandidates(ctx context.Context, own []repeat.Candidate, reach int) ([]repeat.Candidate, error) {
	f, err := d.journal.newFinder(ctx, d.journal, &d.batch.BatchHeader, reach, calendar.DayOf(d.batch.Date))
	if err != nil {
		return nil, err
	}
	if err := f.search(ctx, own); err != nil {
		return nil, err
	}
	f.found = slices.DeleteFunc(f.found, func(number int64) bool { return d.edited[number] != nil })
	others, err := f.loadRepeatable(ctx)
	if err != nil {
		return nil, err
	}
	f.labels[d.batch.First] = nil
	for _, e := range d.edited {
		labels, err := f.labelsOf(ctx, e.Batch)
		if err != nil {
			return nil, err
		}
		if c := repeat.NewCandidate(e, labels, f.today); c.Live || c.FailedCancellation {
			others = append(others, c)
		}
	}
	slices.SortFunc(others, func(a, b repeat.Candidate) int { return cmp.Compare(a.Number, b.Number) })
	return others, nil
}

// Family is [Journal.Family], with the draft's changes in the tallies.
func (d *Draft) Family(ctx context.Context, b *payment.BatchHeader) ([]*payment.Batch, error) {
	own, err := d.journal.Reload(ctx, b)
	if err != nil {
		return nil, err
	}
	d.retally(own)
	versions, err := d.journal.Versions(ctx, own.Family())
	for _, version := range versions {
		d.retally(version)
	}
	return versions, err
}

func (d *Draft) retally(b *payment.Batch) {
	for number, was := range d.wasIn {
		if e := d.edited[number]; e.Batch.First == b.First {
			b.Tallies[was] = b.Tallies[was].Plus(payment.Tally{Count: -1, Cents: -e.AmountCents})
			b.Tallies[e.State] = b.Tallies[e.State].Plus(e.Tally())
		}
	}
}

// Entries yields an earlier batch's payments as the draft has them.
func (d *Draft) Entries(ctx context.Context, b *payment.BatchHeader) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		for e, err := range d.journal.pages(ctx, d.journal, b.First, b.Last(), isSealed) {
			if err == nil {
				e = cmp.Or(d.edited[e.Number], e)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}
