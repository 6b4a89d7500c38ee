package operator

import (
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// Days is a range of days in São Paulo, both ends included.
type Days struct{ From, To splitter.Date }

// ParseDays reads a range. A missing end means today, and a missing start means the same day as the end.
func (s *Service) ParseDays(from, to string) (Days, error) {
	if to == "" {
		to = string(calendar.DateOf(s.Now()))
	}
	if from == "" {
		from = to
	}
	switch {
	case !calendar.IsDate(to):
		return Days{}, &InputError{"to", "expected a day as YYYY-MM-DD"}
	case !calendar.IsDate(from) || from > to:
		return Days{}, &InputError{"from", "expected a day as YYYY-MM-DD, no later than " + to}
	}
	return Days{splitter.Date(from), splitter.Date(to)}, nil
}

func (r Days) span() (from, to time.Time) {
	return calendar.TimeOfDay{}.On(r.From), calendar.TimeOfDay{}.On(calendar.AddDays(r.To, 1))
}
