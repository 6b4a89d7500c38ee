package payment_test

import (
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
	"github.com/remessa/remessa/internal/testing/translated"
	"github.com/remessa/remessa/message"
)

// Two events in a row give the reasons that are made of other reasons.
func TestEveryReasonIsTranslated(t *testing.T) {
	const fileName = "paid, held: 2027-01-05.rem"
	said := map[string]message.Message{}
	for _, state := range states {
		for _, first := range []string{"pause", "retry", "file-block", "delivery", "paid", "paid-another", "blind-restore"} {
			for _, second := range events {
				m := story.New(t)
				e := state.make(m)
				for _, happen := range []event{events[first], second} {
					if err := happen(m, e); err != nil {
						said[err.Error()] = message.Of(err)
					}
				}
				for _, entry := range m.Entries {
					said[entry.Explanation().String()] = entry.Explanation()
					for _, event := range entry.History(&payment.Batch{BatchHeader: *entry.Batch, FileName: fileName}, entry.Events) {
						said[event.Reason.String()] = event.Reason.Message()
					}
				}
			}
		}
	}
	story.Equal(t, "there are many reasons", len(said) > 50, true)
	for _, why := range said {
		translated.RequireMessage(t, why, "a test", fileName)
	}
}

func TestEveryNameIsTranslated(t *testing.T) {
	b := &payment.Batch{BatchHeader: payment.BatchHeader{AcceptedAt: story.Now}, Tallies: map[payment.State]payment.Tally{}}
	for _, count := range []int{1, 12_345} {
		for _, state := range payment.States {
			b.Tallies[state] = payment.Tally{Count: count}
			translated.RequireMessage(t, message.Term(state))
			translated.RequireMessage(t, b.ReplayNotice())
		}
	}
	for _, name := range payment.AllHolds.Names() {
		translated.RequireMessage(t, message.Term(name))
	}
}
