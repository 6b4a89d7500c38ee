package migrate_test

import (
	"testing"

	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/translated"
)

func TestWhatTheFirstReleaseStoredIsTranslated(t *testing.T) {
	reasons := 0
	for _, stored := range rig.NewFormat1(t, "sqlite").Batches {
		for _, p := range stored.Payments {
			// An operator typed the reason of a cancellation or a finding, and the test's bank gave "closed".
			if p.Reason.String() != "" && p.State != payment.Cancelled {
				translated.RequireMessage(t, migrate.MessageOf(p.Reason.String()), "seen on the statement", "closed", stored.Batch.BatchID)
				reasons++
			}
		}
	}
	rig.Equal(t, "there are many reasons", reasons > 10, true)
}
