package journal

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// Change loads a payment, lets edit change it and the controls, and saves the
// result, with no other writer in between. If edit returns an error, nothing
// is saved. edit may run more than once, each time on a fresh copy, and holds
// up every other writer, so it must be quick and do no I/O. The entry that is returned must not be changed.
func (j *Journal) Change(
	ctx context.Context, number int64, edit func(*payment.Entry, *account.Controls) error,
) (*payment.Entry, error) {
	var entry *payment.Entry
	err := j.writeOrRefuse(ctx, number, func(t *tx) (refusal, err error) {
		if t.fetched[number] == nil {
			if err := t.fetch([]int64{number}); err != nil {
				return nil, err
			}
		}
		was := t.fetched[number]
		if was == nil {
			return payment.ErrNotFound, nil
		}
		entry = new(*was)
		entry.Events = nil
		controls := t.controls
		payer, err := t.payerControls(entry.Batch.Payer)
		if err != nil {
			return nil, err
		}
		controls.Payer = payer
		if refusal := edit(entry, &controls); refusal != nil {
			return refusal, nil
		}
		if controls.Payer.Breaker != payer.Breaker {
			if err := t.savePayerFault(entry.Batch.Payer, controls.Payer.Breaker); err != nil {
				return nil, err
			}
		}
		controls.Payer = account.PayerControls{}
		t.controls = controls
		if err := t.save(entry, was); err != nil {
			return nil, err
		}
		t.fetched[number] = entry
		if entry.Calling && !was.Calling {
			t.claimed = append(t.claimed, entry)
		}
		return nil, nil
	})
	return entry, err
}

// fetch reads payments ahead, many to a query.
func (t *tx) fetch(numbers []int64) error { return t.fetchInto(t.Ctx, t, t.fetched, numbers, isSealed) }

// ChangeAll is [Journal.Change] for several payments in one transaction, and an edit that cannot fail.
func (j *Journal) ChangeAll(ctx context.Context, numbers []int64, edit func(*payment.Entry)) error {
	return j.Edit(ctx, numbers, func(editor *Editor) error {
		return editor.Each(numbers, func(e *payment.Entry) error {
			edit(e)
			return nil
		})
	})
}

// An Editor loads payments for an edit that may change several, and tracks them for saving.
type Editor struct {
	journal *Journal
	ctx     context.Context //nolint:containedctx // It lives for one call.
	querier sqldb.Querier
	read    map[int64]*payment.Entry
	// draft, if set, holds payments to take in place of the journal's.
	draft map[int64]*payment.Entry
	// loaded holds the payments that Load has returned, in that order, and before has each as it was then.
	loaded []*payment.Entry
	before map[int64]payment.Entry
	check  policyCheck
	// MatchEpoch is as for [Journal.MatchEpoch]. Once the edit is saved, MatchEpoch counts the edit too.
	MatchEpoch int64
}

// Edit runs a function that may load any payments, and saves those that it
// changes. numbers are those worth reading ahead, with their originals. An
// error from edit is taken for a fault, and undoes the whole call. Otherwise it
// is as [Journal.Change].
func (j *Journal) Edit(ctx context.Context, numbers []int64, edit func(*Editor) error) error {
	return j.write(ctx, func(t *tx) error { return t.edit(numbers, edit) })
}

// DryRunEdit is [Journal.Edit] with nothing saved, and no writer held up.
func (j *Journal) DryRunEdit(ctx context.Context, numbers []int64, edit func(*Editor) error) error {
	epoch, err := j.MatchEpoch(ctx)
	if err != nil {
		return err
	}
	editor, err := j.newEditor(ctx, j, nil, numbers, epoch)
	if err != nil {
		return err
	}
	return edit(editor)
}

// newEditor reads payments ahead, with their originals and their neighbours in a chain of orders. draft is nil except in a [Draft].
func (j *Journal) newEditor(ctx context.Context, q sqldb.Querier, draft map[int64]*payment.Entry, numbers []int64, epoch int64) (*Editor, error) {
	ed := &Editor{journal: j, ctx: ctx, querier: q, draft: draft, MatchEpoch: epoch, read: map[int64]*payment.Entry{}, before: map[int64]payment.Entry{}}
	if err := ed.fetch(numbers); err != nil {
		return ed, err
	}
	var originals []int64
	for _, e := range ed.read {
		originals = append(originals, e.Original(), e.Successor().To, e.Predecessor())
	}
	return ed, ed.fetch(originals)
}

func (t *tx) edit(numbers []int64, edit func(*Editor) error) error {
	epoch, err := readMatchEpoch(t.Ctx, t)
	if err != nil {
		return err
	}
	editor, err := t.newEditor(t.Ctx, t, nil, numbers, epoch+t.epochRises)
	if err != nil {
		return err
	}
	if err := edit(editor); err != nil {
		return err
	}
	// All are checked before any is saved, or the daily totals would count a saved one twice.
	for _, e := range editor.loaded {
		if err := editor.ApplyPolicy(e); err != nil {
			return err
		}
	}
	for _, e := range editor.loaded {
		if err := t.save(e, new(editor.before[e.Number])); err != nil {
			return err
		}
	}
	editor.MatchEpoch = epoch + t.epochRises
	return t.raiseLastDates(editor)
}

func (ed *Editor) fetch(numbers []int64) error {
	for _, number := range numbers {
		if e := ed.draft[number]; e != nil {
			ed.read[number] = e
		}
	}
	return ed.journal.fetchInto(ed.ctx, ed.querier, ed.read, numbers, `TRUE`)
}

// Load is a [payment.Loader]. It also finds the payments of a batch that is not sealed.
func (ed *Editor) Load(number int64) (*payment.Entry, error) {
	if err := ed.fetch([]int64{number}); err != nil {
		return nil, err
	}
	e := ed.read[number]
	if e == nil {
		return nil, payment.ErrNotFound
	}
	if _, loaded := ed.before[number]; !loaded {
		ed.loaded, ed.before[number] = append(ed.loaded, e), *e
	}
	return e, nil
}

// Each loads the payments in turn, and stops at the first error.
func (ed *Editor) Each(numbers []int64, edit func(*payment.Entry) error) error {
	for _, number := range numbers {
		e, err := ed.Load(number)
		if err == nil {
			err = edit(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
