package payment

import (
	"testing"

	"github.com/remessa/remessa/internal/testing/translated"
)

// Two events in a row give the reasons that are made of other reasons.
func TestEveryReasonIsTranslated(t *testing.T) {
	const fileName = "paid, held: 2027-01-05.rem"
	said := map[string]bool{}
	for _, state := range states {
		for _, first := range []string{"pause", "retry", "file-block", "delivery", "paid", "paid-another", "blind-restore"} {
			for _, second := range events {
				m := newMemory(t)
				e := state.make(m)
				for _, happen := range []event{events[first], second} {
					if err := happen(m, e); err != nil {
						said[err.Error()] = true
					}
				}
				for _, entry := range m.entries {
					said[entry.Explanation()] = true
					for _, event := range entry.History(&Batch{BatchHeader: *entry.Batch, FileName: fileName}, entry.Events) {
						said[event.Reason] = true
					}
				}
			}
		}
	}
	equal(t, "there are many reasons", len(said) > 50, true)
	for reason := range said {
		translated.Require(t, reason, "a test", fileName)
	}
}

func TestEveryNameIsTranslated(t *testing.T) {
	b := &Batch{BatchHeader: BatchHeader{AcceptedAt: now}, Tallies: map[State]Tally{}}
	for _, count := range []int{1, 12_345} {
		for _, state := range States {
			b.Tallies[state] = Tally{Count: count}
			translated.Require(t, string(state))
			translated.Require(t, b.ReplayNotice())
		}
	}
	for _, hold := range holdNames {
		translated.Require(t, hold.name)
	}
}
