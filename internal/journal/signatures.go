package journal

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
)

// Signatures returns all of a batch's signatures, oldest first, also those that a change has voided.
func (j *Journal) Signatures(ctx context.Context, batch payment.BatchNo) ([]approval.Signature, error) {
	return readSignatures(ctx, j, batch)
}

func readSignatures(ctx context.Context, q sqldb.Querier, batch payment.BatchNo) (all []approval.Signature, err error) {
	err = q.Each(ctx, func(rows *sql.Rows) error {
		var s approval.Signature
		var scope []byte
		err := rows.Scan(&s.Signer, (*sqldb.Time)(&s.At), &scope, &s.Used)
		copy(s.Scope[:], scope)
		all = append(all, s)
		return err
	}, `SELECT signer, at, scope, used FROM signatures WHERE batch = ? ORDER BY position`, int64(batch))
	return all, err
}

// Signers lists those whose signatures have approved any of a batch's payments, in the order of signing.
func (j *Journal) Signers(ctx context.Context, batch payment.BatchNo) ([]string, error) {
	return sqldb.Column[string](ctx, j, `SELECT signer FROM signatures WHERE batch = ? AND used GROUP BY signer ORDER BY MIN(position)`, int64(batch))
}

// Sign adds a signature to a batch, and returns those that now count. If they are enough, they are
// used up, and are noted on the earlier batches that pay some of what they cover. It lifts no hold.
func (j *Journal) Sign(
	ctx context.Context, batch payment.BatchNo, earlier []payment.BatchNo, round *approval.Round, cause payment.Cause,
) (valid []approval.Signature, err error) {
	err = j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		all, err := readSignatures(t.Ctx, t, batch)
		if err != nil {
			return nil, err
		}
		if valid, refusal = round.Sign(all, cause.Actor, cause.At); refusal != nil {
			return refusal, nil
		}
		if round.Needed > 1 { // A sole signature is told by the event of the approval.
			t.addEvent(int64(batch), 0, payment.Event{Cause: cause, Verb: payment.VerbSign})
		}
		if !round.IsMetBy(valid) {
			return nil, t.saveSignatures(batch, valid)
		}
		for i := range valid {
			valid[i].Used = true
		}
		for _, signed := range append([]payment.BatchNo{batch}, earlier...) {
			err = errors.Join(err, t.saveSignatures(signed, valid),
				t.Exec(`UPDATE batches SET signatures_needed = ? WHERE first = ?`, round.Needed, int64(signed)))
		}
		return nil, err
	})
	return valid, err
}

// saveSignatures adds signatures to a batch, or updates those that it has unused.
func (t *tx) saveSignatures(batch payment.BatchNo, signatures []approval.Signature) error {
	for _, s := range signatures {
		known, err := t.Affects(`UPDATE signatures SET used = ? WHERE batch = ? AND signer = ? AND scope = ? AND NOT used`,
			s.Used, int64(batch), s.Signer, s.Scope[:])
		if err == nil && !known {
			err = t.Exec(`INSERT INTO signatures VALUES (?, (SELECT COUNT(*) FROM signatures WHERE batch = ?), ?, ?, ?, ?)`,
				int64(batch), int64(batch), s.Signer, sqldb.Millis(s.At), s.Scope[:], s.Used)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Approve records who approved a batch, unless one of its payments still needs approval.
func (j *Journal) Approve(ctx context.Context, b *payment.BatchHeader, cause payment.Cause) error {
	return j.write(ctx, func(t *tx) error {
		fresh, err := t.Affects(`UPDATE batches SET approved_by = ? WHERE first = ? AND approved_by = '' AND NOT EXISTS (
			SELECT 1 FROM payments WHERE state = 'held' AND `+notPendingOrSettled+` AND id BETWEEN ? AND ? AND holds & ? <> 0)`,
			cause.Actor, b.First, b.First, b.Last(), int(payment.HoldApproval))
		if !fresh {
			return err
		}
		t.addEvent(b.First, 0, payment.Event{Cause: cause, Verb: payment.VerbApprove})
		return nil
	})
}

// Decline records that an approver has declined a batch, whose waiting payments are cancelled by now.
func (j *Journal) Decline(ctx context.Context, b *payment.BatchHeader, cause payment.Cause) error {
	return j.write(ctx, func(t *tx) error {
		t.addEvent(b.First, 0, payment.Event{Cause: cause, Verb: payment.VerbDecline})
		t.announce(b, outbound.BatchDeclined, cause.At)
		return nil
	})
}

// Declined returns who last declined a batch, when and why, or nil.
func (j *Journal) Declined(ctx context.Context, batch payment.BatchNo) (*payment.Cause, error) {
	cause, err := sqldb.One(ctx, j, func(c *payment.Cause) []any { return []any{(*sqldb.Time)(&c.At), &c.Actor, &c.Reason} },
		`SELECT at, actor, reason FROM events WHERE batch = ? AND payment = 0 AND verb = ? ORDER BY revision DESC LIMIT 1`,
		int64(batch), string(payment.VerbDecline))
	if sqldb.IsNotFound(err) {
		return nil, nil //nolint:nilnil // Most batches were never declined.
	}
	return cause, err
}

// DeclinedBatches returns the newest batches that were declined since a time: one submitter's, or anyone's if that is "".
func (s Scoped) DeclinedBatches(ctx context.Context, submitter string, since time.Time, limit int) ([]*payment.Batch, error) {
	return s.batches(ctx, `sealed AND ? IN ('', submitter) AND first IN (SELECT batch FROM tallies WHERE state = 'cancelled' AND count > 0)
		AND EXISTS (SELECT 1 FROM events e WHERE e.batch = first AND e.payment = 0 AND e.verb = ? AND e.at >= ?)
		ORDER BY first DESC LIMIT ?`, submitter, string(payment.VerbDecline), sqldb.Millis(since), limit)
}

// Authors lists those who have had a hand in what a batch would pay: its submitter, whoever has released,
// replaced or retried one of its payments or found it not paid, and whoever has sent an instruction about one.
func (j *Journal) Authors(ctx context.Context, b *payment.BatchHeader) ([]string, error) {
	authors, err := sqldb.Column[string](ctx, j, `SELECT actor FROM events WHERE batch = ? AND verb IN (?, ?, ?, ?)
		UNION SELECT b.submitter FROM links l JOIN payments p ON p.id = l.payment JOIN batches b ON b.first = p.batch
		WHERE l.other BETWEEN ? AND ? AND l.kind = ?`,
		b.First, string(payment.VerbRelease), string(payment.VerbReplace), string(payment.VerbRetry), string(payment.VerbFindUnpaid),
		b.First, b.Last(), string(payment.LinkTarget))
	return append(authors, b.Submitter), err
}

// signaturesNeededFor is [payment.FileFacts.SignaturesNeeded]. Under a daily limit any file needs
// them, or one person could have a day's worth paid any number of times.
func (t *tx) signaturesNeededFor(f *payment.BankFile) (int, error) {
	policy, err := t.policyInForce(t.Ctx, t, f.Customer)
	if err != nil || !f.NeedsApproval && f.Requested == "" && policy.DailyAboveCents == 0 {
		return 0, err
	}
	needed, err := sqldb.Value[int](t.Ctx, t, `SELECT COALESCE(MAX(signatures_needed), 0) FROM batches WHERE first IN (
		SELECT p.batch FROM bank_orders o JOIN payments p ON p.id = o.payment WHERE o.file = ?)`, string(f.ID))
	return max(needed, policy.SignaturesNeeded()), err
}
