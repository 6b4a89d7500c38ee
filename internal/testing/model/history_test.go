package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A script cuts a history down. Each step has random numbers of its own, so the others stay much as they were.
type script struct {
	skipped   []int
	maxPayees int
	// steps counts those that have come up so far.
	steps int
}

func (w *world) step(do func()) {
	w.steps++
	w.rand = rand.New(rand.NewPCG(w.seed, uint64(w.steps)))
	if !slices.Contains(w.skipped, w.steps) {
		do()
	}
}

// drawHistory plays some weeks of one company, and then lets everything run to its end.
func (w *world) drawHistory() {
	ordinaryRuns, count := pick(w, []int{0, 0, 0, 1, 3}), 8+w.rand.IntN(10)
	backupAt, restoreAt := -1, -1
	if w.chance(30) {
		backupAt = w.rand.IntN(count - 3)
		restoreAt = min(backupAt+2+w.rand.IntN(7), count-1)
	}
	steps := []func(){
		w.exportNextRun,
		w.exportAgain, w.exportAgain, w.exportAgain, w.exportAgain,
		w.instruct, w.instruct,
		w.operate, w.operate, w.operate, w.operate, w.operate, w.returnToPage, w.replaceWithLatest,
		w.send, w.send, w.passDays, w.passDays,
		w.lateStatusUpdate,
	}
	w.drawPayrolls()
	if w.chance(25) {
		w.drawThreshold()
		steps = append(steps, w.approveAny, w.approveAny, w.approveAny)
	}
	for range ordinaryRuns {
		w.step(func() { w.payOrdinaryRun(w.payrolls[0]) })
	}
	w.bank.troubled = true
	w.exportNextRun()
	for i := range count {
		if i == backupAt {
			w.step(w.backUp)
		}
		w.step(func() { pick(w, steps)() })
		if i == restoreAt {
			w.step(w.restore)
		}
	}
	w.finish()
}

// shrink reports a violation by the shortest story that it can find, with fewer payees and fewer steps.
func (w *world) shrink(broken *violation) string {
	shortest := w
	try := func(s script) bool {
		again := newWorld(w.t, w.seed)
		again.script = s
		found := again.play(again.drawHistory)
		fails := found != nil && found.paidTwice == broken.paidTwice
		if fails {
			shortest, broken = again, found
		}
		return fails
	}
	for _, size := range []int{1, 2, 3, 4, 6, 12} {
		if try(script{maxPayees: size}) {
			break
		}
	}
	for step := shortest.steps; step > 0; step-- {
		try(script{maxPayees: shortest.maxPayees, skipped: append(slices.Clone(shortest.skipped), step)})
	}
	return fmt.Sprintf("without %d steps, %s", len(shortest.skipped), shortest.report(broken))
}
