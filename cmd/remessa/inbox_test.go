package main

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/rig"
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
