package system

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/testing/rig"
)

// passInbox returns once the inbox has looked at everything that is in it now.
func (w *world) passInbox() {
	w.t.Helper()
	name := rig.Name()
	w.Drop(name, []byte("not a remessa"))
	w.AwaitAnswer(name, ".rejected.txt", 1)
}

func TestInbox_WaitsForAFileThatStopsShort(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	for name, content := range map[string][]byte{"a.rem": rig.Remessa(t, 1, rig.TED(1, today)), "a.json": rig.JSONBatch("j", 2, 1)} {
		path := filepath.Join(w.Inbox, name)
		for _, size := range []int{0, 100, len(content) / 2} {
			rig.Must(t, os.WriteFile(path, content[:size], 0o600))
			rig.Must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
			w.passInbox()
			rig.Equal(t, "the half-written file is left", len(rig.Read(t, path)), size)
		}
		rig.Must(t, os.WriteFile(path, content, 0o600))
		w.AwaitCounts(w.AwaitFile(name), "settled=1")
	}
	rig.Equal(t, "batches", len(w.Batches()), 2)
	rig.Equal(t, "rejections", len(w.Answers("a.", ".txt")), 0)

	w.timing.Short = 50 * time.Millisecond
	w.restart()
	w.Drop("cut.rem", rig.Remessa(t, 2, rig.TED(3, today))[:1000])
	rig.Contains(t, w.AwaitAnswer("cut.", ".rejected.txt", 1), "stops short", "SANDBOX")
}

func TestInbox_LeavesAloneWhatIsNotAFinishedFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	file := rig.Remessa(t, 1, rig.TED(1, today))
	for _, name := range []string{".hidden", "a.rem.part", "a.TMP", "a.filepart"} {
		w.Drop(name, file)
	}
	rig.Must(t, os.Mkdir(w.Inbox+"/folder", 0o700))
	rig.Must(t, os.WriteFile(w.Inbox+"/folder/a.rem", file, 0o600))
	rig.Must(t, os.Symlink(w.Inbox+"/folder/a.rem", w.Inbox+"/link.rem"))
	rig.Must(t, syscall.Mkfifo(w.Inbox+"/fifo.rem", 0o600))
	w.passInbox()
	rig.Equal(t, "batches", len(w.Batches()), 0)

	rig.Must(t, os.Rename(w.Inbox+"/a.rem.part", w.Inbox+"/a.rem"))
	w.AwaitAnswer("a.", ".ret", 1)
	w.stop()
	rig.Equal(t, "what is left", strings.Join(rig.List(w.Inbox, "", ""), " "), ".hidden a.TMP a.filepart fifo.rem folder link.rem")
}

