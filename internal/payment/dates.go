package payment

import (
	"math"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// A Day counts from 1970. Zero is no day.
type Day uint16

// LastDay is later than any other.
const LastDay Day = math.MaxUint16

// DayOf returns the day of a date, or zero for an empty one.
func DayOf(date splitter.Date) Day { return Day(0).Plus(calendar.DayNumber(date)) }

// DayAt returns the day in São Paulo at a time, or zero for the zero time.
func DayAt(t time.Time) Day {
	if t.IsZero() {
		return 0
	}
	return DayOf(calendar.DateOf(t))
}

// Plus returns the day that many days later.
func (d Day) Plus(days int) Day { return Day(min(max(int(d)+days, 0), int(LastDay))) }

// dates are the days that a payment has had, as the rule for repeats sees them.
type dates struct {
	// each has room for the ordered, current and sending days, and the latest of the others.
	each [6]Day
	// everyDayBetween is set for a retry: the payer may have sent it again on
	// any day between its first date and today.
	everyDayBetween bool
}

func (d *dates) add(day Day) {
	if free := slices.Index(d.each[:], 0); free >= 0 && !slices.Contains(d.each[:], day) {
		d.each[free] = day
	}
}

func (d *dates) all() []Day {
	if free := slices.Index(d.each[:], 0); free >= 0 {
		return d.each[:free]
	}
	return d.each[:]
}

func (d *dates) first() Day {
	first := LastDay
	for _, day := range d.all() {
		first = min(first, day)
	}
	return first
}

func (d *dates) last() Day { return slices.Max(d.each[:]) }

// within reports whether one of the days is at most so far from one of another payment's.
func (d *dates) within(days int, other *dates) bool {
	for _, theirs := range other.all() {
		if d.everyDayBetween && theirs >= d.first() && theirs <= d.last() {
			return true
		}
		for _, ours := range d.all() {
			if theirs >= ours.Plus(-days) && theirs <= ours.Plus(days) {
				return true
			}
		}
	}
	return false
}

// dates takes today, if it is given, for one of the dates of a payment that is
// late and unsent, since that is the first day on which it can still go out.
func (e *Entry) dates(today Day) dates {
	var d dates
	due := DayOf(e.Date)
	for _, day := range []Day{e.Fingerprint.Ordered, due, DayAt(e.SentAt), DayAt(e.SettledAt)} {
		d.add(day)
	}
	if e.State.Open() && !e.Sent() && due < today {
		d.add(today)
	}
	for _, day := range slices.Backward(e.FormerDates.All()) {
		d.add(Day(0).Plus(int(day)))
	}
	return d
}
