package calendar

import (
	"math"
	"time"

	"github.com/remessa/remessa/splitter"
)

// A Day is a date, as the number of days since 1970. Zero means no date.
type Day uint16

// MaxDay is later than any other.
const MaxDay Day = math.MaxUint16

// DayOf returns the day of a date, or zero for an empty one.
func DayOf(date splitter.Date) Day { return Day(0).Plus(DayNumber(date)) }

// DayAt returns the day in São Paulo at a time, or zero for the zero time.
func DayAt(t time.Time) Day {
	if t.IsZero() {
		return 0
	}
	_, offset := t.In(SaoPaulo).Zone()
	return Day(0).Plus(int((t.Unix() + int64(offset)) / (24 * 60 * 60)))
}

// Plus returns the day that many days later.
func (d Day) Plus(days int) Day { return Day(min(max(int(d)+days, 0), int(MaxDay))) }

// Date is the inverse of [DayOf].
func (d Day) Date() splitter.Date { return AddDays("1970-01-01", int(d)) }
