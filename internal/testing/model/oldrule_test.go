package model

import (
	"testing"

	"github.com/remessa/remessa/internal/payment"
)

// oldRule is format 1's rule for repeats: the same payer, destination and
// amount, and then the same reference, date or barcode.
type oldRule struct{}

func (oldRule) Match(batch, others []payment.Candidate, _ payment.LiveCounter) (payment.Match, error) {
	var match payment.Match
	paired := map[int64]bool{}
	for _, rule := range []payment.RepeatRule{payment.ExactCopy, payment.SameReference, payment.SameDate, payment.SameBarcode} {
		for _, later := range batch {
			for _, earlier := range others {
				free := !paired[later.Number] && !paired[earlier.Number]
				if free && earlier.Live && later.Format1 == earlier.Format1 && oldRowFits(rule, &later, &earlier) {
					paired[later.Number], paired[earlier.Number] = true, true
					match.Repeats = append(match.Repeats, payment.Repeat{Number: later.Number, Original: earlier.Number, Rule: rule})
				}
			}
		}
	}
	return match, nil
}

func oldRowFits(rule payment.RepeatRule, a, b *payment.Candidate) bool {
	sameReference := a.Reference != 0 && a.Reference == b.Reference
	days := max(a.Ordered, b.Ordered) - min(a.Ordered, b.Ordered)
	switch rule {
	case payment.ExactCopy:
		return sameReference && days == 0
	case payment.SameReference:
		return sameReference && days < 5
	case payment.SameDate:
		toldApart := a.Batch.Format == payment.JSON && b.Batch.Format == payment.JSON && a.Reference != 0 && b.Reference != 0
		return days == 0 && !toldApart
	default:
		return a.Barcode != 0
	}
}

// The seeds are those that today's rule passes in the short run.
func TestTheOldRuleIsCaughtPayingTwice(t *testing.T) {
	t.Parallel()
	for n := range shortRun {
		w := newWorld(t, uint64(n+1))
		w.matcher = oldRule{}
		if broken := w.play(w.drawHistory); broken != nil && broken.paidTwice {
			t.Log(w.report(broken))
			return
		}
	}
	t.Error("no history paid a debt twice under the old rule, so the model proves nothing")
}
