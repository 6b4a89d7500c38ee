// Package bankfiles stores the remessas that were made for banks, their histories, and the markers of the accounts' folders.
package bankfiles

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/scopes"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// A Store has what can be done to these tables without touching a payment.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

// selectFiles finds a file's customer through its account's payer, so that it moves as the account does.
const selectFiles = `SELECT f.id, f.account, COALESCE(c.customer, ''), a.payer, f.name, f.agreement, f.nsa, f.created_at, f.content, f.total, f.cents,
	f.first_date, f.needs_approval, f.state, f.staged_as, f.hand_overs, f.taken_by, f.taken_at, f.requested, f.requested_by, f.signed_by
	FROM bank_files f JOIN bank_accounts a ON a.name = f.account LEFT JOIN customer_payers c ON c.payer = a.payer `

func targets(f *payment.BankFile) []any {
	return []any{
		&f.ID, &f.Account, &f.Customer, &f.Payer, &f.Name, &f.Agreement, &f.NSA, (*sqldb.Time)(&f.CreatedAt), &f.Content, &f.Total, &f.AmountCents,
		&f.FirstDate, &f.NeedsApproval, &f.State, &f.StagedAs, &f.HandOvers, &f.TakenBy, (*sqldb.Time)(&f.TakenAt), &f.Requested, &f.RequestedBy, &f.SignedBy,
	}
}

// Where returns the files that a clause selects. In it, the table is f.
func Where(ctx context.Context, q sqldb.Querier, clause string, args ...any) ([]*payment.BankFile, error) {
	return sqldb.All(ctx, q, targets, selectFiles+`WHERE `+clause, args...)
}

// Get returns the file with an id, or [payment.ErrNotFound].
func Get(ctx context.Context, q sqldb.Querier, id payment.FileID) (*payment.BankFile, error) {
	return sqldb.First(Where(ctx, q, `f.id = ?`, string(id)))
}

// BankFile returns the file with an id, or [payment.ErrNotFound].
func (s *Store) BankFile(ctx context.Context, id payment.FileID) (*payment.BankFile, error) {
	return Get(ctx, s.db, id)
}

// A Filter selects files. A zero field selects all, except that Limit is required.
type Filter struct {
	Scope   account.Scope
	Account account.Name
	States  []payment.FileState
	// Before selects the files that were created before a time.
	Before time.Time
	Limit  int
}

// BankFiles lists files, newest first.
func (s *Store) BankFiles(ctx context.Context, f Filter) ([]*payment.BankFile, error) {
	inScope := scopes.OfPayers(f.Scope, "c.customer", "a.payer")
	where, args := inScope.SQL(), inScope.Args
	and := func(applies bool, condition string, value any) {
		if applies {
			where, args = where+` AND `+condition, append(args, value)
		}
	}
	and(f.Account != "", `f.account = ?`, string(f.Account))
	and(!f.Before.IsZero(), `f.created_at < ?`, sqldb.Millis(f.Before))
	if len(f.States) > 0 {
		where += ` AND f.state IN (` + sqldb.Placeholders(len(f.States)) + `)`
		for _, state := range f.States {
			args = append(args, string(state))
		}
	}
	return Where(ctx, s.db, where+` ORDER BY f.created_at DESC LIMIT ?`, append(args, f.Limit)...)
}

// IsWaiting is [payment.BankFile.Waiting] in SQL.
const IsWaiting = `f.state IN ('made', 'staged')`

// WaitingFiles lists an account's files that are yet to be handed over, oldest first.
func (s *Store) WaitingFiles(ctx context.Context, name account.Name) ([]*payment.BankFile, error) {
	return Where(ctx, s.db, IsWaiting+` AND f.account = ? ORDER BY f.created_at`, string(name))
}

// Insert adds a file that was just made.
func Insert(t *sqldb.Tx, f *payment.BankFile) error {
	return t.Exec(`INSERT INTO bank_files (id, account, name, agreement, nsa, created_at, content, total, cents, first_date, needs_approval, state)
		VALUES (`+sqldb.Placeholders(12)+`)`, string(f.ID), string(f.Account), f.Name, f.Agreement, f.NSA, sqldb.Millis(f.CreatedAt),
		string(f.Content), f.Total, f.AmountCents, string(f.FirstDate), f.NeedsApproval, string(f.State))
}

// Update saves how far a file has come.
func Update(t *sqldb.Tx, f *payment.BankFile) error {
	return t.Exec(`UPDATE bank_files SET state = ?, staged_as = ?, hand_overs = ?, taken_by = ?, taken_at = ?, requested = ?, requested_by = ?, signed_by = ? WHERE id = ?`,
		string(f.State), f.StagedAs, f.HandOvers, f.TakenBy, sqldb.Millis(f.TakenAt), string(f.Requested), f.RequestedBy, f.SignedBy.Stored(), string(f.ID))
}