func TestInbox_AnswersAReplayAsADuplicate(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	file := rig.Remessa(t, 1, rig.TED(1, today))
	w.Drop("first.rem", file)
	w.AwaitAnswer("first.", ".ret", 1)

	w.stop()
	w.Drop("first.rem", file)
	w.Drop("again.txt", bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")))
	w.restart()
	for _, stem := range []string{"first.", "again."} {
		rig.Contains(t, w.AwaitAnswer(stem, ".duplicate.txt", 1), "first delivered as first.rem", w.Batches()[0].BatchID)
	}
	w.AwaitEmptyInbox()
	bank.RequirePaidOnce(t, 1)
	rig.Equal(t, "real output is marked as a sandbox's", len(w.Answers("", "sandbox.ret")), 0)
}

func TestInbox_RejectsAndKeeps(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.Submit(rig.JSONBatch("taken", 1, 1))
	stranger, test := rig.Header("237", 1), rig.Header("104", 1)
	stranger.Payer.TaxID, test.Test = rig.CPF(1), true
	var fromStranger, markedAsTest bytes.Buffer
	rig.WriteRemessa(t, &fromStranger, stranger, rig.Many(2, 1, today, rig.TED))
	rig.WriteRemessa(t, &markedAsTest, test, rig.Many(2, 1, today, rig.TED))

	for _, c := range []struct {
		name    string
		content []byte
		says    string
	}{
		{"sum.rem", bytes.Replace(rig.Remessa(t, 1, rig.TED(2, today)), []byte("001002 "), []byte("001003 "), 1), "lot sum"},
		{"stranger.rem", fromStranger.Bytes(), "one of the payers"},
		{"test.rem", markedAsTest.Bytes(), "marked as a test"},
		{"conflict.json", rig.JSONBatch("taken", 2, 1), "other content"},
	} {
		w.Drop(c.name, c.content)
		answer := w.AwaitAnswer(strings.TrimSuffix(c.name, filepath.Ext(c.name)), ".rejected.txt", 1)
		rig.Contains(t, answer, c.says)
		w.AwaitEmptyInbox()
		rig.Equal(t, "the kept file", string(rig.Read(t, w.Data, "rejected", c.name)), string(c.content))
		if c.name == "sum.rem" {
			checked, _ := w.command("check", filepath.Join(w.Data, "rejected", c.name))
			report, err := ingest.Inspect(bytes.NewReader(c.content), &ingest.Policy{}, "2027-01-05")
			rig.Must(t, err)
			rig.Contains(t, checked, report.Problems[0].Message)
			rig.Contains(t, answer, report.Problems[0].Message)
		}
	}
	w.Drop("sum.rem", []byte("another file of the same name"))
	w.AwaitAnswer("sum.", ".rejected.txt", 2)
	w.AwaitEmptyInbox()
	rig.Equal(t, "kept under that name", len(rig.List(w.Data+"/rejected", "sum.rem", "")), 2)
	w.AwaitCounts("taken", "settled=1")
	bank.RequirePaidOnce(t, 1)
}

func TestInbox_TakesHostileNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	names := []string{"new\nline\x1b[2J.rem", "-rf *;$(x).rem", "\xff\xfelatin\xe7.rem", strings.Repeat("ç", 125) + ".rem", `..\..\up.rem`[2:], "no extension"}
	for i, name := range names {
		w.Drop(name, rig.Remessa(t, i+1, rig.Pix(i, today)))
		w.Drop("x"+name, []byte("junk"))
	}
	w.AwaitAnswer("", ".ret", len(names))
	w.AwaitAnswer("x", ".rejected.txt", len(names))
	w.AwaitEmptyInbox()
	rig.Equal(t, "batches", len(w.Batches()), len(names))
	for _, name := range w.Answers("", "") {
		rig.Equal(t, name+" has a control character", strings.ContainsAny(name, "\n\x1b\\"), false)
	}
	for _, name := range w.Answers("x", ".txt") {
		rig.Equal(t, name+" can drive a terminal", bytes.Contains(rig.Read(t, w.Outbox, name), []byte("\x1b")), false)
	}
}

// A sender keeps a file in the inbox open.
type sender struct {
	*os.File
	t *testing.T
}

func openInInbox(t *testing.T, site *rig.Site, name string) sender {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open")
	}
	file, err := os.OpenFile(filepath.Join(site.Inbox, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // The daemon may be another user.
	rig.Must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return sender{file, t}
}

func (s sender) send(content []byte) {
	s.t.Helper()
	_, err := s.Write(content)
	rig.Must(s.t, err)
}

func (s sender) rewind() {
	s.t.Helper()
	_, err := s.Seek(0, io.SeekStart)
	rig.Must(s.t, err)
}

func (s sender) truncate() {
	s.t.Helper()
	rig.Must(s.t, s.Truncate(0))
}

// finish closes a sender's file, and waits for it to go and for every answer to arrive.
func (w *world) finish(s sender) {
	w.t.Helper()
	rig.Must(w.t, s.Close())
	w.AwaitEmptyInbox()
	w.passInbox()
}

func TestInbox_TakesWhatFollowsThroughAnOpenFile(t *testing.T) {
	t.Parallel()
	for name, between := range map[string]func(*world, sender){
		"appended":              func(*world, sender) {},
		"after a Ctrl-Z":        func(_ *world, s sender) { s.send([]byte("\x1a")) },
		"truncated and rewound": func(_ *world, s sender) { s.truncate(); s.rewind() },
		"only truncated":        func(_ *world, s sender) { s.truncate() },
		"only rewound":          func(_ *world, s sender) { s.rewind() },
		"after a restart":       func(w *world, _ sender) { w.restart(); w.passInbox() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t)
			s := openInInbox(t, w.Site, "open.rem")
			for n := 1; n <= 3; n++ {
				s.send(rig.Remessa(t, n, rig.Pix(n, today)))
				w.AwaitAnswer("open.", ".ret", n)
				w.passInbox()
				between(w, s)
			}
			w.finish(s)
			bank.RequirePaidOnce(t, 3)
			rig.Equal(t, "rejections and duplicates", len(w.Answers("open.", ".txt")), 0)
		})
	}
}

