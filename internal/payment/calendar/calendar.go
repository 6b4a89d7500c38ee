// Package calendar knows the day in São Paulo, and when Brazil's banks are open.
package calendar

import (
	"slices"
	"time"
	_ "time/tzdata" // so that no date depends on the host's time zone files

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/br"

	"github.com/remessa/remessa/splitter"
)

// SaoPaulo is the zone of every date in the system.
var SaoPaulo = func() *time.Location {
	zone, err := time.LoadLocation("America/Sao_Paulo")
	if err != nil {
		panic(err) // The zone is compiled in.
	}
	return zone
}()

// DateOf returns the day in São Paulo at t.
func DateOf(t time.Time) splitter.Date { return splitter.Date(t.In(SaoPaulo).Format(time.DateOnly)) }

// IsDate reports whether s is a real day, written as 2006-01-02.
func IsDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

func midnightUTC(d splitter.Date) time.Time {
	t, _ := time.Parse(time.DateOnly, string(d))
	return t
}

// DayNumber counts days from 1970.
func DayNumber(d splitter.Date) int { return int(midnightUTC(d).Unix() / (24 * 60 * 60)) }

// AddDays returns the day n days after d.
func AddDays(d splitter.Date, n int) splitter.Date {
	return splitter.Date(midnightUTC(d).AddDate(0, 0, n).Format(time.DateOnly))
}

// Days is a range of days in São Paulo, both ends included.
type Days struct{ From, To splitter.Date }

// Span returns when the first day begins, and when the last one ends.
func (r Days) Span() (from, to time.Time) {
	return TimeOfDay{}.On(r.From), TimeOfDay{}.On(AddDays(r.To, 1))
}

// TimeOfDay is a time on São Paulo's clocks, written as "08:00".
type TimeOfDay struct{ Hour, Minute int }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *TimeOfDay) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("15:04", string(text))
	t.Hour, t.Minute = parsed.Hour(), parsed.Minute()
	return err
}

// MarshalText implements [encoding.TextMarshaler].
func (t TimeOfDay) MarshalText() ([]byte, error) {
	return time.Date(0, time.January, 1, t.Hour, t.Minute, 0, 0, time.UTC).AppendFormat(nil, "15:04"), nil
}

// On returns that time on the given day.
func (t TimeOfDay) On(d splitter.Date) time.Time {
	year, month, day := midnightUTC(d).Date()
	return time.Date(year, month, day, t.Hour, t.Minute, 0, 0, SaoPaulo)
}

var holidays = append([]*cal.Holiday{
	{Name: "Carnival Monday", Offset: -48, Func: cal.CalcEasterOffset},
}, br.Holidays...)

// Banking is the national banking calendar, with any further closed days.
type Banking struct{ Closed []splitter.Date }

// IsBusinessDay reports whether TEDs and boletos clear on that day.
func (b Banking) IsBusinessDay(d splitter.Date) bool {
	t := midnightUTC(d)
	if t.Weekday() == time.Saturday || t.Weekday() == time.Sunday || slices.Contains(b.Closed, d) {
		return false
	}
	// Nothing clears on the year's last weekday.
	if t.Month() == time.December && (t.Day() == 31 || t.Day() >= 29 && t.Weekday() == time.Friday) {
		return false
	}
	return !slices.ContainsFunc(holidays, func(h *cal.Holiday) bool {
		day, _ := h.Calc(t.Year())
		return !day.IsZero() && day.YearDay() == t.YearDay()
	})
}

// BusinessDayFrom returns d if it is a business day, and else the next one.
func (b Banking) BusinessDayFrom(d splitter.Date) splitter.Date {
	for !b.IsBusinessDay(d) {
		d = AddDays(d, 1)
	}
	return d
}

// Hours is the part of a business day in which a kind of payment can be sent.
type Hours struct{ Open, CutOff TimeOfDay }

// christmasEve is a short day: branches close at 11:00.
var christmasEve = TimeOfDay{Hour: 11}

func (h Hours) cutOffOn(d splitter.Date) time.Time {
	cutOff := h.CutOff.On(d)
	if early := christmasEve.On(d); d[5:] == "12-24" && early.Before(cutOff) {
		return early
	}
	return cutOff
}

// Window returns the first stretch of the hours that has not ended by t.
func (b Banking) Window(h Hours, t time.Time) (opens, closes time.Time) {
	day := b.BusinessDayFrom(DateOf(t))
	for !t.Before(h.cutOffOn(day)) || !h.Open.On(day).Before(h.cutOffOn(day)) && day[5:] == "12-24" {
		day = b.BusinessDayFrom(AddDays(day, 1))
	}
	return h.Open.On(day), h.cutOffOn(day)
}

// ParseTime reads a time in RFC 3339, or a time in São Paulo such as "2027-03-05 10:00". A bare date means ten in
// the morning, when the banks are open.
func ParseTime(text string) (t time.Time, ok bool) {
	if IsDate(text) {
		text += " 10:00"
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, SaoPaulo); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
