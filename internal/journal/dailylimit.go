package journal

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// UnapprovedBeside returns the totals of the other batches of a batch's payer, from the batch's day on.
func (j *Journal) UnapprovedBeside(ctx context.Context, b *payment.BatchHeader) (approval.Totals, error) {
	return readUnapproved(ctx, j, b, b.No())
}

// readUnapproved counts batches that are not sealed too, so that a retry and the stager cannot both
// miss each other. What a person has recorded as returned or not paid still counts, and a batch that
// names no payer counts with every payer, since neither may make room under the limit.
func readUnapproved(ctx context.Context, q sqldb.Querier, b *payment.BatchHeader, except payment.BatchNo) (approval.Totals, error) {
	totals := approval.Totals{}
	return totals, q.Each(ctx, func(rows *sql.Rows) error {
		var sent, due, released splitter.Date
		var cents int64
		err := rows.Scan(&sent, &due, &released, &cents)
		totals.Add(sent, max(due, released), cents)
		return err
	}, `SELECT b.date, p.date, p.released_on, CAST(SUM(p.cents) AS BIGINT) FROM batches b CROSS JOIN payments p
		WHERE b.customer = ? AND b.last_date >= ? AND (? IN (b.payer, '') OR b.payer = '') AND NOT b.needs_approval AND b.first <> ?
		AND p.id BETWEEN b.first AND b.first + b.total - 1 AND NOT p.instruction AND (p.holds | p.waived) & ? = 0
		AND (p.state NOT IN ('refused', 'cancelled') OR EXISTS (SELECT 1 FROM attempts a WHERE a.payment = p.id AND a.by_finding))
		GROUP BY b.date, p.date, p.released_on`, string(b.Customer), string(b.Date), b.Payer, int64(except), int(payment.HoldApproval))
}

// raiseLastDate keeps a batch within the reach of [readUnapproved] for as long as it has a payment to come.
func (t *tx) raiseLastDate(batch int64, date splitter.Date) error {
	return t.Exec(`UPDATE batches SET last_date = ? WHERE first = ? AND last_date < ?`, string(date), batch, string(date))
}

func (t *tx) raiseLastDates(ed *Editor) (err error) {
	putOffTo := map[int64]splitter.Date{}
	for _, e := range ed.loaded {
		if was := ed.before[e.Number]; e.DayOfPayment() > was.DayOfPayment() {
			putOffTo[e.Batch.First] = max(putOffTo[e.Batch.First], e.DayOfPayment())
		}
	}
	for batch, date := range putOffTo {
		err = errors.Join(err, t.raiseLastDate(batch, date))
	}
	return err
}

// carryOver counts late payments today, and so holds for approval those that pass the daily limit.
func (t *tx) carryOver(late []int64, now time.Time) error {
	if len(late) == 0 {
		return nil
	}
	return t.edit(late, func(editor *Editor) error {
		return editor.Each(late, func(e *payment.Entry) error {
			e.CarryOver(now)
			return nil
		})
	})
}

// SetGrounds records why a batch that is being staged must wait for approval.
func (j *Journal) SetGrounds(ctx context.Context, b *payment.BatchHeader, grounds payment.Grounds) error {
	return j.write(ctx, func(t *tx) error {
		if err := t.requireUnsealed(b); err != nil {
			return err
		}
		return t.Exec(`UPDATE batches SET grounds = ? WHERE first = ?`, int(grounds), b.First)
	})
}

// policyCheck is what an edit has read of the approval policies, and has added to the daily totals.
type policyCheck struct {
	checked     map[int64]bool
	policies    map[splitter.CustomerName]account.ApprovalPolicy
	notReceived map[payment.FileID]bool
	// stored is by batch, since each needs the totals from its own day on.
	stored map[payment.BatchNo]approval.Totals
	// gained is by payer.
	gained map[string]approval.Totals
}

// ApplyPolicy holds a payment for approval if what the edit has done to it needs that: a retry, a new date
// or a delay that passes the daily limit, or the retry of a copy or on a finding. Every saved edit ends with
// it, so a caller needs it only to learn the outcome sooner, once it has finished changing the payment.
func (ed *Editor) ApplyPolicy(e *payment.Entry) error {
	was := ed.before[e.Number]
	gain, onFinding := approval.Gain(e, &was), approval.RetriesOnAFinding(e, &was) // A revived copy has a gain.
	if gain == nil && !onFinding || ed.check.checked[e.Number] {
		return nil
	}
	if ed.check.checked == nil {
		ed.check = policyCheck{
			checked: map[int64]bool{}, policies: map[splitter.CustomerName]account.ApprovalPolicy{},
			notReceived: map[payment.FileID]bool{},
			stored:      map[payment.BatchNo]approval.Totals{}, gained: map[string]approval.Totals{},
		}
	}
	ed.check.checked[e.Number] = true
	policy, err := ed.policyOf(e.Batch.Customer)
	if err != nil {
		return err
	}
	hold := func(why reason.Code) error {
		return e.HoldUnsent(payment.HoldApproval, payment.Cause{At: e.UpdatedAt, Actor: payment.ActorSystem, Reason: why.With()})
	}
	if policy.ChangedAboveCents > 0 && approval.RevivesACopy(e, &was) {
		return hold(reason.AwaitsApproval)
	}
	if onFinding && approval.Bounds(policy, e) {
		if signed, err := ed.wasFoundNotReceived(&was); err != nil {
			return err
		} else if !signed {
			return hold(reason.RetryOnFinding)
		}
	}
	if policy.DailyAboveCents == 0 || gain == nil {
		return nil
	}
	fits, err := ed.addIfFits(e.Batch, gain, policy.DailyAboveCents)
	if fits || err != nil {
		return err
	}
	return hold(reason.OverDailyLimit)
}

// wasFoundNotReceived reports whether the finding is about the payment's whole bank file. Approvers have signed that already.
func (ed *Editor) wasFoundNotReceived(e *payment.Entry) (found bool, err error) {
	found, read := ed.check.notReceived[e.BankOrder.File]
	if !read {
		found, err = sqldb.Value[bool](ed.ctx, ed.querier, `SELECT EXISTS (SELECT 1 FROM bank_files WHERE id = ? AND state = ?)`,
			string(e.BankOrder.File), string(payment.FileNotReceived))
		ed.check.notReceived[e.BankOrder.File] = found
	}
	return found, err
}

func (ed *Editor) policyOf(customer splitter.CustomerName) (policy account.ApprovalPolicy, err error) {
	policy, read := ed.check.policies[customer]
	if !read {
		policy, err = ed.journal.policyInForce(ed.ctx, ed.querier, customer)
		ed.check.policies[customer] = policy
	}
	return policy, err
}

// addIfFits adds a gain to its payer's totals, unless they would pass the limit.
func (ed *Editor) addIfFits(b *payment.BatchHeader, gain approval.Totals, limit int64) (fits bool, err error) {
	stored, gained := ed.check.stored, ed.check.gained
	if stored[b.No()] == nil {
		if stored[b.No()], err = readUnapproved(ed.ctx, ed.querier, b, 0); err != nil {
			return false, err
		}
	}
	if gained[b.Payer] == nil {
		gained[b.Payer] = approval.Totals{}
	}
	if gain.Pass(limit, stored[b.No()], gained[b.Payer]) {
		return false, nil
	}
	for day, cents := range gain {
		gained[b.Payer][day] += cents
	}
	return true, nil
}
