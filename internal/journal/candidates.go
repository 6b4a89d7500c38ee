package journal

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/journal/matchkeys"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/splitter"
)

// A finder gathers the payments that share a match key with some of a batch's.
type finder struct {
	*Journal
	q     sqldb.Querier
	batch *payment.BatchHeader
	// reach is how many days before a payment its repeats can lie.
	reach int
	today calendar.Day
	// ownBatch lets the batch's own payments be found too.
	ownBatch bool

	oldestUnsent calendar.Day
	// sought has the hashes of the payments that were added since the last search, added their
	// count, and firstDay their earliest date.
	sought   matchkeys.Search
	added    int
	firstDay calendar.Day
	found    []int64
	// since is the first day that any search has needed, and resent has the payments that the batch says it resends.
	since  calendar.Day
	resent map[int64]bool
	labels map[int64]repeat.Labels
	// pool holds what the candidates that are loaded have in common.
	pool *repeat.Pool
}

func (j *Journal) newFinder(ctx context.Context, q sqldb.Querier, b *payment.BatchHeader, reach int, today calendar.Day) (*finder, error) {
	f := &finder{
		Journal: j, q: q, batch: b, reach: reach, today: today, oldestUnsent: today, sought: matchkeys.Search{}, firstDay: today,
		since: today, resent: map[int64]bool{}, labels: map[int64]repeat.Labels{}, pool: &repeat.Pool{},
	}
	// A payment that is late and unsent can be repeated however old its date is.
	for _, state := range []payment.State{payment.Pending, payment.Held} {
		dates, err := sqldb.Column[splitter.Date](ctx, q, `SELECT b.date FROM tallies t CROSS JOIN batches b
			WHERE t.state = ? AND t.count > 0 AND b.first = t.batch AND b.payer_group = ? ORDER BY t.batch LIMIT 1`,
			string(state), fingerprint.PayerGroup(b.Payer))
		if err != nil {
			return nil, err
		}
		for _, date := range dates {
			f.oldestUnsent = min(f.oldestUnsent, calendar.DayOf(date))
		}
	}
	return f, nil
}

// PaymentsPerSearch is large, since each search reads most of the payer's recent keys.
const PaymentsPerSearch = 2 * paymentsPerStep

func (f *finder) add(c *repeat.Candidate) {
	for _, key := range c.AppendSearchKeys(make([]repeat.SearchKey, 0, 8), f.hasFormat1Keys) {
		f.sought.Add(key)
	}
	f.added, f.firstDay = f.added+1, min(f.firstDay, c.FirstDay())
	if c.Resends != 0 && (c.Resends < f.batch.First || c.Resends > f.batch.Last()) {
		f.found, f.resent[c.Resends] = append(f.found, c.Resends), true
	}
}

// searchAdded finds the payments that share a key with those that were added.
func (f *finder) searchAdded(ctx context.Context) error {
	since := min(f.firstDay.Plus(-f.reach), f.oldestUnsent)
	f.since = min(f.since, f.firstDay.Plus(-f.reach))
	skipFrom, skipTo := f.batch.First, f.batch.Last()
	if f.ownBatch {
		skipFrom, skipTo = 0, 0
	}
	found, err := f.findByMatchKeys(ctx, repeat.Period(since), skipFrom, skipTo)
	f.found = append(f.found, found...)
	slices.Sort(f.found)
	f.found, f.sought, f.added, f.firstDay = slices.Compact(f.found), matchkeys.Search{}, 0, f.today
	return err
}

func (f *finder) search(ctx context.Context, payments []repeat.Candidate) error {
	for i := range payments {
		if f.add(&payments[i]); f.added == PaymentsPerSearch {
			if err := f.searchAdded(ctx); err != nil {
				return err
			}
		}
	}
	err := f.searchAdded(ctx)
	if len(f.found) > 0 {
		f.pool = repeat.NewPool(payments)
	}
	return err
}

