// Package sandbox is a rail that moves no money. It settles
// everything except payments to its two closed accounts.
package sandbox

import (
	"context"

	"github.com/remessa/remessa/settlement"
)

// The closed accounts.
const (
	ClosedAccount = "99999-9"
	ClosedKey     = "encerrada@example.com"
)

// Rail has no state: the same order always gets the same answer.
type Rail struct{}

// Settle implements [settlement.Rail].
func (Rail) Settle(_ context.Context, request *settlement.Request) settlement.Response {
	if p := &request.Payment; p.Payee.Account == ClosedAccount || p.Payee.PixKey == ClosedKey || p.QRCode == ClosedKey {
		return settlement.Response{Status: settlement.Refused, Code: "PC", Reason: "the payee's account is closed"}
	}
	return settlement.Response{Status: settlement.Settled, RailID: "sandbox-" + request.Key()}
}
