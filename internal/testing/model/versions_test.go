package model

import (
	"slices"

	"github.com/remessa/remessa/internal/payment"
)

// replaceWithLatest follows the manual for a corrected run, and at times then stops that run.
func (w *world) replaceWithLatest() {
	f := w.files[len(w.files)-1]
	actions := []payment.Action{payment.Replace}
	if w.chance(30) {
		actions = append(actions, pick(w, []payment.Action{payment.Cancel, payment.Pause}))
	}
	for _, action := range actions {
		if p := w.decideOnBatch(f, action); p != nil {
			w.click(p)
		}
	}
}

// entries returns how each line stands now.
func (w *world) entries() map[*line]*payment.Entry {
	entries := map[*line]*payment.Entry{}
	for _, l := range w.known() {
		entries[l] = l.entry
	}
	return entries
}

// checkAction holds what an action has done against what the person meant by it.
func (w *world) checkAction(p *page, before map[*line]*payment.Entry) {
	switch {
	case p.action == payment.Replace:
		w.checkReplace(p, before)
	case p.line != nil:
		p.line.debt.stopped = p.line.debt.stopped || p.action == payment.Cancel
	case p.action == payment.Cancel || p.action == payment.Pause:
		w.checkStopped(p.file, p.action)
	}
}

func (w *world) checkReplace(p *page, before map[*line]*payment.Entry) {
	for _, l := range w.known() {
		if !before[l].State.Open() || l.entry.State != payment.Cancelled {
			continue
		}
		for _, mended := range l.debt.knownLines() {
			letGo := before[mended].Holds&payment.HoldRepeat != 0 && mended.live() && !mended.heldAsRepeat()
			mended.replacedLarge = mended.replacedLarge || letGo && w.isAboveThreshold(l.file)
		}
		if p.file != nil {
			p.file.replaced = true
			w.checkOtherParts(p.file, l)
		}
	}
}

// checkOtherParts requires that replacing with one file of an export leaves nobody in its other files unpaid, unawares.
func (w *world) checkOtherParts(f *file, cancelled *line) {
	lines := cancelled.debt.knownLines()
	ordered := slices.ContainsFunc(lines, func(l *line) bool { return l.entry.IsCopy() && slices.Contains(f.parts, l.file) })
	shown := slices.ContainsFunc(lines, func(l *line) bool { return l.live() || l.entry.Attention != "" || l.acknowledged })
	if ordered && !shown && !cancelled.debt.stopped {
		w.failf("replacing with %s cancelled %s, which another file of that export orders", f.name, cancelled.name)
	}
}

// checkStopped requires that stopping a batch which replaced another reaches its unchanged lines.
func (w *world) checkStopped(f *file, action payment.Action) {
	for _, l := range f.lines {
		l.debt.stopped = l.debt.stopped || action == payment.Cancel
		if !f.replaced || !l.entry.IsCopy() {
			continue
		}
		// A debt with more lines may be ordered by a third batch too.
		if paying := w.numbered(l.entry.Original()); paying.entry.State == payment.Scheduled && len(l.debt.lines) == 2 {
			w.failf("%s replaced its earlier version, and after a %s, %s still goes out from %s", f.name, action, l.name, paying.name)
		}
	}
}
