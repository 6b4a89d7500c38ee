package cnab

import "time"

// Date is a calendar day as "2006-01-02", or empty. Dates compare as strings.
type Date string

// DateOf returns the day of t in its own location.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// parseDate reads DDMMYYYY. A year outside this window is a shifted field or
// a date in another order, not a day on which anyone means to pay.
func parseDate(s string) (Date, bool) {
	if len(s) != len("DDMMYYYY") || !isDigits(s) || s[4:] < "1990" || s[4:] > "2099" {
		return "", false
	}
	day, month := s[:2], s[2:4]
	iso := s[4:] + "-" + month + "-" + day
	if "01" <= day && day <= "28" && "01" <= month && month <= "12" {
		return Date(iso), true // Every month has such a day, and time.Parse is slow.
	}
	if _, err := time.Parse(time.DateOnly, iso); err != nil {
		return "", false
	}
	return Date(iso), true
}

func (d Date) isMalformed() bool {
	if d == "" {
		return false
	}
	_, err := time.Parse(time.DateOnly, string(d))
	return err != nil
}

func (d Date) columns() string {
	if len(d) != len(time.DateOnly) {
		return string(d)
	}
	return string(d[8:] + d[5:7] + d[:4])
}
