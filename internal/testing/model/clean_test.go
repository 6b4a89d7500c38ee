package model

import (
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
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

// drawCleanHistory exports each run once, up to four days before its date.
func (w *world) drawCleanHistory() {
	w.drawPayrolls()
	for range 3 {
		p := pick(w, w.payrolls)
		exportOn := calendar.AddDays(p.nextDate, -w.rand.IntN(5))
		for w.today() < exportOn {
			w.send()
			w.now = calendar.TimeOfDay{Hour: 9}.On(calendar.AddDays(w.today(), 1))
		}
		w.submit(p.format, w.newRun(p).drafts)
	}
	w.finish()
	for _, l := range w.known() {
		if l.entry.State != payment.Settled {
			w.failf("%s is a debt of its own, and is %s: %s", l.name, l.entry.State, l.entry.Explanation())
		}
	}
}
