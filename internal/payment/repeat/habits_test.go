package repeat_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/testing/story"
)

// paidOn pays one payee the same amount on some days, and releases whatever is held.
func paidOn(t *testing.T, reference string, days ...int) *story.Journal {
	t.Helper()
	m := story.New(t)
	for _, day := range days {
		e := m.Send(fmt.Sprint("ana 100 ", day, " ", reference))[0]
		if e.State == payment.Held {
			story.Equal(t, "after one release", story.Describe(m.After(e, payment.Release)), paid)
		}
		settle([]*payment.Entry{e})
	}
	return m
}

func TestHabits_ExcuseOnlyWhatKeepsTheirPace(t *testing.T) {
	for _, c := range []struct {
		name, reference string
		paidOn          []int
		next            int
		want            string
	}{
		{"daily", "", []int{1, 2, 3}, 4, paid},
		{"daily, twice on a day", "", []int{1, 2, 3}, 3, held},
		{"one release is no habit", "", []int{1, 2}, 3, held},
		{"weekly, under a code", "ref=7", []int{1, 8, 15}, 22, paid},
		{"weekly, a day early", "ref=7", []int{1, 8, 15}, 21, paid},
		{"weekly, on the Friday before its Sunday", "ref=7", []int{5, 12, 19}, 24, paid},
		{"weekly, two days before a business day", "ref=7", []int{1, 8, 15}, 20, held},
		{"weekly, too soon", "ref=7", []int{1, 8, 15}, 19, held},
		{"a code is no proof of a copy", "ref=7", []int{1, 8}, 8, held},
	} {
		m := paidOn(t, c.reference, c.paidOn...)
		story.Equal(t, c.name, story.Describe(m.Send(fmt.Sprint("ana 100 ", c.next, " ", c.reference))...), c.want)
	}
}

func TestHabits_DoNotExcuseAnUnsentPaymentThatIsPostponedByAMonth(t *testing.T) {
	for _, reference := range []string{"", "ref=7"} {
		for next, want := range map[int]string{29: paid, 36: paid, 52: held} {
			m := paidOn(t, reference, 1, 8, 15)
			m.Send("ana 100 22 " + reference)
			story.Equal(t, fmt.Sprintf("%q on day %d", reference, next), story.Describe(m.Send(fmt.Sprint("ana 100 ", next, " ", reference))...), want)
		}
	}
}

// BenchmarkManyDates reports how much longer four times as many dates for one payee take: 4 if linear, 16 if quadratic.
func BenchmarkManyDates(b *testing.B) {
	search := func(dates int) time.Duration {
		var batches [2][]repeat.Candidate
		for n := range batches {
			header := &payment.BatchHeader{First: int64(1 + n*dates)}
			for i := range dates {
				details := story.Details(fmt.Sprint("ana ", 100+n, " ", i))
				batches[n] = append(batches[n], repeat.NewCandidate(&payment.Entry{
					Number: header.First + int64(i), Batch: header, AmountCents: details.Payment.AmountCents, Fingerprint: fingerprint.Of(&details),
					Status: payment.Status{State: payment.Scheduled, Date: calendar.AddDays(story.Today, i)},
				}, nil, 0))
			}
		}
		start := time.Now()
		match, err := repeat.Find(story.New(nil).Rules, batches[1], batches[0], func(*payment.BatchHeader) ([]repeat.LiveCount, error) {
			return []repeat.LiveCount{{Live: dates}}, nil
		})
		if err != nil || len(match.Repeats) != dates {
			b.Fatalf("found %d repeats of %d: %v", len(match.Repeats), dates, err)
		}
		return time.Since(start)
	}
	var few, many time.Duration
	for b.Loop() {
		few, many = few+search(2_250), many+search(9_000)
	}
	b.ReportMetric(float64(many)/float64(few), "ratio")
}
