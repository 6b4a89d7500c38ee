package repeat

import (
	"cmp"
	"slices"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

const (
	// habitDays is how far back a habit is learnt from: three weekly payments, and a holiday.
	habitDays = 24
	// lapseDays is the longest gap that a habit outlasts. A payment dated further ahead is likelier to be a postponed one.
	lapseDays = 20
)

// habits are what the payer's recent payments say about a new one.
type habits struct {
	// usualAmount means that its payee has twice before got this amount after as short a
	// wait, and usualPayee that they have twice been paid anything after as short a wait.
	usualAmount, usualPayee bool
	// regular means that its payee is paid every few days.
	regular bool
	// reusedReference means that its payee has had its reference on two dates. It is then a
	// code for the payee, such as a staff number, and not for a debt.
	reusedReference bool
}

// learnHabits sets the habits of a batch's payments. It returns the index that it worked in, to be used again.
func learnHabits(batch, others []Candidate) index {
	since := calendar.DayOf(batch[0].Batch.Date)
	for i := range batch {
		since = min(since, batch[i].due)
	}
	since = since.Plus(-habitDays)

	x := make(index, 0, len(others))
	// recall calls learn for each payment, with the history of the others that have its key.
	recall := func(key func(*Candidate) uint64, learn func(*Candidate, *history)) {
		x = x[:0]
		for j := range others {
			if c := &others[j]; c.Live && c.due >= since && c.Batch.First != batch[0].Batch.First {
				x = append(x, indexed{key(c), c.due, int32(j)})
			}
		}
		x.sort()
		long := map[uint64]history{}
		for i := range batch {
			k := key(&batch[i])
			h, known := long[k]
			if !known {
				if h = historyOf(x.find(k), others); len(h.payments) > maxRescan {
					long[k] = h
				}
			}
			learn(&batch[i], &h)
		}
	}
	recall(func(c *Candidate) uint64 { return indexKey{payee: c.payee(), cents: c.AmountCents}.sum() },
		func(c *Candidate, h *history) { c.usualAmount = h.expects(c.due) })
	recall(func(c *Candidate) uint64 { return indexKey{payee: c.payee()}.sum() },
		func(c *Candidate, h *history) {
			c.usualPayee, c.regular = h.expects(c.due), h.pace > 0 && h.pace <= correctionDays
		})
	recall(func(c *Candidate) uint64 { return indexKey{payee: c.payee(), reference: c.Reference}.sum() },
		func(c *Candidate, h *history) { c.reusedReference = c.Reference != 0 && h.dates > 1 })
	return x[:0]
}

func (c *Candidate) payee() fingerprint.Hash { return cmp.Or(c.Document, c.Destination) }

// A history sums up some live payments to one payee.
type history struct {
	// payments are in order of date.
	payments index
	// dates counts the dates of those that are not themselves held as repeats.
	dates int
	// pace is the second shortest wait between those that have gone out, in days, or zero if there was
	// none. So one repeat that a person released makes no habit.
	pace int
}

func historyOf(payments index, others []Candidate) history {
	h := history{payments: payments}
	var waits []int
	var last, lastSent calendar.Day
	for _, e := range payments {
		c := &others[e.position]
		if !c.heldAsRepeat && e.day != last {
			h.dates, last = h.dates+1, e.day
		}
		if c.open && !c.sent || e.day == lastSent {
			continue
		}
		if lastSent != 0 {
			waits = append(waits, int(e.day-lastSent))
		}
		lastSent = e.day
	}
	if slices.Sort(waits); len(waits) > 1 {
		h.pace = waits[1]
	}
	return h
}

// expects reports whether a payment on a day keeps to the pace. It may come a day early, or two
// if banks are closed on its usual day, but a second payment on one day is never expected.
func (h *history) expects(day calendar.Day) bool {
	if h.pace == 0 || len(h.payments.between(day.Plus(-lapseDays), day.Plus(lapseDays))) == 0 {
		return false
	}
	early := min(h.pace/3, 2)
	if early == 2 && (calendar.Banking{}).IsBusinessDay(day.Plus(early).Date()) {
		early = 1
	}
	tooClose := h.pace - early - 1
	return len(h.payments.between(day.Plus(-tooClose), day.Plus(tooClose))) == 0
}
