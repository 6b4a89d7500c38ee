package model

import (
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// oldRule is format 1's rule for repeats: the same payer, destination and
// amount, and then the same reference, date or barcode.
type oldRule struct{}

func (oldRule) Match(_ *payment.Rules, batch, others []repeat.Candidate, _ repeat.LiveCounter) (repeat.Match, error) {
	var match repeat.Match
	paired := map[int64]bool{}
	for _, rule := range []account.RepeatRule{"copy", account.SameReference, account.SameDate, account.SameBarcode} {
		for _, later := range batch {
			for _, earlier := range others {
				free := !paired[later.Number] && !paired[earlier.Number]
				if free && earlier.Live && later.Format1 == earlier.Format1 && oldRowFits(rule, &later, &earlier) {
					paired[later.Number], paired[earlier.Number] = true, true
					match.Repeats = append(match.Repeats, payment.Repeat{Number: later.Number, Original: earlier.Number, IsCopy: rule == "copy"})
				}
			}
		}
	}
	return match, nil
}

func oldRowFits(rule account.RepeatRule, a, b *repeat.Candidate) bool {
	sameReference := a.Reference != 0 && a.Reference == b.Reference
	days := max(a.Ordered, b.Ordered) - min(a.Ordered, b.Ordered)
	switch rule {
	case "copy":
		return sameReference && days == 0
	case account.SameReference:
		return sameReference && days < 5
	case account.SameDate:
		toldApart := a.Batch.Format == payment.JSON && b.Batch.Format == payment.JSON && a.Reference != 0 && b.Reference != 0
		return days == 0 && !toldApart
	default:
		return a.Barcode != 0
	}
}

// The seeds are those that today's rule passes in the pinned run.
func TestTheOldRuleIsCaughtPayingTwice(t *testing.T) {
	t.Parallel()
	for n := range pinnedRun {
		w := newWorld(t, uint64(n+1))
		w.matcher = oldRule{}.Match
		if broken := w.play(w.drawHistory); broken != nil && broken.paidTwice {
			t.Log(w.report(broken))
			return
		}
	}
	t.Error("no history paid a debt twice under the old rule, so the model proves nothing")
}
