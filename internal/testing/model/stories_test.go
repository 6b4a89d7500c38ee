package model

import (
	"slices"
	"strconv"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/rig"
)

// Each story is a way in which the product once failed, cut down to what matters.

// playStory gives the story a weekly payroll of four with no references, due today, and a rail with no look-up.
func playStory(t *testing.T, story func(*world, *payroll)) {
	t.Helper()
	t.Parallel()
	w := newWorld(t, 0)
	w.bank.hasLookUp = false
	p := &payroll{format: payment.CNAB, numbering: blank, everyDays: 7, kinds: []rig.Kind{rig.Pix}, payees: []int{1, 2, 3, 4}}
	if broken := w.play(func() { story(w, p) }); broken != nil {
		t.Fatal(w.report(broken))
	}
}

func (w *world) expect(l *line, state payment.State, attention payment.Attention) {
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
		w.expect(third.lines[1], payment.Held, "")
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
		w.expect(w.submit(p.format, again).lines[0], payment.Held, "")
	})
}

func TestALatePayoutOfAHeldRetryNeedsAPerson(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		drafts := w.newRun(p).drafts[:1]
		refused := w.submit(p.format, drafts).lines[0]
		w.refuseOnce()
		w.submit(p.format, drafts)
		w.send()
		w.click(w.pageOn(refused, payment.Retry))
		w.expect(refused, payment.Held, "")
		w.reverse(refused.transfer(1))
		w.expect(refused, payment.Settled, payment.PaidAfterAll)
	})
}

// payForgottenRetry has a payment refused, retried and paid, and then restores a backup that lacks the retry.
func (w *world) payForgottenRetry(l *line) {
	w.click(w.pageOn(l, payment.Retry))
	w.send()
	w.loseJournal()
	w.resume()
	w.click(w.findOut(l))
	w.expect(l, payment.Settled, "")
}

func TestAFindingAfterARestoreIsNotAboutTheRefusedAttempt(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		l := w.submit(p.format, w.newRun(p).drafts[:1]).lines[0]
		w.refuseOnce()
		w.backUp()
		w.payForgottenRetry(l)
		w.reverse(l.transfer(1))
		w.expect(l, payment.Settled, payment.PaidTwice)
	})
}

func TestTheReturnOfAForgottenRetryUndoesAFinding(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		l := w.submit(p.format, w.newRun(p).drafts[:1]).lines[0]
		w.backUp()
		w.refuseOnce()
		w.payForgottenRetry(l)
		w.reverse(l.transfer(2))
		w.expect(l, payment.Returned, "")
	})
}

func TestAPageFromBeforeARestoreCancelsNothingThatMayBePaid(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		f := w.submit(p.format, w.newRun(p).drafts)
		w.backUp()
		stale := w.decideOnBatch(f, payment.Cancel)
		w.send()
		w.loseJournal()
		w.click(stale)
		w.expect(f.lines[0], payment.Held, "")
	})
}

// exportAnew pays a run, loses the journal, and has the run exported anew, so that the rail knows none of its ids.
func (w *world) exportAnew(p *payroll) *file {
	w.bank.hasLookUp = true
	w.backUp()
	drafts := w.newRun(p).drafts
	w.submit(p.format, drafts)
	w.send()
	w.loseJournal()
	f := w.submit(p.format, drafts)
	w.resume()
	return f
}

func TestAReplacementDoesNotGetRoundTheStatement(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		anew := w.exportAnew(p)
		mended := raised(anew.drafts, 0, 1)
		mended[1].order.Date = cnab.Date(calendar.AddDays(w.today(), 1)) // This one matches nothing.
		replace := w.newPage(payment.Replace)
		replace.file = w.submit(p.format, mended)
		w.click(replace)
		w.send()
		w.expect(anew.lines[0], payment.Held, "")
		w.expect(anew.lines[1], payment.Held, "")
	})
}

func TestACancellationByFileDoesNotGetRoundTheStatement(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		anew := w.exportAnew(p)
		record := anew.drafts[0]
		record.order.Action = cnab.Cancel
		included := w.submit(p.format, []draft{record, raised(anew.drafts, 0)[0]}).lines[1]
		w.send()
		w.expect(included, payment.Held, "")
	})
}

func TestACopyThatIsExportedAnewKeepsItsOriginalFromABatchRelease(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		w.bank.hasLookUp = true
		drafts := w.newRun(p).drafts[:1]
		drafts[0].order.Reference = "R1"
		first := w.submit(p.format, drafts)
		w.backUp()
		w.click(w.pageOn(first.lines[0], payment.Cancel))
		w.submit(p.format, drafts)
		w.send()
		w.loseJournal()
		w.submit(p.format, drafts)
		w.resume()
		release := w.newPage(payment.Release)
		release.file = first
		w.click(release)
		w.expect(first.lines[0], payment.Held, "")
	})
}

// payCopy leaves an original and its refused copy in the backup, and then has the copy retried and paid.
func (w *world) payCopy(p *payroll, before, undoOriginal func(*line)) *line {
	p.numbering = unique
	drafts := w.newRun(p).drafts[:1]
	original := w.submit(p.format, drafts).lines[0]
	copied := w.submit(p.format, drafts).lines[0]
	before(original)
	w.backUp()
	undoOriginal(original)
	w.click(w.pageOn(copied, payment.Retry))
	w.send()
	w.loseJournal()
	return copied
}

