package view

import (
	"maps"
	"slices"
	"testing"

	"github.com/remessa/remessa/internal/payment"
)

// A reason that payment.Attentions lacks is in no metric, filter or status line, so nobody is told of it.
func TestEveryReasonForAttentionIsListed(t *testing.T) {
	labelled := slices.Sorted(maps.Keys(AttentionLabels))
	listed := slices.Sorted(slices.Values(payment.Attentions))
	if !slices.Equal(labelled, listed) {
		t.Errorf("the labels are for %v, and the list has %v", labelled, listed)
	}
}
