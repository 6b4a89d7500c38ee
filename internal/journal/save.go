package journal

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/payment"
)

// rowsPerInsert spares round trips to PostgreSQL, and calls to SQLite.
const rowsPerInsert = 25

// defaultEntry has the values of the schema's column defaults.
var defaultEntry = payment.Entry{Status: payment.Status{State: payment.Pending, Attempt: 1}}

// alwaysInserted is the columns that every insert names, so that few different statements
// are prepared.
var alwaysInserted = fieldsNamed("date", "updated_at", "line", "method", "cents", "reference", "document", "fingerprint", "body")

func (t *tx) insert(entries []*payment.Entry) error {
	set := alwaysInserted
	for _, e := range entries {
		set |= differences(e, &defaultEntry)
		t.count(e, 1)
	}
	row := "(" + placeholders(2+bits.OnesCount64(uint64(set))) + ")"
	one := `INSERT` + t.orFail + ` INTO payments (id, batch` + set.list("") + `) VALUES ` + row
	many := one + strings.Repeat(", "+row, rowsPerInsert-1)

	var args []any
	for len(entries) > 0 {
		query, n := many, rowsPerInsert
		if len(entries) < n {
			query, n = one, 1
		}
		args = args[:0]
		for _, e := range entries[:n] {
			args = set.appendValues(append(args, e.Number, e.Batch.First), e)
		}
		if err := t.exec(query, args...); err != nil {
			return err
		}
		entries = entries[n:]
	}
	return nil
}

// save writes what has changed in an entry, with its events and its tally.
func (t *tx) save(e, was *payment.Entry) error {
	delete(t.fetched, e.Number)
	for _, event := range e.Events {
		if err := t.addEvent(e.Batch.First, e.Number, event); err != nil {
			return err
		}
	}
	if e.Status == was.Status && e.Fingerprint == was.Fingerprint {
		return nil
	}
	if err := t.indexLateRailID(e, was); err != nil {
		return err
	}
	t.noteConsequences(e, was)
	t.announceChange(e, was)
	if e.Group() != was.Group() {
		t.count(was, -1)
		t.count(e, 1)
	}
	if e.Occurrence() != was.Occurrence() {
		e.Revision, t.outcomeChangedAt[e.Batch.First] = t.revision, e.UpdatedAt
	}
	if e.State == payment.Held && was.State != payment.Held || e.Attention != was.Attention {
		t.outcomeChangedAt[e.Batch.First] = e.UpdatedAt // for the report; a retorno still says BD
	}
	if !e.DueAt.IsZero() && !e.Parked && !e.DueAt.After(e.UpdatedAt) {
		t.toSignal[due] = true
	}
	set := differences(e, was)
	if t.writer.updates[set] == "" {
		t.writer.updates[set] = `UPDATE` + t.orFail + ` payments SET` + set.list(" = ?")[len(","):] + ` WHERE id = ?`
	}
	return t.exec(t.writer.updates[set], append(set.appendValues(make([]any, 0, 8), e), e.Number)...)
}

// noteConsequences gathers what a change means for other rows, to be written once for the group.
func (t *tx) noteConsequences(e, was *payment.Entry) {
	if e.State.Live() != was.State.Live() && !e.IsInstruction {
		t.originals[e.Number] = e
	}
	if e.State.Live() && !was.State.Live() {
		t.matchEpoch++
		if was.IsCopy() {
			t.originals[was.Original] = e // It is now the original of the other copies too.
		}
	}
	if e.Holds&^was.Holds&payment.HoldApproval != 0 {
		t.unapproved[e.Batch.First] = true
	}
	if e.NeedsNewMatchKeys(was) {
		t.matchKeys = appendPaymentKeys(t.matchKeys, new(e.Candidate(nil, 0)))
	}
}

// updateCopies tells each refused copy that its original has gone unpaid, or is live again.
func (t *tx) updateCopies() error {
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(t.originals)), rowsPerFetch) {
		copies, err := t.entries(t.ctx, t, `WHERE original > 0 AND original IN (`+t.selectNumbers+`) AND state = 'refused'`, jsonArray(numbers))
		if err != nil {
			return err
		}
		for _, e := range copies {
			was, original := *e, t.originals[e.Original]
			e.FollowOriginal(original, original.UpdatedAt)
			if err := t.save(e, &was); err != nil {
				return err
			}
		}
	}
	return nil
}
