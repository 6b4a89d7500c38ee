package repeat_test

import (
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
)

func TestSearch_ReleasingFromAnArchivesHoldIsNoChoiceToPayAnotherPayment(t *testing.T) {
	m := story.New(t)
	first := m.Send("ana 100 1 ref=7")[0]
	// The archive's hold comes before the search for repeats, which then leaves the payment alone.
	rules := m.Rules.HoldRepeats
	m.Rules.HoldRepeats = nil
	mended := m.Send("ana 103 1 ref=7")[0]
	m.Rules.HoldRepeats = rules
	m.Rules.HoldIfInArchive(mended, []*payment.ArchivedOrder{{Date: story.Today, AmountCents: 100}}, m.Now)
	story.Equal(t, "on arrival", story.Describe(mended), held)

	story.Must(t, m.Do(mended, payment.Decision{Action: payment.Release}))
	story.Equal(t, "after a release", story.Describe(mended), held)
	story.Equal(t, "its original", mended.Original(), first.Number)
}
