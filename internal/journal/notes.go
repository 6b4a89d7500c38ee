package journal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A Note is a node's record of its last commit. It is kept outside the journal, so that a
// journal which has gone back in time, by a restore or a failover, is found out.
//
// Each commit also writes its stamp in the node's own row of the table stamps. The journal's
// revision would not do, since another node may raise it past the note after the restore.
type Note struct {
	Journal, Node string
	// Stamp is the time of the commit in microseconds, and rises with each commit of the node.
	Stamp int64
	// Customers has one line for each customer's settings and for each token: see [digestCustomers].
	Customers string
}

var (
	// ErrWentBack fails every write once the journal has lost a commit of this process, or has been
	// marked as restored. What the process holds in memory is then wrong, so it must open the journal again.
	ErrWentBack = errors.New("the journal has gone back in time")
	// ErrOtherJournal means that a note is about a journal other than the one being opened.
	ErrOtherJournal = errors.New("these folders were last used with another journal, and this one would pay its batches again")
)

// writeDirectory is [Journal.writeOrRefuse] for customers, people, tokens and policies. It makes every node digest them
// again for its [Note], or a restore could bring back a revoked token, and it makes this node's directory show the change.
func (j *Journal) writeDirectory(ctx context.Context, change func(*tx) (refusal, err error)) error {
	defer j.RefreshDirectory(ctx)
	return j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		if refusal, err := change(t); refusal != nil || err != nil {
			return refusal, err
		}
		return nil, t.notePayersChanged()
	})
}

// WentBack is closed once writes fail with [ErrWentBack].
func (j *Journal) WentBack() <-chan struct{} { return j.wentBack }

// Create makes a journal unless there is one, whatever the notes say, and returns its id.
func Create(ctx context.Context, at Location, options Options) (id string, err error) {
	db, err := sqldb.Open(at)
	if err != nil {
		return "", err
	}
	found, err := migrate.Identify(ctx, db, db)
	if err := errors.Join(err, db.Close()); err != nil || found.Format != 0 {
		return found.ID, err
	}
	options.Notes, options.MustExist = nil, false
	j, err := Open(ctx, at, options)
	if err != nil {
		return "", err
	}
	return j.id, j.Close()
}

// ownNotes returns the notes about this journal, newest first. A note about another journal is
// an error, except in a sandbox, where people delete the data folder to try again.
func (t *tx) ownNotes(options *Options) ([]Note, error) {
	notes := slices.DeleteFunc(slices.Clone(options.Notes), func(note Note) bool { return note.Journal != t.id })
	if len(notes) < len(options.Notes) && !options.Sandbox {
		return nil, ErrOtherJournal
	}
	slices.SortFunc(notes, func(a, b Note) int { return cmp.Compare(b.Stamp, a.Stamp) })
	return notes, nil
}

// checkNotes marks the journal as restored if it lacks a commit that one of the notes records.
func (t *tx) checkNotes(notes []Note, options *Options) error {
	for _, note := range notes {
		marked, err := t.markIfBehind(note, options.Now())
		if err != nil {
			return err
		}
		if marked {
			options.Log.Warn("the journal has gone back in time, and is treated as restored: nothing is paid until a person resumes")
		}
	}
	return nil
}

// markIfBehind does not mark a restore twice. Marking one removes every node's stamp, and
// recovering from it accounts for all the notes that were written until then.
func (t *tx) markIfBehind(note Note, now time.Time) (marked bool, err error) {
	behind, err := sqldb.Value[bool](t.Ctx, t, `SELECT NOT EXISTS (SELECT 1 FROM counters WHERE name = ?)
		AND COALESCE((SELECT stamp FROM stamps WHERE node = ?), (SELECT value FROM counters WHERE name = ?), 0) < ?`,
		restoredCounter, note.Node, recoveredCounter, note.Stamp)
	if err != nil || !behind {
		return false, err
	}
	if err := t.markRestored(migrate.Format, now); err != nil {
		return false, err
	}
	t.position++ // The event of the pause has taken the first.
	h, err := readHead(t.Ctx, t)
	if err == nil {
		t.head = *h
	}
	return true, err
}

// requireLastCommit starts every write, so nothing is claimed in a journal that has lost this node's last commit.
func (t *tx) requireLastCommit() error {
	select {
	case <-t.wentBack:
		return ErrWentBack
	default:
	}
	if t.note.Node == "" {
		return nil
	}
	present, err := t.CheckAtCommit(`EXISTS (SELECT 1 FROM stamps WHERE node = ? AND stamp >= ?)`, t.note.Node, t.note.Stamp)
	if err != nil || present {
		return err
	}
	// The pause is committed here and now, so that the other nodes stop too.
	id, err := sqldb.Value[string](t.Ctx, t, `SELECT id FROM journal`)
	if err == nil && id == t.id {
		_, err = t.markIfBehind(t.note, time.Now())
	}
	if err != nil {
		return err
	}
	if err := t.Commit(); err != nil {
		return err
	}
	close(t.wentBack)
	return ErrWentBack
}

// commitWithNote commits the transaction with a new stamp, and hands the note over before any caller hears of the commit.
func (t *tx) commitWithNote() error {
	if t.note.Node == "" {
		return t.Commit()
	}
	note := t.note
	note.Journal, note.Stamp = t.id, max(time.Now().UnixMicro(), note.Stamp+1)
	// Every change to a customer raises controlsVersion.
	if t.note.Journal == "" || t.controlsVersion != t.notedControls {
		var err error
		if note.Customers, err = t.digestCustomers(); err != nil {
			return err
		}
	}
	err := t.Exec(`INSERT INTO stamps VALUES (?, ?) ON CONFLICT (node) DO UPDATE SET stamp = excluded.stamp WHERE stamps.stamp < excluded.stamp`,
		note.Node, note.Stamp)
	if err != nil {
		return err
	}
	if err := t.Commit(); err != nil {
		return err
	}
	t.note, t.notedControls = note, t.controlsVersion
	t.keepNote(note)
	return nil
}
