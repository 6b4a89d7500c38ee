package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/move"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/safe"
)

// A note's file is this line, which always has the same length, and then [journal.Note.Customers].
const (
	noteHeader   = "%s %s %019d %09d\n"
	maxNoteBytes = 16 << 20
)

// noteName keeps a sandbox's notes apart from those of real money, since the two may use the same folders.
func (c *Config) noteName() string {
	if c.sandbox() {
		return ".remessa-sandbox-note"
	}
	return ".remessa-note"
}

// readNotes returns, by path, the notes of every node of the data folder and the one in the outbox.
func (c *Config) readNotes(log *slog.Logger) map[string]journal.Note {
	var paths []string
	entries, _ := os.ReadDir(c.Data) // A folder that cannot be read fails the boot elsewhere.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), c.noteName()) {
			paths = append(paths, filepath.Join(c.Data, entry.Name()))
		}
	}
	if c.delivers() {
		paths = append(paths, filepath.Join(c.OutboxDir(), c.noteName()))
	}
	notes := map[string]journal.Note{}
	for _, path := range paths {
		switch note, err := readNote(path); {
		case err == nil:
			notes[path] = note
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, io.EOF):
			log.Warn("a note of the journal cannot be read, and is ignored", "folder", filepath.Dir(path), "error", safe.WithoutPath(err))
		}
	}
	return notes
}

// readNote follows no link and waits on no FIFO, since the sender can write in the outbox.
func readNote(path string) (note journal.Note, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return note, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return note, err
	}
	content, err := io.ReadAll(io.LimitReader(file, min(info.Size(), maxNoteBytes)))
	if err != nil {
		return note, err
	}
	header, customers, _ := strings.Cut(string(content), "\n")
	var length uint
	_, err = fmt.Sscanf(header, "%s %s %d %d", &note.Journal, &note.Node, &note.Stamp, &length)
	note.Customers = customers[:min(length, uint(len(customers)))]
	return note, err
}

func headerOf(note journal.Note) string {
	return fmt.Sprintf(noteHeader, note.Journal, note.Node, note.Stamp, len(note.Customers))
}

// A noteKeeper stores this node's [journal.Note]. The copy in the data folder is overwritten
// at every commit, with no fsync, so it is exact unless the machine itself goes down. After a
// heartbeat it is synced, and copied to the outbox, which outlives a data folder that is lost or put back.
type noteKeeper struct {
	node string
	file *os.File
	// outboxPath is empty if this node does not write the outbox.
	outboxPath string
	log        *slog.Logger
	due        chan struct{}

	mu       sync.Mutex
	note     journal.Note
	writeErr error
	// commits counts those since the last heartbeat.
	commits int
}

func (c *Config) openNoteKeeper(nodeID string, log *slog.Logger) (_ *noteKeeper, err error) {
	k := &noteKeeper{node: nodeID, log: log, due: make(chan struct{}, 1)}
	if c.delivers() {
		k.outboxPath = filepath.Join(c.OutboxDir(), c.noteName())
	}
	k.file, err = os.OpenFile(filepath.Join(c.Data, c.noteName()+"-"+nodeID), os.O_WRONLY|os.O_CREATE, 0o600)
	return k, err
}

func (k *noteKeeper) keep(note journal.Note) {
	k.mu.Lock()
	defer k.mu.Unlock()
	text := headerOf(note)
	if note.Customers != k.note.Customers || k.writeErr != nil {
		text += note.Customers
	}
	_, k.writeErr = k.file.WriteAt([]byte(text), 0)
	k.note = note
	k.commits++
}

// afterHeartbeat has the note saved, unless the heartbeat was the only commit: an idle daemon leaves the outbox alone.
func (k *noteKeeper) afterHeartbeat() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.commits > 1 {
		select {
		case k.due <- struct{}{}:
		default:
		}
	}
	k.commits = 0
}

// run saves the note apart from the heartbeat, which a slow outbox must not hold up.
func (k *noteKeeper) run(ctx context.Context) { loop.OnEach(ctx, k.due, k.save) }

func (k *noteKeeper) save() {
	k.mu.Lock()
	note, err := k.note, k.writeErr
	k.mu.Unlock()
	if note.Journal == "" { // The journal was never opened.
		return
	}
	err = errors.Join(err, k.file.Sync())
	if k.outboxPath != "" {
		err = errors.Join(err, safe.WithoutPath(replaceFile(k.outboxPath, headerOf(note)+note.Customers)))
	}
	if err != nil {
		k.log.Error("cannot save the note of the journal, by which a restore is noticed", "error", err)
	}
}

func (k *noteKeeper) close() error {
	k.save()
	return k.file.Close()
}

// replaceFile names its temporary file as the outbox's writer does, whose sweep removes what a crash leaves.
func replaceFile(path, content string) error {
	temporary := filepath.Join(filepath.Dir(path), ".remessa-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640) //nolint:gosec // Another node may be another user of the group.
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// hasAnswersOfUnknownJournal reports whether the outbox has retornos or reports, but no note to say
// whose they are, as when the release that wrote them kept none. It only matters to real money.
func (c *Config) hasAnswersOfUnknownJournal() bool {
	if c.sandbox() || !c.delivers() {
		return false
	}
	entries, _ := os.ReadDir(c.OutboxDir()) // A failing outbox does not stop a boot.
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), "-note") }) &&
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			return strings.HasSuffix(e.Name(), ".ret") || strings.HasSuffix(e.Name(), ".report.json")
		})
}

// StartAfresh makes the journal if there is none, and removes the notes of every other journal. Its own
// notes stay, so it cannot hide that a journal has gone back in time.
func (c *Config) StartAfresh(ctx context.Context, log *slog.Logger) error {
	if err := c.Validate(); err != nil {
		return err
	}
	if err := c.makeFolders(); err != nil {
		return err
	}
	if err := move.RequireMoved(ctx, c.JournalLocation(), c.sandbox()); err != nil {
		return err
	}
	id, err := journal.Create(ctx, c.JournalLocation(), c.journalOptions(time.Now, log))
	if err != nil {
		return fmt.Errorf("cannot open the journal (%s): %w", c.JournalSetting(), err)
	}
	for path, note := range c.readNotes(log) {
		if note.Journal != id {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
