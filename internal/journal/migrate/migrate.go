// Package migrate creates the journal's tables, and brings a journal of an older format up to date.
// Whatever is known about formats 1 and 2 belongs here.
//
// A migration runs the SQL scripts first, then the steps in Go, and then cleanup.sql. So the steps
// see only today's schema, and a script keeps in a table of its own any old column that a step needs.
package migrate

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Format is the version of the schema, and of everything stored in it. Each format has its
// script, which never changes once it is released.
const Format = 3

//go:embed *.sql
var scripts embed.FS

// A Migration converts the rows of an older format, inside the transaction that opens the journal.
type Migration struct {
	*sqldb.Tx
	Journal Journal
	// From is the format that the journal had.
	From int
	// Reread streams the items of a stored file.
	Reread func(io.Reader, *payment.Batch) iter.Seq2[splitter.Item, error]
	Now    func() time.Time
}

// Journal reads and writes rows as today's format has them, in the migration's transaction.
type Journal interface {
	// Batches reads the batches that a WHERE clause selects.
	Batches(where string, args ...any) ([]*payment.Batch, error)
	// Events reads the events of a range of a batch's payments, by payment.
	Events(batch, from, to int64) (map[int64][]payment.Event, error)
	// Locate returns the number of the payment with an id.
	Locate(id splitter.PaymentID) (int64, error)
	// Edit calls change on each payment, and saves what changed.
	Edit(numbers []int64, change func(*payment.Entry, payment.Loader) error) error
	// InsertDetails stores the details of some payments.
	InsertDetails(entries []*payment.Entry) error
	// InsertChildRows stores the attempts, links and former dates of payments, and reads nothing else of them.
	InsertChildRows(entries []*payment.Entry) error
	// AddChecksums computes the checksum of every payment.
	AddChecksums() error
	// IndexForSearch adds every payment to the search's index.
	IndexForSearch() error
	// TieResends makes each resend the successor of the payment that it names.
	TieResends() error
	// IndexForRepeats writes a batch's match keys.
	IndexForRepeats(b *payment.Batch) error
}

// steps run in this order. The checksums come early, since every read of a payment or a file verifies them.
var steps = []struct {
	formats []int
	run     func(*Migration) error
}{
	{[]int{1}, (*Migration).moveDetails},
	{[]int{2}, (*Migration).unpackDetails},
	{[]int{1, 2}, (*Migration).addChildRows},
	{[]int{1, 2}, (*Migration).addChunkChecksums},
	{[]int{1, 2}, func(m *Migration) error { return m.Journal.AddChecksums() }},
	{[]int{1}, (*Migration).convertFormat1},
	{[]int{2}, (*Migration).hashEarlierSheets},
	{[]int{1, 2}, func(m *Migration) error { return m.Journal.IndexForSearch() }},
	{[]int{2}, func(m *Migration) error { return m.Journal.TieResends() }},
}

// rowsPerStep is how many rows a step holds in memory.
const rowsPerStep = 2_000

// Create makes the tables of an empty journal. It fails if they exist.
func Create(t *sqldb.Tx, id string, sandbox bool) error {
	if err := runScript(t, "1.sql"); err != nil {
		return fmt.Errorf("create the journal: %w", err)
	}
	if err := t.Exec(`INSERT INTO journal (version, id, sandbox) VALUES (1, ?, ?)`, id, sandbox); err != nil {
		return err
	}
	if err := RunScripts(t, 1); err != nil {
		return err
	}
	return finish(t)
}

// RunScripts gives a journal of an older format today's schema, and its reasons their codes,
// without which no row can be read. [Migration.Run] must follow.
func RunScripts(t *sqldb.Tx, from int) error {
	for next := from + 1; next <= Format; next++ {
		if err := runScript(t, fmt.Sprint(next, ".sql")); err != nil {
			return err
		}
	}
	return convertReasons(t)
}

// Run does what the scripts cannot, and records the new format.
func (m *Migration) Run() error {
	for _, step := range steps {
		if !slices.Contains(step.formats, m.From) {
			continue
		}
		if err := step.run(m); err != nil {
			return err
		}
	}
	return finish(m.Tx)
}

func finish(t *sqldb.Tx) error {
	if err := runScript(t, "cleanup.sql"); err != nil {
		return err
	}
	return t.Exec(`UPDATE journal SET version = ?`, Format)
}

func runScript(t *sqldb.Tx, name string) error {
	script, err := scripts.ReadFile(name)
	if err != nil {
		return err
	}
	return t.ExecScript(string(script))
}

// An Identity is what every format, and the fence of a move, keeps in the table named journal.
type Identity struct {
	// Format is the journal's format, or that of a fence, or zero if there is no journal.
	Format  int
	ID      string
	Sandbox bool
}

// The format numbers of a move's fences, which no real format will reach. So every release refuses a fenced journal.
const (
	MovedAway = 1_000_001
	Arriving  = 1_000_002
)

// Identify reads a journal's identity.
//
// It must not lock the journal's row. An older process's writer would wait for the row while
// holding the table, which a migration needs next: a deadlock. Altering the table is what
// waits for those writers, and keeps them out.
func Identify(ctx context.Context, db *sqldb.DB, q sqldb.Querier) (Identity, error) {
	if exists, err := db.HasTable(ctx, q, "journal"); !exists {
		return Identity{}, err
	}
	version, err := sqldb.Value[int](ctx, q, `SELECT version FROM journal`)
	if err != nil || version > Format && version < MovedAway {
		return Identity{Format: version}, err // A newer release may have other columns.
	}
	found, err := sqldb.One(ctx, q, func(i *Identity) []any { return []any{&i.Format, &i.ID, &i.Sandbox} }, `SELECT version, id, sandbox FROM journal`)
	if err != nil {
		return Identity{}, err
	}
	return *found, nil
}

// RequireReadable refuses a journal that is fenced, or is from a newer release.
func (i Identity) RequireReadable() error {
	switch {
	case i.Format == MovedAway:
		return errors.New("the journal was moved to PostgreSQL: set REMESSA_DATABASE_URL, or see `remessa move --help`")
	case i.Format == Arriving:
		return errors.New("a move to this database has not finished: run `remessa move` again")
	case i.Format > Format:
		return fmt.Errorf("the journal has format %d, from a newer release; this one reads up to format %d, and has left it untouched", i.Format, Format)
	}
	return nil
}

// RequirePurpose refuses a sandbox's journal when the rail moves real money, and the reverse.
func (i Identity) RequirePurpose(sandbox bool) error {
	if i.Sandbox == sandbox {
		return nil
	}
	purpose := map[bool]string{true: "a sandbox", false: "real money"}
	return fmt.Errorf("the journal was created for %s, and this rail is for %s: use another journal", purpose[i.Sandbox], purpose[sandbox])
}
