package payment

import (
	"math"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// A Day is a date, as the number of days since 1970. Zero means no date.
type Day uint16

// maxDay is later than any other.
const maxDay Day = math.MaxUint16

// DayOf returns the day of a date, or zero for an empty one.
func DayOf(date splitter.Date) Day { return Day(0).Plus(calendar.DayNumber(date)) }

// dayAt returns the day in São Paulo at a time, or zero for the zero time.
func dayAt(t time.Time) Day {
	if t.IsZero() {
		return 0
	}
	return Day(0).Plus(calendar.DayNumberAt(t))
}

// Plus returns the day that many days later.
func (d Day) Plus(days int) Day { return Day(min(max(int(d)+days, 0), int(maxDay))) }

// dates are the days that a payment has had, as the rule for repeats sees them.
type dates struct {
	// days holds the original date, the current one, the days of sending and settlement, and
	// as many of the latest former dates as fit. Unused slots are zero.
	days [6]Day
	// everyDayBetween is set for a retry: the payer may have sent it again on
	// any day between its first date and today.
	everyDayBetween bool
}

func (d *dates) add(day Day) {
	if free := slices.Index(d.days[:], 0); free >= 0 && !slices.Contains(d.days[:], day) {
		d.days[free] = day
	}
}

func (d *dates) all() []Day {
	if free := slices.Index(d.days[:], 0); free >= 0 {
		return d.days[:free]
	}
	return d.days[:]
}

func (d *dates) first() Day {
	first := maxDay
	for _, day := range d.all() {
		first = min(first, day)
	}
	return first
}

func (d *dates) last() Day { return slices.Max(d.days[:]) }

// within reports whether any of these dates is within the given number of days of any of the other's.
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

// dates returns the payment's dates. If today is not zero, it is included for a payment
// that is late and unsent, since that is the first day on which it can still go out.
func (e *Entry) dates(today Day) dates {
	var d dates
	due := DayOf(e.Date)
	for _, day := range []Day{e.Fingerprint.Ordered, due, dayAt(e.SentAt), dayAt(e.SettledAt)} {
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