func TestInbox_TakesWhatWasWrittenWhileItWasDown(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	s := openInInbox(t, w.Site, "open.rem")
	s.send(rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, tomorrow)))
	w.AwaitCounts(w.AwaitFile("open.rem"), "settled=1 scheduled=1")
	w.stop()
	s.send(rig.JSONBatch("second", 3, 1))
	rig.Must(t, s.Close())
	w.restart()
	w.AwaitEmptyInbox()
	w.AwaitCounts("second", "settled=1")
	bank.RequirePaidOnce(t, 2)
}

func TestInbox_AnswersEachThingWrittenThroughAnOpenFile(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	first, second := rig.Remessa(t, 1, rig.Pix(1, today)), rig.Remessa(t, 2, rig.Pix(2, today))
	s := openInInbox(t, w.Site, "open.rem")
	s.send([]byte("not a remessa"))
	w.AwaitAnswer("open.", ".rejected.txt", 1)
	s.send(first)
	w.AwaitAnswer("open.", ".ret", 1)
	s.send(first)
	w.AwaitAnswer("open.", ".duplicate.txt", 1)

	s.send(second[:500])
	w.passInbox()
	s.send(second[500:])
	w.AwaitAnswer("open.", ".ret", 2)

	s.send([]byte("nor is this"))
	w.finish(s)
	var rejections, kept string
	for _, name := range w.Answers("open.", ".rejected.txt") {
		rejections += string(rig.Read(t, w.Outbox, name))
	}
	for _, name := range rig.List(w.Data+"/rejected", "open.rem", "") {
		kept += string(rig.Read(t, w.Data, "rejected", name)) + "|"
	}
	rig.Contains(t, rejections, "written to the file after it had been answered")
	rig.Equal(t, "what is kept", kept, "not a remessa|nor is this|")
	rig.Equal(t, "rejections and duplicates", len(w.Answers("open.", ".txt")), 3)
	bank.RequirePaidOnce(t, 2)
}

func TestInbox_PaysNothingTwiceForARewrite(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	file := rig.Remessa(t, 1, rig.Pix(1, today))
	s := openInInbox(t, w.Site, "open.rem")
	s.send(file)
	w.AwaitAnswer("open.", ".ret", 1)
	w.passInbox()
	s.rewind()
	s.send(file)
	w.AwaitAnswer("open.", ".duplicate.txt", 1)

	// A new header over the old orders makes a sound file.
	s.rewind()
	s.send(rig.Remessa(t, 2, rig.Pix(2, today))[:cnab.RecordLength])
	w.AwaitAnswer("open.", ".ret", 2)
	w.finish(s)
	bank.RequirePaidOnce(t, 1)
}

func TestInbox_NeedsNoAnswerForLatePaddingOrAPreservedTime(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	file := rig.Remessa(t, 1, rig.Pix(1, today))
	afterCounts := len(file) - 213
	s := openInInbox(t, w.Site, "open.rem")
	s.send(file[:afterCounts])
	w.AwaitAnswer("open.", ".ret", 1)
	rig.Must(t, syscall.Futimes(int(s.Fd()), []syscall.Timeval{{Sec: 1e9}, {Sec: 1e9}}))
	w.passInbox()
	s.send(file[afterCounts:])
	w.finish(s)
	rig.Equal(t, "rejections and duplicates", len(w.Answers("open.", ".txt")), 0)
}

func TestInbox_KeepsAnOpenFileInOrderWithOthers(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	w.timing.Rescan = time.Hour
	w.restart()
	w.passInbox()
	s := openInInbox(t, w.Site, "open.rem")
	s.send(rig.Remessa(t, 1, rig.Pix(1, today)))
	w.AwaitAnswer("open.", ".ret", 1)
	s.send(rig.Remessa(t, 2, rig.Pix(2, tomorrow)))
	w.Drop("undo.rem", rig.Remessa(t, 3, instruction(cnab.Cancel, rig.Pix(2, tomorrow))))
	w.AwaitCounts(w.AwaitFile("undo.rem"), "applied=1")
}

