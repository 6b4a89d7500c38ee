package calendar

import (
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/splitter"
)

func TestClosedWeekdays(t *testing.T) {
	for year, want := range map[string]string{
		"2026": "01-01 02-16 02-17 04-03 04-21 05-01 06-04 09-07 10-12 11-02 11-20 12-25 12-31",
		"2027": "01-01 02-08 02-09 03-26 04-21 05-27 09-07 10-12 11-02 11-15 12-31",
		"2028": "02-28 02-29 04-14 04-21 05-01 06-15 09-07 10-12 11-02 11-15 11-20 12-25 12-29",
	} {
		var closed []string
		for day := splitter.Date(year + "-01-01"); strings.HasPrefix(string(day), year); day = AddDays(day, 1) {
			if weekday := midnightUTC(day).Weekday(); weekday != time.Saturday && weekday != time.Sunday && !(Banking{}).IsBusinessDay(day) {
				closed = append(closed, string(day[5:]))
			}
		}
		if got := strings.Join(closed, " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", year, got, want)
		}
	}
}

func TestWindow(t *testing.T) {
	const layout = "2006-01-02 15:04"
	for now, want := range map[string]string{
		"2027-01-05 03:00": "2027-01-05 06:30 16:00",
		"2027-01-05 15:59": "2027-01-05 06:30 16:00",
		"2027-01-05 16:00": "2027-01-06 06:30 16:00",
		"2026-12-24 10:00": "2026-12-24 06:30 11:00",
		"2026-12-24 11:00": "2026-12-28 06:30 16:00",
		"2026-12-30 22:00": "2027-01-04 06:30 16:00",
	} {
		at, _ := time.ParseInLocation(layout, now, SaoPaulo)
		opens, closes := Banking{}.Window(Hours{Open: TimeOfDay{6, 30}, CutOff: TimeOfDay{16, 0}}, at.UTC())
		if got := opens.Format(layout) + closes.Format(" 15:04"); got != want {
			t.Errorf("at %s: got %s, want %s", now, got, want)
		}
	}
}
