package view

import (
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
)

// ToApproveText tells an approver what they would let go.
func ToApproveText(a *payment.ToApprove) message.Message {
	text := message.New("%s will go out, in %s", money.Reais(a.GoesOut.Cents), payment.Counted(a.GoesOut.Count))
	if a.StillHeld.Count == 0 {
		return text
	}
	return message.New("%s. Another %s, in %s, stays held until an operator releases it", text, money.Reais(a.StillHeld.Cents), payment.Counted(a.StillHeld.Count))
}
