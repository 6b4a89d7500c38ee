package modeltest

import (
	"slices"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/calendar"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/rig"
)

// Each story is a way in which the product once failed, cut down to what matters.

// playStory gives the story a weekly payroll of four with no references, due today, and a rail with no look-up.
func playStory(t *testing.T, story func(*world, *payroll)) {
	t.Helper()
	t.Parallel()
	w := newWorld(t, 0)
	w.bank.hasLookUp = false
	p := &payroll{format: lifecycle.CNAB, numbering: blank, everyDays: 7, kinds: []rig.Kind{rig.Pix}, payees: []int{1, 2, 3, 4}}
	if broken := w.play(func() { story(w, p) }); broken != nil {
		t.Fatal(w.report(broken))
	}
}

func (w *world) expect(l *line, state lifecycle.State, attention lifecycle.Attention) {
	if l.entry.State != state || l.entry.Attention != attention {
		w.failf("%s is %s, with attention %q; expected %s, with %q", l.name, l.entry.State, l.entry.Attention, state, attention)
	}
}

// raised returns the drafts with more money for some.
func raised(drafts []draft, places ...int) []draft {
	drafts = slices.Clone(drafts)
	for _, i := range places {
		drafts[i].order.AmountCents += 137
	}
	return drafts
}

func (w *world) refuseOnce() {
	w.bank.refusesAll = true
	w.send()
	w.bank.refusesAll = false
}

func TestAMendedLineIsHeldWhenMatchesAreSharedAmongVersions(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		p.numbering = labelled
		first := w.newRun(p).drafts
		w.submit(p.format, first)
		w.send()
		w.submit(p.format, raised(first, 0, 1))
		third := w.submit(p.format, raised(first, 0, 1, 2)[1:])
		w.expect(third.lines[1], lifecycle.Held, "")
	})
}

func TestAMendedLineIsHeldWhenItsRunAlsoLooksLikeNextWeeks(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		thisWeek := w.newRun(p).drafts
		w.submit(p.format, thisWeek)
		w.submit(p.format, w.newRun(p).drafts[1:])
		again := raised(thisWeek, 0)
		for i := range again {
			again[i].order.Date = cnab.Date(calendar.AddDays(w.today(), 1))
		}
		w.expect(w.submit(p.format, again).lines[0], lifecycle.Held, "")
	})
}

func TestALatePayoutOfAHeldRetryNeedsAPerson(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		drafts := w.newRun(p).drafts[:1]
		refused := w.submit(p.format, drafts).lines[0]
		w.refuseOnce()
		w.submit(p.format, drafts)
		w.send()
		w.click(w.pageOn(refused, lifecycle.Retry))
		w.expect(refused, lifecycle.Held, "")
		w.reverse(refused.transfer(1))
		w.expect(refused, lifecycle.Settled, lifecycle.PaidAfterAll)
	})
}

// payForgottenRetry has a payment refused, retried and paid, and then restores a backup that lacks the retry.
func (w *world) payForgottenRetry(l *line) {
	w.click(w.pageOn(l, lifecycle.Retry))
	w.send()
	w.loseJournal()
	w.resume()
	w.click(w.findOut(l))
	w.expect(l, lifecycle.Settled, "")
}

func TestAFindingAfterARestoreIsNotAboutTheRefusedAttempt(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		l := w.submit(p.format, w.newRun(p).drafts[:1]).lines[0]
		w.refuseOnce()
		w.backUp()
		w.payForgottenRetry(l)
		w.reverse(l.transfer(1))
		w.expect(l, lifecycle.Settled, lifecycle.PaidTwice)
	})
}

func TestTheReturnOfAForgottenRetryUndoesAFinding(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		l := w.submit(p.format, w.newRun(p).drafts[:1]).lines[0]
		w.backUp()
		w.refuseOnce()
		w.payForgottenRetry(l)
		w.reverse(l.transfer(2))
		w.expect(l, lifecycle.Returned, "")
	})
}

func TestAPageFromBeforeARestoreCancelsNothingThatMayBePaid(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		f := w.submit(p.format, w.newRun(p).drafts)
		w.backUp()
		stale := w.decideOnBatch(f, lifecycle.Cancel)
		w.send()
		w.loseJournal()
		w.click(stale)
		w.expect(f.lines[0], lifecycle.Held, "")
	})
}
