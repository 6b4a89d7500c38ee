package journal

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

const headerColumns = `first, id, key, total, date, format, payer, submitter, confined,
	own_payer_only, own_payroll_only, payroll, accepted_at, needs_approval, customer, after_restore, account`

const selectHeaders = `SELECT ` + headerColumns + ` FROM batches `

func headerTargets(b *payment.BatchHeader) []any {
	return []any{&b.First, &b.ID, (*batchKey)(&b.Key), &b.Total, &b.Date, &b.Format, &b.Payer, &b.Submitter, &b.OwnBatchesOnly,
		&b.OwnPayerOnly, &b.OwnPayrollOnly, &b.Payroll, (*sqldb.Time)(&b.AcceptedAt), &b.NeedsApproval, &b.Customer, &b.AfterRestore, &b.Account}
}

const selectBatches = `SELECT ` + headerColumns + `, cents, file_name, delivery, source, bank, nsa, notes,
	approved_by, staged, sealed, published, revision, reported, rounds, retornos, purged,
	version_of, set_aside, retry_at, debit_bank, debit_branch, debit_account, given_date, given_answers, given_payroll,
	signatures_needed, grounds FROM batches `

func batchTargets(b *payment.Batch) []any {
	return append(headerTargets(&b.BatchHeader), &b.AmountCents, &b.FileName, &b.Delivery, &b.Source, &b.Bank, &b.NSA,
		(*messageLines)(&b.Notes), &b.ApprovedBy, &b.Staged, &b.Sealed, &b.Published,
		&b.Revision, &b.Reported, &b.Rounds, &b.Retornos, &b.Purged, &b.VersionOf, &b.SetAside, (*sqldb.Time)(&b.RetryAt),
		&b.Debit.Bank, &b.Debit.Branch, &b.Debit.Account, &b.GivenDate, &b.GivenAnswers, &b.GivenPayroll, &b.SignaturesNeeded, &b.Grounds)
}

type batchKey splitter.Key

func (k *batchKey) Scan(value any) error {
	if b, _ := value.([]byte); copy(k[:], b) != len(k) {
		return errors.New("journal: a batch's key is damaged")
	}
	return nil
}

// messageLines is a column with a stored message on each line.
type messageLines []message.Message

func (l *messageLines) Scan(value any) error {
	text, _ := value.(string)
	for line := range strings.Lines(text) {
		*l = append(*l, message.Parse(strings.TrimSuffix(line, "\n")))
	}
	return nil
}

func (l messageLines) String() (text string) {
	for _, m := range l {
		text += m.Stored() + "\n"
	}
	return text
}

// Admit stores a batch and numbers its payments. If a batch already has its
// id, it stores nothing and returns that one instead.
func (j *Journal) Admit(ctx context.Context, b *payment.Batch) (existing *payment.Batch, err error) {
	err = j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		if refusal, err := t.requirePayer(b); refusal != nil || err != nil {
			return refusal, err
		}
		existing, err = sqldb.One(ctx, t, batchTargets, selectBatches+`WHERE customer = ? AND id = ?`, string(b.Customer), b.ID)
		if !sqldb.IsNotFound(err) {
			return nil, err
		}
		if refusal, err := customers.RequireNotMoved(ctx, t, b); refusal != nil || err != nil {
			return refusal, err
		}
		b.First, err = sqldb.Value[int64](ctx, t, `UPDATE journal SET next_number = next_number + ? RETURNING next_number - ?`, b.Total, b.Total)
		if err != nil {
			return nil, err
		}
		b.AfterRestore = t.controls.Restoring()
		t.toSignal[admitted] = true
		t.announce(&b.BatchHeader, outbound.BatchAccepted, b.AcceptedAt)
		if err := errors.Join(blobs.Keep(t.Tx, b.Source), t.notePayerName(b)); err != nil {
			return nil, err
		}
		t.addEvent(b.First, 0, payment.Event{Verb: payment.VerbAccept, Cause: payment.Cause{At: b.AcceptedAt, Actor: b.Submitter}})
		return nil, t.Exec(`INSERT INTO batches (`+headerColumns+`,
			cents, file_name, delivery, source, bank, nsa, notes, payer_group, debit_bank, debit_branch, debit_account, given_date, given_answers, given_payroll,
			signatures_needed, last_date)
			VALUES (`+sqldb.Placeholders(33)+`)`,
			b.First, b.ID, b.Key[:], b.Total, string(b.Date), string(b.Format), b.Payer, b.Submitter, b.OwnBatchesOnly,
			b.OwnPayerOnly, b.OwnPayrollOnly, b.Payroll, sqldb.Millis(b.AcceptedAt),
			b.NeedsApproval, string(b.Customer), b.AfterRestore, string(b.Account), b.AmountCents, b.FileName, b.Delivery, string(b.Source), b.Bank, b.NSA, messageLines(b.Notes).String(),
			fingerprint.PayerGroup(b.Payer), b.Debit.Bank, b.Debit.Branch, b.Debit.Account, string(b.GivenDate), b.GivenAnswers, b.GivenPayroll,
			b.SignaturesNeeded, string(b.Date))
	})
	return existing, err
}

