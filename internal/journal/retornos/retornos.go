// Package retornos stores the retornos that banks send, and every record in them, matched or not.
package retornos

import (
	"context"
	"database/sql"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
)

// A Store keeps retornos and their records.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

const selectRetornos = `SELECT id, account, name, received_at, received_by, records, matched, applied, archived FROM retornos `

func retornoTargets(r *bankrecord.Retorno) []any {
	return []any{&r.ID, &r.Account, &r.Name, (*sqldb.Time)(&r.ReceivedAt), &r.ReceivedBy, &r.Records, &r.Matched, &r.Applied, &r.Archived}
}

const recordColumns = `r.retorno, r.line, r.seu_numero, r.nosso_numero, r.class, r.codes, r.code, r.meaning, r.preview,
	r.cents, r.destination, r.paid_on, r.authentication`

func recordTargets(r *bankrecord.Record) []any {
	return []any{
		&r.Retorno, &r.Line, &r.SeuNumero, &r.NossoNumero, &r.Class, &r.Codes, &r.Code, &r.Meaning, &r.Preview,
		&r.AmountCents, &r.Destination, &r.PaidOn, &r.Authentication,
	}
}

// matches is the condition that record r is about order o.
const matches = `o.account = r.account AND o.seu_numero = r.seu_numero`

// Add stores a retorno, and reports false if it is there already.
func Add(t *sqldb.Tx, r *bankrecord.Retorno, content payment.BlobID) (bool, error) {
	added, err := t.Affects(`INSERT INTO retornos VALUES (?, ?, ?, ?, ?, ?, ?, 0, FALSE, FALSE) ON CONFLICT DO NOTHING`,
		string(r.ID), string(r.Account), r.Name, sqldb.Millis(r.ReceivedAt), r.ReceivedBy, string(content), r.Records)
	if !added {
		return false, err
	}
	return true, blobs.Keep(t, content)
}

// Retorno returns the retorno with an id.
func (s *Store) Retorno(ctx context.Context, id bankrecord.RetornoID) (*bankrecord.Retorno, error) {
	return sqldb.One(ctx, s.db, retornoTargets, selectRetornos+`WHERE id = ?`, string(id))
}

// RetornoContent returns where a retorno's bytes are.
func (s *Store) RetornoContent(ctx context.Context, id bankrecord.RetornoID) (payment.BlobID, error) {
	return sqldb.Value[payment.BlobID](ctx, s.db, `SELECT content FROM retornos WHERE id = ?`, string(id))
}

// Retornos lists an account's retornos, newest first.
func (s *Store) Retornos(ctx context.Context, name account.Name, limit int) ([]*bankrecord.Retorno, error) {
	return sqldb.All(ctx, s.db, retornoTargets, selectRetornos+`WHERE account = ? ORDER BY received_at DESC, id LIMIT ?`, string(name), limit)
}

// UnfinishedRetornos lists those that are yet to be applied or archived, oldest first.
func (s *Store) UnfinishedRetornos(ctx context.Context) ([]*bankrecord.Retorno, error) {
	return sqldb.All(ctx, s.db, retornoTargets, selectRetornos+`WHERE NOT (applied AND archived) ORDER BY received_at`)
}

// AddRecords queues some of a retorno's records, and returns a function that waits until they are stored. Doing so twice is harmless.
func (s *Store) AddRecords(ctx context.Context, of *bankrecord.Retorno, records []bankrecord.Record) (wait func() error) {
	var rows sqldb.RowSet
	for i := range records {
		r := &records[i]
		rows.Add(string(of.ID), int64(r.Line), string(of.Account), r.SeuNumero, r.NossoNumero, string(r.Class), r.Codes, string(r.Code),
			r.Meaning, r.Preview, r.AmountCents, string(r.Destination), string(r.PaidOn), r.Authentication)
	}
	return s.db.Submit(ctx, func(t *sqldb.Tx) error {
		return t.ExecRows(`INSERT`+t.DB.OrFail+` INTO retorno_records SELECT * FROM ROWS WHERE TRUE ON CONFLICT DO NOTHING`, rows)
	})
}

// MatchedPayments returns the number of the payment of each matched record between two lines of a retorno.
func (s *Store) MatchedPayments(ctx context.Context, id bankrecord.RetornoID, fromLine, toLine int) ([]int64, error) {
	return sqldb.Column[int64](ctx, s.db, `SELECT o.payment FROM retorno_records r CROSS JOIN bank_orders o
		WHERE r.retorno = ? AND r.line BETWEEN ? AND ? AND `+matches, string(id), fromLine, toLine)
}

// UnmatchedRecords lists the records that are about no payment in a file of the account, newest retorno first.
func (s *Store) UnmatchedRecords(ctx context.Context, name account.Name, limit int) ([]*bankrecord.Record, error) {
	return sqldb.All(ctx, s.db, recordTargets, `SELECT `+recordColumns+` FROM retornos f CROSS JOIN retorno_records r
		WHERE f.account = ? AND f.applied AND f.matched < f.records AND r.retorno = f.id AND NOT EXISTS (SELECT 1 FROM bank_orders o WHERE `+matches+`)
		ORDER BY f.received_at DESC, f.id, r.line LIMIT ?`, string(name), limit)
}

// SetRetornoApplied records that every payment that a retorno names has been judged.
func (s *Store) SetRetornoApplied(ctx context.Context, id bankrecord.RetornoID, matched int) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`UPDATE retornos SET applied = TRUE, matched = ? WHERE id = ?`, matched, string(id))
	})
}

// SetRetornoArchived records that a retorno is in its account's archive folder.
func (s *Store) SetRetornoArchived(ctx context.Context, id bankrecord.RetornoID) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`UPDATE retornos SET archived = TRUE WHERE id = ?`, string(id))
	})
}

// A Heard is all that a bank has said of one payment.
type Heard struct {
	Attempts []payment.AttemptNews
	// Fresh is what no retorno that has been applied had said before.
	Fresh []bankrecord.News
}

// Read returns what has been heard of payments, by their number. selectNumbers is [sqldb.DB.SelectNumbers].
func Read(ctx context.Context, q sqldb.Querier, selectNumbers string, numbers []int64) (map[int64]Heard, error) {
	var (
		number  int64
		attempt int
		applied bool
		r       bankrecord.Record
	)
	heard, targets := map[int64]Heard{}, append(recordTargets(&r), &number, &attempt, &applied)
	err := q.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		h := heard[number]
		h.add(attempt, r.News, applied)
		heard[number] = h
		return nil
	}, `SELECT `+recordColumns+`, o.payment, o.attempt, f.applied FROM bank_orders o CROSS JOIN retorno_records r CROSS JOIN retornos f
		WHERE o.payment IN (`+selectNumbers+`) AND `+matches+` AND f.id = r.retorno ORDER BY o.payment, o.attempt, f.applied DESC`, sqldb.JSONArray(numbers))
	return heard, err
}

// add is given an attempt's records together, those of applied retornos first.
func (h *Heard) add(attempt int, news bankrecord.News, applied bool) {
	if len(h.Attempts) == 0 || h.Attempts[len(h.Attempts)-1].Attempt != attempt {
		h.Attempts = append(h.Attempts, payment.AttemptNews{Attempt: attempt})
	}
	last := &h.Attempts[len(h.Attempts)-1]
	if slices.Contains(last.News, news) {
		return
	}
	last.News = append(last.News, news)
	if !applied {
		h.Fresh = append(h.Fresh, news)
	}
}