func TestInbox_AnswersWhatFollowsAFileThatIsTooLarge(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	s := openInInbox(t, w.Site, "open.rem")
	_, err := s.Seek(ingest.MaxBytes, io.SeekStart)
	rig.Must(t, err)
	s.send([]byte("x"))
	rig.Contains(t, w.AwaitAnswer("open.", ".rejected.txt", 1), "256 MiB")
	s.send(rig.Remessa(t, 1, rig.Pix(1, today)))
	w.AwaitAnswer("open.", ".ret", 1)
	w.finish(s)
	bank.RequirePaidOnce(t, 1)
	rig.Equal(t, "files kept", len(rig.List(w.Data+"/rejected", "open.rem", "")), 1)
}

func TestInbox_KeepsAnotherUsersFileForAnHour(t *testing.T) {
	t.Parallel()
	nobody := rig.Nobody()
	if nobody == nil {
		t.Skip("only root can run the daemon as another user")
	}
	bank := rig.NewBank(t)
	site := rig.NewSite(t, bank.Env()...)
	rig.Must(t, os.Mkdir(site.Inbox, 0o750))
	for _, dir := range []string{filepath.Dir(site.Dir), site.Dir, site.Inbox} {
		rig.Must(t, os.Chown(dir, int(nobody.Uid), -1))
	}
	start := func() *rig.Process {
		p := site.Spawn(rig.Binary(t), nobody)
		rig.Equal(t, "the daemon is up", p.AwaitUp(), true)
		return p
	}
	// A folder's name says when its file was answered.
	stopAndAge := func(p *rig.Process, age time.Duration) {
		p.Stop()
		folders := rig.List(site.Inbox, ".answered-", "")
		rig.Equal(t, "files kept", len(folders), 1)
		parts := strings.Split(folders[0], "-")
		parts[1] = fmt.Sprint(time.Now().Add(-age).UnixMilli())
		rig.Must(t, os.Rename(filepath.Join(site.Inbox, folders[0]), filepath.Join(site.Inbox, strings.Join(parts, "-"))))
	}

	p := start()
	s := openInInbox(t, site, "open.json")
	s.send(rig.JSONBatch("first", 1, 1))
	site.AwaitAnswer("open.", ".report.json", 1)
	stopAndAge(p, 55*time.Minute)

	p = start()
	// The daemon's own file goes at once, and shows that the inbox has been looked at.
	site.Drop("other.part", rig.JSONBatch("other", 2, 1))
	rig.Must(t, os.Chown(site.Inbox+"/other.part", int(nobody.Uid), -1))
	rig.Must(t, os.Rename(site.Inbox+"/other.part", site.Inbox+"/other.json"))
	site.AwaitAnswer("other.", ".report.json", 1)
	s.send(rig.JSONBatch("second", 3, 1))
	site.AwaitAnswer("open.", ".report.json", 2)
	stopAndAge(p, 61*time.Minute)

	// What came while the daemon was down is taken, however long ago that was.
	s.send(rig.JSONBatch("third", 4, 1))
	p = start()
	site.AwaitAnswer("open.", ".report.json", 3)
	stopAndAge(p, 61*time.Minute)

	start()
	site.AwaitEmptyInbox()
	bank.RequirePaidOnce(t, 4)
}

func TestOutbox_ThatCannotBeWrittenStopsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	rig.Must(t, os.Remove(w.Outbox))
	id, _ := w.send("settled=1", rig.Pix(1, today))
	rig.Contains(t, w.AwaitStatus("/health", http.StatusServiceUnavailable), "the outbox cannot be written")
	served := w.Get("/remittances/" + id + "/retorno")

	rig.Must(t, os.Mkdir(w.Outbox, 0o700))
	rig.Equal(t, "the retorno", w.AwaitAnswer(id, ".ret", 1), served)
	w.AwaitStatus("/health", http.StatusOK)

	rig.Must(t, os.Remove(w.Inbox))
	rig.Contains(t, w.AwaitStatus("/health", http.StatusServiceUnavailable), "the inbox cannot be written")
	w.Drop("later.rem", rig.Remessa(t, 9, rig.Pix(2, today)))
	w.AwaitAnswer("later.", ".ret", 1)
}
