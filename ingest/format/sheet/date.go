package sheet

import (
	"cmp"
	"regexp"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

const timeOfDay = `(?:[ T]\d\d?:\d\d(?::\d\d)?)?`

var (
	yearFirst = regexp.MustCompile(`^(\d{4})[/.-](\d\d?)[/.-](\d\d?)` + timeOfDay + `$`)
	// A short year needs slashes, since 27-01-05 may start with it.
	dayFirst = regexp.MustCompile(`^(\d\d?)[/.-](\d\d?)(?:[/.-](\d{4})|/(\d\d))` + timeOfDay + `$`)
)

// dates gathers what the column of dates shows.
type dates struct {
	// dayIsFirst is set by a date that reads in no other way, such as 25/01/2027.
	dayIsFirst bool
	// swappable is the first date that would be another if its month came first. unpadded is
	// set if one is written as an American spreadsheet does it: 1/5/2027.
	swappable doubt
	unpadded  bool
	// missing is the first row with no date, and other the first with one that is not the date given.
	missing, other place
}

// parseDate returns no date for a cell that has none. For one that starts with its day, it
// also returns the day and the month as they are written.
func parseDate(c *cell) (date splitter.Date, day, month string) {
	var year string
	if m := yearFirst.FindStringSubmatch(c.text); m != nil {
		date = splitter.Date(m[1] + "-" + zeroPadded(m[2], 2) + "-" + zeroPadded(m[3], 2))
	} else if m := dayFirst.FindStringSubmatch(c.text); m != nil {
		day, month, year = m[1], m[2], cmp.Or(m[3], "20"+m[4])
		date = splitter.Date(year + "-" + zeroPadded(month, 2) + "-" + zeroPadded(day, 2))
	}
	if !calendar.IsDate(string(date)) || date < "1990" || date > "2100" {
		return "", "", ""
	}
	return date, day, month
}

func notADate(text string) message.Message {
	return expected(text, message.New("a date as DD/MM/YYYY or YYYY-MM-DD"))
}

func (r *Reader) readDate(row *record) splitter.Date {
	d, at := &r.dates, row.at(dateField)
	if !row.has(dateField) {
		d.missing = cmp.Or(d.missing, at)
		return r.options.Given.Date
	}
	date, day, month := parseDate(&row.cells[dateField])
	switch {
	case date == "":
		// One date such as 01/25/2027 puts all the others in doubt.
		r.reject(at, cnab.CodeDate, notADate(row.text(dateField)))
	case day == "":
	case zeroPadded(day, 2) > "12":
		d.dayIsFirst = true
	case zeroPadded(day, 2) != zeroPadded(month, 2):
		d.swappable = cmp.Or(d.swappable, doubt{at, row.text(dateField)})
		d.unpadded = d.unpadded || len(day) == 1 || len(month) == 1
	}
	if date != r.options.Given.Date {
		d.other = cmp.Or(d.other, at)
	}
	return date
}

func (r *Reader) finishDates() {
	d, given := &r.dates, r.options.Given.Date
	looksAmerican := d.unpadded || r.amounts.seen[decimalPoint] || isEnglishDate(d.swappable.at.heading)
	if d.swappable.text != "" && !d.dayIsFirst && looksAmerican {
		r.reject(d.swappable.at, cnab.CodeDate, message.New("found %q in a file that may have the month first: write the dates as YYYY-MM-DD, or send it as XLSX with date cells", d.swappable.text))
	}
	switch undated := d.missing.row > 0; {
	case undated && given == "":
		r.summary.Missing.Date = true
		r.reject(d.missing, cnab.CodeDate, message.New("every row needs a date: fill in the column Data, or give a date with the upload"))
	case !undated && given != "" && d.other.row > 0:
		r.reject(d.other, cnab.CodeDate, message.New("the date was given as %s, but every row has its own: clear the column to use that date, or give none", message.Date(given)))
	}
}
