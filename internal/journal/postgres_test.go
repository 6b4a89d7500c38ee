package journal_test

import (
	"fmt"
	"net/url"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// bindMessage matches a request to run a prepared statement, up to the statement's name.
var bindMessage = regexp.MustCompile(`(?s)B\x00\x00.{1,2}\x00stmt_`)

func (s subject) tryCancel(number int64) error {
	_, err := s.Change(s.t.Context(), number, func(e *payment.Entry, _ *account.Controls) error { return cancel(e) })
	return err
}

func TestPostgres_AFailureAtAnyStatementCommitsNothing(t *testing.T) {
	t.Parallel()
	// After a failure the writer locks before it reads. After a commit it sends everything in one pipeline.
	for _, afterCommit := range []bool{true, false} {
		link := rig.NewLink(t, rig.Database(t), 0)
		var untilFailure atomic.Int64
		link.Intercept(func(request []byte) bool {
			for _, at := range bindMessage.FindAllIndex(request, -1) {
				if untilFailure.Add(-1) == 0 {
					request[at[1]-1] = '!' // The server has no statement of this name.
				}
			}
			return true
		})
		s := subject{t: t, at: journal.Location{URL: link.URL}}.another()
		b := s.sealed("a", today)
		for n := int64(1); ; n++ {
			if afterCommit {
				rig.Must(t, s.Check(t.Context()))
			}
			untilFailure.Store(n)
			err := s.tryCancel(b.First)
			if untilFailure.Swap(0) > 0 {
				rig.Must(t, err)
				rig.Equal(t, "several statements were made to fail", n > 5, true)
				break
			}
			rig.Contains(t, fmt.Sprint(err), "does not exist")
			e, err := s.Entry(t.Context(), b.First)
			rig.Must(t, err)
			rig.Equal(t, fmt.Sprint("after a failure at statement ", n),
				fmt.Sprintln(e.State, s.batch("a").Tallies), "pending map[pending:{1 100}]\n")
		}
		rig.Equal(t, "with no failure", s.batch("a").Summary().String(), "1 cancelled")
	}
}

// A managed upgrade makes the old database read-only before it switches over.
func TestPostgres_ObeysADatabaseThatIsReadOnlyByDefault(t *testing.T) {
	t.Parallel()
	database := ownDatabase(t)
	s := subject{t: t, at: journal.Location{URL: database.String()}}.another()
	rig.Must(t, rig.Exec(s.at.URL, "ALTER DATABASE "+database.Path[1:]+" SET default_transaction_read_only = on"))
	_, err := journal.Open(t.Context(), s.at, options)
	rig.Contains(t, fmt.Sprint(err), "read-only transaction")
}

// ownDatabase is for what affects a whole database, and not only one schema.
func ownDatabase(t *testing.T) *url.URL {
	t.Helper()
	server, name := rig.Database(t), rig.Name()
	rig.Must(t, rig.Exec(server, "CREATE DATABASE "+name))
	t.Cleanup(func() { rig.Must(t, rig.Exec(server, "DROP DATABASE "+name+" WITH (FORCE)")) })
	u, err := url.Parse(server)
	rig.Must(t, err)
	query := u.Query()
	query.Del("search_path")
	u.Path, u.RawQuery = "/"+name, query.Encode()
	return u
}

func TestPostgres_EveryTableHasAPrimaryKey(t *testing.T) {
	t.Parallel()
	s := subject{t: t, at: journal.Location{URL: rig.Database(t)}}.another()
	conn, err := pgx.Connect(t.Context(), s.at.URL)
	rig.Must(t, err)
	defer conn.Close(t.Context())
	var keyless []string
	rig.Must(t, conn.QueryRow(t.Context(), `SELECT array_agg(CAST(relname AS TEXT)) FROM pg_class c
		WHERE relkind = 'r' AND relnamespace = CAST(current_schema() AS regnamespace)
		AND NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = c.oid AND indisprimary)`).Scan(&keyless))
	rig.Equal(t, "tables that logical replication would stop the writes to", fmt.Sprint(keyless), "[]")
}

// A move runs every migration on its target, so this covers those too.
func TestPostgres_MovesAndWritesUnderAPublication(t *testing.T) {
	t.Parallel()
	m := newMove(t)
	m.At.URL = ownDatabase(t).String()
	rig.Must(t, rig.Exec(m.At.URL, "CREATE PUBLICATION everything FOR ALL TABLES"))
	_, err := m.Run(t.Context())
	rig.Must(t, err)
	rig.Must(t, m.Undo(t.Context()))

	s := subject{t: t, at: journal.Location{URL: m.At.URL}}.another()
	rig.Must(t, s.tryCancel(s.sealed("a", today).First))
	rig.Must(t, journal.MarkRestored(t.Context(), s.at, now))
}

func TestPostgres_ThroughPgBouncer(t *testing.T) {
	t.Parallel()
	database := rig.Database(t)
	for _, mode := range []string{"transaction", "statement"} {
		_, err := journal.Open(t.Context(), journal.Location{URL: rig.PgBouncer(t, database, mode)}, options)
		rig.Contains(t, fmt.Sprint(err), "pool_mode = session")
	}
	s := subject{t: t, at: journal.Location{URL: rig.PgBouncer(t, database, "session")}}.another()
	rig.Must(t, s.tryCancel(s.sealed("a", today).First))
	direct := subject{t: t, at: journal.Location{URL: database}}.another()
	rig.Equal(t, "the batch, in the URL's schema", direct.batch("a").Summary().String(), "1 cancelled")
}
