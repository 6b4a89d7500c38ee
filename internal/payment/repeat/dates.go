package repeat

import (
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// dates are the days that a payment has had, as the rule for repeats sees them.
type dates struct {
	// days holds the original date, the current one, the days of sending and settlement, and
	// as many of the latest former dates as fit. Unused slots are zero.
	days [6]calendar.Day
	// everyDayBetween is set for a retry: the payer may have sent it again on
	// any day between its first date and today.
	everyDayBetween bool
}

func (d *dates) add(day calendar.Day) {
	if free := slices.Index(d.days[:], 0); free >= 0 && !slices.Contains(d.days[:], day) {
		d.days[free] = day
	}
}

func (d *dates) all() []calendar.Day {
	if free := slices.Index(d.days[:], 0); free >= 0 {
		return d.days[:free]
	}
	return d.days[:]
}

func (d *dates) first() calendar.Day {
	first := calendar.MaxDay
	for _, day := range d.all() {
		first = min(first, day)
	}
	return first
}

func (d *dates) last() calendar.Day { return slices.Max(d.days[:]) }

// datesOf returns the payment's dates. If today is not zero, it is included for a payment
// that is late and unsent, since that is the first day on which it can still go out.
func datesOf(e *payment.Entry, today calendar.Day) dates {
	var d dates
	due := calendar.DayOf(e.Date)
	for _, day := range []calendar.Day{e.Fingerprint.Ordered, due, calendar.DayAt(e.SentAt), calendar.DayAt(e.SettledAt)} {
		d.add(day)
	}
	if e.State.Open() && !e.Sent() && due < today {
		d.add(today)
	}
	for _, day := range slices.Backward(e.FormerDates) {
		d.add(day)
	}
	return d
}