// loadRepeatable returns those that were found and that a new batch may repeat. One payment that stays
// held makes the search go back to its date, so what has ended since then is not kept.
func (f *finder) loadRepeatable(ctx context.Context) ([]repeat.Candidate, error) {
	if f.batch.Format == payment.JSON && f.batch.Total == 1 {
		// It may be the last chunk of a run that is being sent again, which the payment before it shows.
		previous, err := sqldb.Column[int64](ctx, f.q, `SELECT first + total - 1
			FROM (SELECT first, total, payer_group FROM batches WHERE customer = ? AND first < ? ORDER BY first DESC LIMIT 100) latest
			WHERE payer_group = ? ORDER BY first DESC LIMIT 1`, string(f.batch.Customer), f.batch.First, fingerprint.PayerGroup(f.batch.Payer))
		if err != nil {
			return nil, err
		}
		f.found = slices.Compact(slices.Sorted(slices.Values(append(f.found, previous...))))
	}
	// Unpaid payments are loaded too, since they show that a run is being sent again.
	return f.loadIf(ctx, `TRUE`, func(c *repeat.Candidate) bool {
		return (c.Live || c.Unpaid || c.FailedCancellation) && (!c.EndedBefore(f.since) || f.resent[c.Number])
	})
}

// load returns those that were found and meet a condition.
func (f *finder) load(ctx context.Context, condition string) ([]repeat.Candidate, error) {
	return f.loadIf(ctx, condition, func(*repeat.Candidate) bool { return true })
}

func (f *finder) loadIf(ctx context.Context, condition string, keep func(*repeat.Candidate) bool) ([]repeat.Candidate, error) {
	var candidates []repeat.Candidate
	for numbers := range slices.Chunk(f.found, rowsPerFetch) {
		entries, err := f.entries(ctx, f.q, `WHERE id IN (`+f.SelectNumbers+`) AND `+condition, sqldb.JSONArray(numbers))
		if err != nil {
			return nil, err
		}
		if len(candidates) == rowsPerFetch {
			candidates = slices.Grow(candidates, len(f.found)-len(candidates)) // Growing by steps would take twice the memory.
		}
		for _, e := range entries {
			// Two branches of one company share their match keys, and may be two customers.
			if e.Batch.Customer != f.batch.Customer && e.Batch.Payer != f.batch.Payer && !e.Fingerprint.IsOf(f.batch.Payer) {
				continue
			}
			labels, err := f.labelsOf(ctx, e.Batch)
			if err != nil {
				return nil, err
			}
			if c := repeat.NewCandidate(e, labels, f.today); keep(&c) {
				candidates = append(candidates, f.pool.Share(c))
			}
		}
	}
	return candidates, nil
}

func (f *finder) labelsOf(ctx context.Context, b *payment.BatchHeader) (labels repeat.Labels, err error) {
	labels, known := f.labels[b.First]
	if !known {
		labels, err = labelsOf(ctx, f.q, b)
		f.labels[b.First] = labels
	}
	return labels, err
}

func labelsOf(ctx context.Context, q sqldb.Querier, b *payment.BatchHeader) (labels repeat.Labels, err error) {
	text, err := sqldb.Value[[]byte](ctx, q, `SELECT labels FROM batches WHERE first = ?`, b.First)
	if err != nil {
		return nil, err
	}
	return labels, json.Unmarshal(text, &labels)
}

// Labels returns the references that a batch gives to several payees.
func (j *Journal) Labels(ctx context.Context, b *payment.BatchHeader) (repeat.Labels, error) {
	return labelsOf(ctx, j, b)
}

// IndexAndFindCandidates makes a staged batch's payments candidates for later ones, and returns the
// batch's own candidates and the others that they may repeat. If there are none of the
// latter, and the batch pays no bill twice, it returns neither.
//
// Keys are written before they are searched for. So a retry that runs meanwhile either
// finds these payments, or is live by the time that it is read here.
func (j *Journal) IndexAndFindCandidates(ctx context.Context, b *payment.BatchHeader, reach int) (own, others []repeat.Candidate, err error) {
	f, err := j.newFinder(ctx, j, b, reach, calendar.DayOf(b.Date))
	if err != nil {
		return nil, nil, err
	}
	twins := make(repeat.TwinFinder, 0, b.Total)
	seen := func(c *repeat.Candidate) {
		if f.add(c); c.FailedCancellation {
			f.found = append(f.found, c.Number)
		} else {
			twins.Add(c)
		}
	}
	// A step is written while the next is read.
	written := func() error { return nil }
	labels, err := index(b, j.stream(ctx, b.First, b.Last(), `TRUE`), seen, func(keys sqldb.RowSet) error {
		if err := written(); err != nil {
			return err
		}
		written = sync.OnceValue(j.submit(ctx, func(t *tx) error {
			if err := t.requireUnsealed(b); err != nil {
				return err
			}
			t.epochRises++
			return t.insertMatchKeys(keys)
		}))
		if f.added < PaymentsPerSearch {
			return nil
		}
		if err := written(); err != nil {
			return err
		}
		return f.searchAdded(ctx)
	})
	if err = cmp.Or(err, written()); err == nil {
		err = f.searchAdded(ctx)
	}
	if err == nil && len(labels) > 0 {
		err = j.write(ctx, func(t *tx) error { return t.setLabels(b, labels) })
	}
	if err == nil {
		others, err = f.loadRepeatable(ctx)
	}
	if err != nil || len(others) == 0 && !twins.Found() {
		return nil, nil, err
	}
	own = make([]repeat.Candidate, 0, b.Total)
	pool := repeat.NewPool(others)
	for e, err := range j.stream(ctx, b.First, b.Last(), `NOT instruction`) {
		if err != nil {
			return nil, nil, err
		}
		if e.Comparable() {
			own = append(own, pool.Share(repeat.NewCandidate(e, labels, 0)))
		}
	}
	return own, others, nil
}

