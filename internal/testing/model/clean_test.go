package model

import (
	"testing"

	"github.com/remessa/remessa/internal/payment"
)

func TestCleanRunsGoThroughUntouched(t *testing.T) {
	t.Parallel()
	for n := range max(*histories/10, 6) {
		w := newWorld(t, *firstSeed+uint64(n))
		if broken := w.play(w.drawCleanHistory); broken != nil {
			t.Fatal(w.report(broken))
		}
	}
}

// drawCleanHistory exports each run once, when it is near.
func (w *world) drawCleanHistory() {
	w.drawPayrolls()
	// Until they are a habit, daily payouts look like repeats, and so do the same references within 20 days.
	for _, p := range w.payrolls {
		if p.everyDays == 1 || p.numbering == fromOne || p.numbering == byPayee {
			p.everyDays, p.advances = 30, false
		}
	}
	for range 3 {
		p := pick(w, w.payrolls)
		w.waitFor(p)
		w.submit(p.format, w.newRun(p).drafts)
	}
	w.finish()
	for _, l := range w.known() {
		if l.entry.State != payment.Settled {
			w.failf("%s is a debt of its own, and is %s: %s", l.name, l.entry.State, l.entry.Explanation())
		}
	}
}