func TestARestoreAsksAboutACopyWhoseOriginalCameBack(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		w.bank.hasLookUp = true
		copied := w.payCopy(p, func(*line) { w.send() }, func(l *line) { w.reverse(l.transfer(1)) })
		w.expect(copied, payment.Settled, "")
	})
}

func TestACopyThatMayHaveBeenRetriedIsHeldAfterARestore(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		copied := w.payCopy(p, func(*line) {}, func(l *line) { w.click(w.pageOn(l, payment.Cancel)) })
		w.expect(copied, payment.Held, "")
	})
}

func TestALatePayoutAfterARestoreNeedsAPersonIfItWasSentAgain(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		drafts := w.newRun(p).drafts[:1]
		refused := w.submit(p.format, drafts).lines[0]
		w.backUp()
		w.refuseOnce()
		w.submit(p.format, drafts)
		w.send()
		w.sendAgain(w.loseJournal()[0])
		w.reverse(refused.transfer(1))
		w.expect(refused, payment.Settled, payment.PaidAfterAll)
	})
}

func TestALatePayoutOfARefusalThatARestoreHoldsNeedsAPerson(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		refused := w.submit(p.format, w.newRun(p).drafts[:1]).lines[0]
		w.refuseOnce()
		w.backUp()
		w.loseJournal()
		w.reverse(refused.transfer(1))
		w.expect(refused, payment.Settled, payment.PaidAfterAll)
	})
}

func TestARestoreDoubtsWhatAThirdVersionMayHaveReplaced(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		w.bank.hasLookUp = true
		drafts := w.newRun(p).drafts[:1]
		first := w.submit(p.format, drafts)
		second := w.submit(p.format, drafts).lines[0]
		third := w.submit(p.format, drafts).lines[0]
		w.click(w.pageOn(second, payment.Cancel))
		w.backUp()
		w.click(w.pageOn(third, payment.Replace))
		w.send()
		w.loseJournal()
		w.resume()
		release := w.newPage(payment.Release)
		release.file = first
		w.click(release)
		w.expect(first.lines[0], payment.Held, "")
	})
}

func TestABoletoIsHeldWhenAnotherHasTakenItsReference(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		p.numbering, p.everyDays, p.kinds = fromOne, 1, []rig.Kind{rig.Boleto}
		unsent, sent := w.newRun(p).drafts, w.newRun(p).drafts
		first := w.submit(p.format, sent)
		merged := w.submit(p.format, w.counted(slices.Concat(unsent, sent)))
		w.expect(merged.lines[4], payment.Held, "")
		rig.Equal(t, "what it repeats", merged.lines[4].entry.Original(), first.lines[0].entry.Number)
	})
}

func TestAMendedLineIsHeldWhileTheFirstIsOnItsWay(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		drafts := w.newRun(p).drafts
		w.expect(w.submit(p.format, drafts).lines[0], payment.Pending, "")
		w.expect(w.submit(p.format, raised(drafts, 0)[:1]).lines[0], payment.Held, "")
	})
}

func TestAThirdVersionWithEveryAmountChangedIsHeld(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		drafts := w.newRun(p).drafts
		submit := func(prefix string, drafts []draft) *file {
			drafts = slices.Clone(drafts)
			for i := range drafts {
				drafts[i].order.Reference = prefix + strconv.Itoa(i)
			}
			return w.submit(p.format, drafts)
		}
		submit("A", drafts)
		submit("B", drafts)
		for _, l := range submit("C", raised(drafts, 0, 1, 2)[:3]).lines {
			w.expect(l, payment.Held, "")
		}
	})
}

func TestACopyThatARestoreHoldsStillNeedsApproval(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		p.numbering, w.threshold = unique, 1
		w.applyThreshold()
		drafts := w.newRun(p).drafts[:1]
		w.submit(p.format, drafts)
		copied := w.submit(p.format, drafts).lines[0]
		w.backUp()
		w.loseJournal()
		w.resume()
		w.click(w.pageOn(copied, payment.Release))
		rig.Equal(t, "its holds", copied.entry.Holds, payment.HoldApproval)
	})
}

func TestAnOldVersionIsHeldForAMendedOneThatWasPaidBeforeARestore(t *testing.T) {
	for version := range 2 {
		t.Run(strconv.Itoa(version+1), func(t *testing.T) {
			playStory(t, func(w *world, p *payroll) {
				w.bank.hasLookUp = true
				drafts := w.newRun(p).drafts
				versions := []*file{w.submit(p.format, drafts), w.submit(p.format, drafts)}
				w.backUp()
				replace := w.newPage(payment.Replace)
				replace.file = w.submit(p.format, raised(drafts, 0))
				w.click(replace)
				w.send()
				w.sendAgain(w.loseJournal()[0])
				w.resume()
				old := versions[version].lines[0]
				w.click(w.pageOn(old, payment.Release))
				w.expect(old, payment.Held, "")
				rig.Equal(t, "what it repeats", old.entry.Original(), replace.file.lines[0].entry.Number)
			})
		})
	}
}

func TestARetryIsHeldForAMendedVersionThatWasPaid(t *testing.T) {
	playStory(t, func(w *world, p *payroll) {
		drafts := w.newRun(p).drafts
		refused := w.submit(p.format, drafts).lines[0]
		mended := w.submit(p.format, raised(drafts, 0)).lines[0]
		w.refuseOnce()
		w.click(w.pageOn(mended, payment.Replace))
		w.send()
		w.click(w.pageOn(refused, payment.Retry))
		w.expect(refused, payment.Held, "")
	})
}
