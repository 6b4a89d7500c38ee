package model

import (
	"slices"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
)

func (w *world) backUp() {
	w.tell("the journal is backed up")
	w.backup = w.copyJournal()
	w.filesInBackup, w.transfersInBackup = len(w.files), len(w.bank.transfers)
}

// restore loses the journal, and follows the manual: send the batches again, resume, and deal with what is held.
func (w *world) restore() {
	if w.backup == (journal.Location{}) {
		return // A shrunk history may have skipped the backup.
	}
	for _, f := range w.loseJournal() {
		if w.chance(25) {
			w.tell("%s is exported anew", f.name)
			w.reached[exportedAnew]++
			w.submit(f.format, f.drafts)
		} else {
			w.sendAgain(f)
		}
	}
	w.resume()
	for _, f := range w.files {
		w.clearRestored(f)
	}
	w.send()
}

// loseJournal opens the backup, and returns the files that it lacks.
func (w *world) loseJournal() []*file {
	w.tell("the backup is restored")
	if w.bank.hasLookUp {
		w.reached[restoredAsking]++
	} else {
		w.reached[restoredBlind]++
	}
	for _, l := range w.known() {
		l.entry, l.toldStatus = nil, ""
		l.replacedLarge, l.file.replaced = false, false
	}
	for _, t := range w.bank.transfers[w.transfersInBackup:] {
		t.forgottenRetry = t.attempt > 1 && !w.bank.hasLookUp
	}
	lost := append([]*file(nil), w.files[w.filesInBackup:]...)
	w.files = w.files[:w.filesInBackup]
	w.must(w.journal.Close())
	w.open(w.backup)
	w.must(w.stager.StageAll(ctx))
	w.observe()
	return lost
}

func (w *world) sendAgain(f *file) {
	w.tell("%s is sent again", f.name)
	w.deliver(f)
}

func (w *world) resume() {
	w.must(w.watcher.Poll(ctx))
	w.must(w.operator.SetPaused(ctx, auth.Admin, false, &operator.ActionInput{Reason: "every batch was sent again"}))
	w.tell("sending is resumed")
	w.observe()
}

// clearRestored releases a batch at once if the operator sees no reason not to, and then looks at what is left.
func (w *world) clearRestored(f *file) {
	held := func(l *line) bool { return l.entry.Holds&payment.HoldRestore != 0 }
	if !slices.ContainsFunc(f.lines, held) {
		return
	}
	if p := w.decideOnBatch(f, payment.Release); p != nil {
		w.click(p)
	}
	for _, l := range f.lines {
		if !held(l) || w.chance(30) {
			continue
		}
		if l.paid() || l.paidUnderForgottenID() {
			w.click(w.findOut(l))
		} else if p := w.decide(l, payment.Release); p != nil {
			w.click(p)
		}
	}
}
