package sheet

import (
	"fmt"
	"strconv"
	"strings"
)

// maxRuns keeps a list of rows short enough to be read.
const maxRuns = 50

// A rowList gathers row numbers, in rising order, to tell them as in "3-5, 9".
type rowList struct {
	count int
	runs  []run
	// more means that there are rows after the last run.
	more bool
}

type run struct{ first, last int }

func (l *rowList) add(row int) {
	l.count++
	switch n := len(l.runs); {
	case n > 0 && l.runs[n-1].last == row-1:
		l.runs[n-1].last = row
	case n < maxRuns:
		l.runs = append(l.runs, run{row, row})
	default:
		l.more = true
	}
}

func (l *rowList) String() string {
	var parts []string
	for _, r := range l.runs {
		if r.first == r.last {
			parts = append(parts, strconv.Itoa(r.first))
		} else {
			parts = append(parts, fmt.Sprintf("%d-%d", r.first, r.last))
		}
	}
	if l.more {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}
