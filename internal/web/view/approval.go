package view

import (
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
)

// ToApproveText tells an approver what they would let go.
func ToApproveText(a *payment.ToApprove) string {
	text := money.Reais(a.GoesOut.Cents) + " will go out, in " + money.Payments(a.GoesOut.Count)
	if a.StillHeld.Count > 0 {
		text += ". Another " + money.Reais(a.StillHeld.Cents) + ", in " + money.Payments(a.StillHeld.Count) + ", stays held until an operator releases it"
	}
	return text
}
