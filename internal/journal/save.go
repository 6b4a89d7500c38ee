package journal

import (
	"fmt"
	"strings"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// unsaved holds the changes to payments that are not yet in the queue, where they go many to a statement.
type unsaved struct {
	changes  []change
	changeOf map[int64]int
	events   sqldb.RowSet
	// position counts the transaction's events.
	position int64
	// claimed are the payments that [Journal.Change] has left with the rail.
	claimed []*payment.Entry
}

type change struct {
	entry *payment.Entry
	set   fieldSet
	// newDetails is set if the row in the table details changes too.
	newDetails bool
}

// save writes what has changed in an entry, with its events and its tally.
func (t *tx) save(e, was *payment.Entry) error {
	delete(t.fetched, e.Number)
	delete(t.writer.calling, e.Number)
	for _, event := range e.Events {
		t.addEvent(e.Batch.First, e.Number, event)
	}
	newDetails := needsNewDetails(e, was)
	if !newDetails && e.Equal(&was.Status) {
		return nil
	}
	t.noteConsequences(e, was)
	t.announceChange(e, was)

	e.Saves = was.Saves + 1
	if childRowsDiffer(e, was) {
		e.ChildSaves = was.ChildSaves + 1
	}
	set := differences(e, was)
	if e.Occurrence() != was.Occurrence() {
		set |= newRevision
	}
	if i, again := t.changeOf[e.Number]; again {
		t.changes[i] = change{e, set | t.changes[i].set, newDetails || t.changes[i].newDetails}
		return nil
	}
	if t.changeOf == nil {
		t.changeOf = map[int64]int{}
	}
	t.changeOf[e.Number], t.changes = len(t.changes), append(t.changes, change{e, set, newDetails})
	return nil
}

// queueSaves queues a statement for each set of columns that has changed, and one for the events.
func (t *tx) queueSaves() {
	if len(t.changes) > 0 {
		bySet := map[fieldSet]*sqldb.RowSet{}
		var details sqldb.RowSet
		for _, c := range t.changes {
			if c.newDetails {
				detailsOf(c.entry).addTo(&details, c.entry.Number)
			}
			r := bySet[c.set]
			if r == nil {
				r = &sqldb.RowSet{Columns: 1 + (c.set &^ newRevision).count()}
				bySet[c.set] = r
			}
			r.Values = (c.set &^ newRevision).appendValues(append(r.Values, c.entry.Number), c.entry)
		}
		for set, r := range bySet {
			t.QueueShared(t.updateOf(set), *r)
		}
		t.QueueShared(updateDetails, details)
		t.rewriteChildRows(t.changes)
		t.changes, t.changeOf = nil, nil
	}
	t.QueueShared(`INSERT INTO events SELECT `+thisRevision+`, v.* FROM ROWS`, t.events)
	t.events = sqldb.RowSet{}
}

func (t *tx) updateOf(set fieldSet) string {
	var assignments []string
	for f := range (set &^ newRevision).all {
		assignments = append(assignments, fmt.Sprintf("%s = column%d", f.name, len(assignments)+2))
	}
	if set&newRevision != 0 {
		assignments = append(assignments, `revision = `+thisRevision)
	}
	return `UPDATE` + t.OrFail + ` payments SET ` + strings.Join(assignments, ", ") + ` FROM ROWS WHERE id = column1`
}