// Related returns what [repeat.Search.Find] needs for a search.
func (j *Journal) Related(ctx context.Context, search *repeat.Search, reach int) ([]repeat.Candidate, error) {
	return j.related(ctx, j, search, reach)
}

// Related is [Journal.Related] inside the editor's transaction.
func (ed *Editor) Related(search *repeat.Search, reach int) ([]repeat.Candidate, error) {
	return ed.journal.related(ed.ctx, ed.querier, search, reach)
}

func (j *Journal) related(ctx context.Context, q sqldb.Querier, search *repeat.Search, reach int) ([]repeat.Candidate, error) {
	if len(search.Payments) == 0 {
		return nil, nil
	}
	f, err := j.newFinder(ctx, q, search.Payments[0].Batch, reach, search.Today)
	if err != nil {
		return nil, err
	}
	f.ownBatch = true
	if err := f.search(ctx, search.Payments); err != nil {
		return nil, err
	}
	return f.load(ctx, `TRUE`)
}

// Targets returns the payments that a staged batch's instructions may name:
// those with a nosso número that they quote, the payee's of about their dates,
// and the payer's open ones with a seu número that they give.
func (j *Journal) Targets(ctx context.Context, b *payment.BatchHeader, reach int) ([]repeat.Candidate, error) {
	return j.targets(ctx, b, reach, j.Instructions(ctx, b))
}

func (j *Journal) targets(ctx context.Context, b *payment.BatchHeader, reach int, instructions iter.Seq2[*payment.Entry, error]) ([]repeat.Candidate, error) {
	f, err := j.newFinder(ctx, j, b, reach, calendar.DayOf(b.Date))
	if err != nil {
		return nil, err
	}
	var records []repeat.Candidate
	references := map[fingerprint.Hash]bool{}
	for instruction, err := range instructions {
		if err != nil {
			return nil, err
		}
		details, err := instruction.Details()
		if err != nil {
			return nil, err
		}
		f.found = append(f.found, repeat.QuotedNumber(&details))
		records = append(records, repeat.NewCandidate(instruction, nil, 0))
		if fp := &instruction.Fingerprint; fp.Destination == 0 && fp.Reference != 0 {
			references[fp.Reference] = true
		}
	}
	if len(references) > 0 {
		if err := f.addOpen(ctx, references); err != nil {
			return nil, err
		}
	}
	if err := f.search(ctx, records); err != nil {
		return nil, err
	}
	return f.load(ctx, `NOT instruction AND `+isSealed)
}

// addOpen reads the payer's open batches, since there is no index by reference alone.
func (f *finder) addOpen(ctx context.Context, references map[fingerprint.Hash]bool) error {
	batches, err := sqldb.All(ctx, f.q, headerTargets, selectHeaders+`WHERE payer_group = ? AND first < ?
		AND first IN (SELECT batch FROM tallies WHERE `+isOpen+` AND count > 0)`, fingerprint.PayerGroup(f.batch.Payer), f.batch.First)
	for _, b := range batches {
		for e, err := range f.pages(ctx, f.q, b.First, b.Last(), isOpen) {
			if err != nil {
				return err
			}
			if references[e.Fingerprint.Reference] {
				f.found = append(f.found, e.Number)
			}
		}
	}
	return err
}