// AssumeAllLeft is for a restored journal. A file that was waiting at the time of the backup may have left since,
// so from here on it goes only if a person who has checked at the bank asks for it again.
func AssumeAllLeft(t *sqldb.Tx, now time.Time) error {
	return t.Exec(`UPDATE bank_files AS f SET state = 'handed-over', staged_as = '', hand_overs = hand_overs + 1, taken_by = ?, taken_at = ? WHERE `+IsWaiting,
		payment.ActorRestore, sqldb.Millis(now))
}

// ReturnNSA gives a voided file's number to the next file, unless a later one has been made. Some banks allow no gap.
func ReturnNSA(t *sqldb.Tx, a *account.Saved, f *payment.BankFile) error {
	column := "next_nsa"
	if f.Agreement != a.Agreement {
		if column = "next_payroll_nsa"; f.Agreement != a.PayrollAgreement {
			return nil
		}
	}
	return t.Exec(`UPDATE bank_accounts SET `+column+` = ? WHERE name = ? AND `+column+` = ?`, f.NSA, string(a.Name), f.NSA+1)
}

// AddEvent adds a line to a file's history.
func AddEvent(t *sqldb.Tx, id payment.FileID, e payment.Event) error {
	return t.Exec(`INSERT INTO bank_file_events VALUES (?, (SELECT COUNT(*) FROM bank_file_events WHERE file = ?), ?, ?, ?, ?)`,
		string(id), string(id), sqldb.Millis(e.At), e.Actor, string(e.Verb), e.Reason.Stored())
}

// BankFileEvents returns a file's history, oldest first.
func (s *Store) BankFileEvents(ctx context.Context, id payment.FileID) ([]payment.Event, error) {
	rows, err := sqldb.All(ctx, s.db, func(e *payment.Event) []any { return []any{(*sqldb.Time)(&e.At), &e.Actor, &e.Verb, &e.Reason} },
		`SELECT at, actor, verb, reason FROM bank_file_events WHERE file = ? ORDER BY position`, string(id))
	events := make([]payment.Event, len(rows))
	for i, e := range rows {
		events[i] = *e
	}
	return events, err
}

// secondCounter holds the last second that a file's header has had.
const secondCounter = "bank-file-second"

// TakeSecond keeps later files from the second of one that was found in an archive. If another file
// has had that second meanwhile, this one's CreatedAt moves on by milliseconds, since lists are paged by it.
func TakeSecond(t *sqldb.Tx, f *payment.BankFile) error {
	at := sqldb.Millis(f.CreatedAt)
	sharing, err := sqldb.Value[int64](t.Ctx, t, `SELECT COUNT(*) FROM bank_files WHERE created_at BETWEEN ? AND ?`, at, at+999)
	if err != nil {
		return err
	}
	f.CreatedAt = time.UnixMilli(at + sharing)
	last, err := counters.Get(t.Ctx, t, secondCounter)
	return errors.Join(err, counters.Set(t, secondCounter, max(last, f.CreatedAt.Unix())))
}

// ReserveFileSecond returns the time for a new file's header: now, or the first second after it that no
// file has had. Bradesco takes two files of the same second for one.
func (s *Store) ReserveFileSecond(ctx context.Context, now time.Time) (time.Time, error) {
	var second int64
	err := s.db.Write(ctx, func(t *sqldb.Tx) error {
		last, err := counters.Get(t.Ctx, t, secondCounter)
		second = max(now.Unix(), last+1)
		return errors.Join(err, counters.Set(t, secondCounter, second))
	})
	return time.Unix(second, 0), err
}

// FolderMarker returns what the marker in an account's own folder says, or [payment.ErrNotFound] if no folder has been marked.
func (s *Store) FolderMarker(ctx context.Context, name account.Name) (string, error) {
	return sqldb.Value[string](ctx, s.db, `SELECT marker FROM bank_folders WHERE account = ?`, string(name))
}

// AdoptFolder makes the folder with a marker the account's own, unless it has one already.
func (s *Store) AdoptFolder(ctx context.Context, name account.Name, marker string) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`INSERT INTO bank_folders VALUES (?, ?) ON CONFLICT DO NOTHING`, string(name), marker)
	})
}

// HasBankOrder reports whether one of an account's files has an order with this seu número.
func (s *Store) HasBankOrder(ctx context.Context, name account.Name, seuNumero string) (bool, error) {
	return sqldb.Value[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM bank_orders WHERE account = ? AND seu_numero = ?)`, string(name), seuNumero)
}