// LastNSA returns the NSA of the payer's last file in that bank's layout, or zero.
func (j *Journal) LastNSA(ctx context.Context, payer, bank string) (int, error) {
	nsa, err := sqldb.Value[int](ctx, j,
		`SELECT nsa FROM batches WHERE payer = ? AND bank = ? AND nsa > 0 ORDER BY first DESC LIMIT 1`, payer, bank)
	if sqldb.IsNotFound(err) {
		return 0, nil
	}
	return nsa, err
}

// Batch returns a batch with its tallies.
func (j *Journal) Batch(ctx context.Context, customer splitter.CustomerName, id string) (*payment.Batch, error) {
	return sqldb.First(j.batchesWithTallies(ctx, selectBatches+`WHERE customer = ? AND id = ?`, string(customer), id))
}

// Reload returns a batch as it is now, with its tallies.
func (j *Journal) Reload(ctx context.Context, b *payment.BatchHeader) (*payment.Batch, error) {
	return sqldb.First(j.batchesWithTallies(ctx, selectBatches+`WHERE first = ?`, b.First))
}

// Versions returns the batch with a number and its sealed new versions, newest first.
func (j *Journal) Versions(ctx context.Context, of payment.BatchNo) ([]*payment.Batch, error) {
	return j.batchesWithTallies(ctx, selectBatches+`WHERE first IN (SELECT first FROM batches WHERE version_of > 0 AND version_of = ?
		UNION ALL SELECT CAST(? AS BIGINT)) AND sealed ORDER BY first DESC`, int64(of), int64(of))
}

// Family returns the versions of a sealed batch, newest first. The last is the first version.
func (j *Journal) Family(ctx context.Context, b *payment.BatchHeader) ([]*payment.Batch, error) {
	own, err := j.Reload(ctx, b)
	if err != nil {
		return nil, err
	}
	return j.Versions(ctx, own.Family())
}

// BatchHeader returns the batch with a number.
func (j *Journal) BatchHeader(ctx context.Context, no payment.BatchNo) (*payment.BatchHeader, error) {
	return j.header(ctx, j, int64(no))
}

// BatchesWith lists the oldest batches that have a payment in a state.
func (s Scoped) BatchesWith(ctx context.Context, state payment.State, limit int) ([]*payment.Batch, error) {
	return s.batches(ctx, `sealed AND first IN (
		SELECT batch FROM tallies WHERE state = ? AND count > 0) ORDER BY first LIMIT ?`, string(state), limit)
}

// batchesWithTallies runs a query for batches, and fills in their tallies.
func (j *Journal) batchesWithTallies(ctx context.Context, query string, args ...any) ([]*payment.Batch, error) {
	batches, err := sqldb.All(ctx, j, batchTargets, query, args...)
	if err != nil {
		return nil, err
	}
	for _, b := range batches {
		if err := readTallies(ctx, j, b); err != nil {
			return nil, err
		}
	}
	return batches, nil
}

// FileNames returns the names of the files that payments came in, by batch.
func (j *Journal) FileNames(ctx context.Context, entries []*payment.Entry) (map[payment.BatchNo]string, error) {
	var batches []int64
	for _, e := range entries {
		batches = append(batches, e.Batch.First)
	}
	names := map[payment.BatchNo]string{}
	return names, j.Each(ctx, func(rows *sql.Rows) error {
		var first payment.BatchNo
		var name string
		err := rows.Scan(&first, &name)
		names[first] = name
		return err
	}, `SELECT first, file_name FROM batches WHERE first IN (`+j.SelectNumbers+`)`, sqldb.JSONArray(slices.Compact(batches)))
}

// EarlierSheets returns the batches that an earlier release made of the spreadsheet with a SHA-256, if
// they are the customer's, were the customer's until their payer moved, or are the payer's. It leaves out a
// batch that was cancelled while it was set aside: that one paid nothing, and its file is to be sent again.
func (j *Journal) EarlierSheets(ctx context.Context, customer splitter.CustomerName, payer string, hash []byte) ([]*payment.Batch, error) {
	return sqldb.All(ctx, j, batchTargets, selectBatches+`b WHERE first IN (SELECT batch FROM earlier_sheets WHERE hash = ?)
		AND NOT (sealed AND set_aside <> '')
		AND (customer = ? OR payer = ? AND payer <> ''
			OR EXISTS (SELECT 1 FROM moved_batches m WHERE m.customer = ? AND m.id = b.id AND m.payer = b.payer))
		ORDER BY first`, hash, string(customer), payer, string(customer))
}
