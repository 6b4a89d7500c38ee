package operator

import (
	"cmp"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// ParseDays reads a range. A missing end means today, and a missing start means the same day as the end.
func (s *Service) ParseDays(from, to string) (calendar.Days, error) {
	to = cmp.Or(to, string(calendar.DateOf(s.Now())))
	from = cmp.Or(from, to)
	switch {
	case !calendar.IsDate(to):
		return calendar.Days{}, Invalid("to", "expected a day as YYYY-MM-DD")
	case !calendar.IsDate(from) || from > to:
		return calendar.Days{}, Invalid("from", "expected a day as YYYY-MM-DD, no later than %s", to)
	}
	return calendar.Days{From: splitter.Date(from), To: splitter.Date(to)}, nil
}
