package journal

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/journal/matchkeys"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/webhooks"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/splitter"
)

// consequences are what a transaction's changes mean for other rows. They are written once, at its end.
type consequences struct {
	tallies map[tallyKey]payment.Tally
	// outcomeChangedAt holds, for each batch with a changed outcome, when it changed.
	outcomeChangedAt map[int64]time.Time
	// originals holds, by the number that copies refer to, the payments that they must now follow.
	originals map[int64]*payment.Entry
	// debts holds the payments that must follow their successors.
	debts map[int64]bool
	// unapproved holds the batches in which a payment needs approval again.
	unapproved map[int64]bool
	matchKeys  matchkeys.Set
	// epochRises is what is added to the journal's match epoch.
	epochRises int64

	// announcements and needs, which is by batch, become webhook events.
	announcements []webhooks.Event
	needs         map[int64]*batchNeeds
}

type tallyKey struct {
	batch  int64
	method splitter.Method
	payment.Group
}

// count adds an entry to its tally, or with a sign of -1 takes it out.
func count(tallies map[tallyKey]payment.Tally, e *payment.Entry, sign int) {
	key := tallyKey{e.Batch.First, e.Method, e.Group()}
	tallies[key] = tallies[key].Plus(payment.Tally{Count: sign, Cents: int64(sign) * e.AmountCents})
}

func (t *tx) noteConsequences(e, was *payment.Entry) {
	t.noteDebt(e, was)
	if e.Group() != was.Group() {
		count(t.tallies, was, -1)
		count(t.tallies, e, 1)
	}
	// The last two are for the report; a retorno still says BD.
	if e.Occurrence() != was.Occurrence() || e.State == payment.Held && was.State != payment.Held || e.Attention != was.Attention {
		t.outcomeChangedAt[e.Batch.First] = e.UpdatedAt
	}
	if !e.DueAt.IsZero() && !e.Parked && !e.DueAt.After(e.UpdatedAt) {
		t.toSignal[due] = true
	}
	if e.State.Live() != was.State.Live() && !e.IsInstruction {
		t.originals[e.Number] = e
	}
	if e.State.Live() && !was.State.Live() {
		t.epochRises++
		if was.IsCopy() {
			t.originals[was.Original()] = e // It is now the original of the other copies too.
		}
	}
	if e.Holds&^was.Holds&payment.HoldApproval != 0 {
		t.unapproved[e.Batch.First] = true
	}
	if repeat.NeedsNewMatchKeys(e, was) {
		t.matchKeys.Add(new(repeat.NewCandidate(e, nil, 0)))
	}
}

// writeConsequences sets emptied, once the queue is sent, if the last payment has left a tally.
func (t *tx) writeConsequences(emptied *bool) error {
	if err := t.updateCopies(); err != nil {
		return err
	}
	if err := t.updateDebts(); err != nil {
		return err
	}
	var unapproved, changed sqldb.RowSet
	for batch := range t.unapproved {
		unapproved.Add(batch)
	}
	for batch, at := range t.outcomeChangedAt {
		changed.Add(batch, sqldb.Millis(at))
	}
	err := errors.Join(
		t.insertMatchKeys(t.matchKeys.Rows()),
		t.writeTallies(emptied),
		t.ExecRows(`UPDATE batches SET approved_by = '' FROM ROWS WHERE first = column1`, unapproved),
		t.ExecRows(`UPDATE batches SET news_at = CASE WHEN revision > reported THEN news_at ELSE column2 END, revision = `+thisRevision+`
			FROM ROWS WHERE first = column1`, changed))
	if err != nil {
		return err
	}
	return t.flushAnnouncements()
}

func (t *tx) writeTallies(emptied *bool) error {
	var changes, withUnpaid sqldb.RowSet
	var lowered []int64
	for key, change := range t.tallies {
		if change == (payment.Tally{}) {
			continue
		}
		changes.Add(key.batch, string(key.State), string(key.method),
			string(key.Kind), string(key.Code), int64(key.Holds), key.Unseen, int64(change.Count), change.Cents)
		if key.Unpaid() {
			withUnpaid.Add(key.batch)
		}
		if change.Count < 0 {
			lowered = append(lowered, key.batch)
			t.toSignal[reportable] = t.toSignal[reportable] || key.State != payment.Pending
		}
	}
	err := errors.Join(
		t.ExecRows(`INSERT INTO tallies SELECT * FROM ROWS WHERE TRUE ON CONFLICT (batch, state, method, kind, code, holds, unseen)
			DO UPDATE SET count = tallies.count + excluded.count, cents = tallies.cents + excluded.cents`, changes),
		t.ExecRows(`UPDATE batches SET had_unpaid = TRUE FROM ROWS WHERE first = column1 AND NOT had_unpaid`, withUnpaid))
	if err != nil || len(lowered) == 0 {
		return err
	}
	return t.ExecReporting(emptied, `DELETE FROM tallies WHERE batch IN (`+t.SelectNumbers+`) AND count = 0`, sqldb.JSONArray(lowered))
}

// updateCopies tells each refused copy that its original has gone unpaid, or is live again.
func (t *tx) updateCopies() error {
	where := `WHERE id IN (SELECT payment FROM links WHERE other IN (` + t.SelectNumbers + `) AND ` + linksOriginal + `) AND state = 'refused'`
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(t.originals)), rowsPerFetch) {
		// A copy that this transaction has just made is in the queue by then, and so is seen.
		none, err := t.CheckAtCommit(`NOT EXISTS (SELECT 1 FROM payments `+where+`)`, sqldb.JSONArray(numbers))
		var copies []*payment.Entry
		if err == nil && !none {
			copies, err = t.entries(t.Ctx, t, where, sqldb.JSONArray(numbers))
		}
		if err != nil {
			return err
		}
		for _, e := range copies {
			was, original := *e, t.originals[e.Original()]
			e.FollowOriginal(original, original.UpdatedAt)
			if err := t.save(e, &was); err != nil {
				return err
			}
		}
	}
	return nil
}
