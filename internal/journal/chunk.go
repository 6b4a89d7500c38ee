package journal

import (
	"cmp"
	"errors"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// A Chunk is the rows for consecutive entries of a batch.
type Chunk struct {
	batch          *payment.BatchHeader
	before, length int
	lastDate       splitter.Date
	set            fieldSet
	payments       sqldb.RowSet
	details        sqldb.RowSet
	children       childRows
	search         searchRows
	tallies        map[tallyKey]payment.Tally
}

// defaultEntry has the values of the schema's column defaults.
var defaultEntry = payment.Entry{Status: payment.Status{State: payment.Pending, Attempt: 1}}

// NewChunk does the work of staging that needs no turn of the writer's.
func NewChunk(entries []*payment.Entry) *Chunk {
	c := &Chunk{
		batch: entries[0].Batch, before: entries[0].Sequence() - 1, length: len(entries),
		set:     fieldsNamed("date", "updated_at", "method", "cents"),
		details: detailRows(entries), search: searchRowsOf(entries), tallies: map[tallyKey]payment.Tally{},
	}
	for _, e := range entries {
		if childRowsDiffer(e, &defaultEntry) {
			e.ChildSaves = 1
			c.children.add(e)
		}
		c.set |= differences(e, &defaultEntry)
		count(c.tallies, e, 1)
		c.lastDate = max(c.lastDate, e.Date)
	}
	c.payments = sqldb.RowSet{Columns: 2 + c.set.count(), Values: make([]any, 0, (2+c.set.count())*len(entries))}
	for _, e := range entries {
		c.payments.Values = c.set.appendValues(append(c.payments.Values, e.Number, e.Batch.First), e)
	}
	return c
}

func (c *Chunk) insert(t *tx) error {
	next, err := t.CheckAtCommit(`SELECT staged = ? FROM batches WHERE first = ?`, c.before, c.batch.First)
	if !next {
		return cmp.Or(err, ErrAlreadyDone)
	}
	for key, tally := range c.tallies {
		t.tallies[key] = t.tallies[key].Plus(tally)
	}
	t.queueChildRows(&c.children)
	return errors.Join(
		t.Exec(`UPDATE batches SET staged = ?, crashes = 0 WHERE first = ?`, c.before+c.length, c.batch.First),
		t.ExecRows(`INSERT`+t.OrFail+` INTO payments (id, batch`+c.set.list()+`) SELECT * FROM ROWS`, c.payments),
		t.raiseLastDate(c.batch.First, c.lastDate),
		t.insertDetails(c.details),
		t.insertSearchRows(c.search))
}
