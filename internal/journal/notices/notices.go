// Package notices stores the events that people are to be told of by mail. It keeps
// one row for each kind and subject, so a burst of events cannot become a burst of mail.
package notices

import (
	"context"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/outbound"
)

// isSame holds for a notice's row, unless a later occasion has taken it over.
const isSame = `kind = ? AND subject = ? AND occasion = ?`

func keyOf(n outbound.Notice) []any { return []any{string(n.Kind), n.Subject, n.Occasion} }

// A Store keeps real time, since a mail server knows nothing of the sandbox's clock.
type Store struct {
	db      sqldb.Database
	enabled bool
	now     func() time.Time
	added   loop.Signal
}

// New returns the store of a database. Unless it is enabled, it adds nothing.
func New(db sqldb.Database, enabled bool, now func() time.Time) *Store {
	return &Store{db: db, enabled: enabled, now: now}
}

// KeepsNotices reports whether this process sends mail.
func (s *Store) KeepsNotices() bool { return s.enabled }

// NoticeAdded signals that there may be something to send.
func (s *Store) NoticeAdded() <-chan struct{} { return s.added.Wait() }

// AddNotice stores a notice, in the transaction of the change that it tells of.
func (s *Store) AddNotice(t *sqldb.Tx, n outbound.Notice) error {
	if !s.enabled {
		return nil
	}
	t.AfterCommit(s.added.Notify)
	return t.Exec(`INSERT INTO notices (kind, subject, occasion, created_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (kind, subject) DO UPDATE SET occasion = excluded.occasion, waiting = TRUE, told = '', tries = 0, due_at = 0,
			created_at = CASE WHEN notices.waiting THEN notices.created_at ELSE excluded.created_at END
		WHERE notices.occasion <> excluded.occasion`, append(keyOf(n), sqldb.Millis(s.now()))...)
}

// Notify stores a notice of something that was found by looking, and so is found again and again.
func (s *Store) Notify(ctx context.Context, n outbound.Notice) error {
	if !s.enabled {
		return nil
	}
	known, err := sqldb.Value[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM notices WHERE `+isSame+`)`, keyOf(n)...)
	if known || err != nil {
		return err
	}
	return s.db.Write(ctx, func(t *sqldb.Tx) error { return s.AddNotice(t, n) })
}

// NextNotice returns the oldest notice that is due, or notfound.Err.
func (s *Store) NextNotice(ctx context.Context) (*outbound.WaitingNotice, error) {
	var told string
	now := sqldb.Millis(s.now())
	n, err := sqldb.One(ctx, s.db, func(n *outbound.WaitingNotice) []any {
		return []any{&n.Kind, &n.Subject, &n.Occasion, (*sqldb.Time)(&n.CreatedAt), &n.Tries, &told}
	}, `SELECT kind, subject, occasion, created_at, tries, told FROM notices
		WHERE waiting AND due_at <= ? AND (quiet_until <= ? OR told <> '') ORDER BY due_at, created_at LIMIT 1`, now, now)
	if err != nil {
		return nil, err
	}
	for id := range strings.FieldsSeq(told) {
		n.Told = append(n.Told, account.PersonID(id))
	}
	return n, s.db.AwaitStandby(ctx)
}

// SetTold records that a person needs no further try, and starts the subject's quiet period.
func (s *Store) SetTold(ctx context.Context, n outbound.Notice, person account.PersonID) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`UPDATE notices SET quiet_until = ?, told = CASE WHEN occasion = ? THEN told || ? ELSE told END WHERE kind = ? AND subject = ?`,
			sqldb.Millis(s.now().Add(n.Kind.QuietPeriod())), n.Occasion, " "+string(person), string(n.Kind), n.Subject)
	})
}

// CloseNotice records that nobody is left to tell.
func (s *Store) CloseNotice(ctx context.Context, n outbound.Notice) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`UPDATE notices SET waiting = FALSE, told = '' WHERE `+isSame, keyOf(n)...)
	})
}

// PostponeNotice records a try that failed, and when the next is due.
func (s *Store) PostponeNotice(ctx context.Context, n outbound.Notice, until time.Time) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`UPDATE notices SET tries = tries + 1, due_at = ? WHERE `+isSame, append([]any{sqldb.Millis(until)}, keyOf(n)...)...)
	})
}

// FailingNotices counts the notices that have been tried and still wait, and returns the age of the oldest.
func (s *Store) FailingNotices(ctx context.Context) (count int, oldest time.Duration, err error) {
	var since int64
	now := sqldb.Millis(s.now())
	_, err = sqldb.One(ctx, s.db, func(*struct{}) []any { return []any{&count, &since} },
		`SELECT COUNT(*), COALESCE(MIN(created_at), ?) FROM notices WHERE waiting AND tries > 0`, now)
	return count, time.Duration(now-since) * time.Millisecond, err
}

// DropNotices removes the notices from before a time.
func (s *Store) DropNotices(ctx context.Context, before time.Time) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`DELETE FROM notices WHERE created_at < ?`, sqldb.Millis(before))
	})
}
