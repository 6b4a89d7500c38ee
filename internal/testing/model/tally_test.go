package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A tally is what some histories came to.
type tally struct {
	histories, debts int
	paidTwice        map[cause]int
	// historiesUnexplained counts the histories with an unexplained double payment.
	historiesUnexplained int
	// owed counts the lines that arrived while nothing else was paying their debt, and
	// needlessHolds those of them that were stopped as repeats.
	owed, needlessHolds map[export]int
	reached             map[event]int
}

// An export is why the payer sent a line.
type export string

const (
	firstExport export = "in a run's first export"
	laterExport export = "in a later export"
)

func newTally() tally {
	return tally{paidTwice: map[cause]int{}, owed: map[export]int{}, needlessHolds: map[export]int{}, reached: map[event]int{}}
}

func (t *tally) add(other *tally) {
	t.histories += other.histories
	t.debts += other.debts
	addCounts(t.paidTwice, other.paidTwice)
	addCounts(t.owed, other.owed)
	addCounts(t.needlessHolds, other.needlessHolds)
	addCounts(t.reached, other.reached)
}

func addCounts[K comparable](sum, part map[K]int) {
	for key, count := range part {
		sum[key] += count
	}
}

func (t *tally) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d histories, %d debts\n", t.histories, t.debts)
	for _, why := range slices.Sorted(maps.Keys(t.paidTwice)) {
		fmt.Fprintf(&text, "paid twice: %d, %s\n", t.paidTwice[why], why)
	}
	for _, kind := range []export{firstExport, laterExport} {
		fmt.Fprintf(&text, "held needlessly: %d of %d lines owed %s\n", t.needlessHolds[kind], t.owed[kind], kind)
	}
	return text.String()
}
