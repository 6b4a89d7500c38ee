// Package sandbox is a rail that moves no money. It settles
// everything except payments to its two closed accounts.
package sandbox

import (
	"context"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
)

// The closed accounts.
const (
	closedAccount = "99999-9"
	closedKey     = "encerrada@example.com"
)

// IsClosed reports whether a destination is one that a sandbox refuses.
func IsClosed(account, pixKey, qrCode string) bool {
	return account == closedAccount || pixKey == closedKey || qrCode == closedKey
}

// Rail has no state: the same request always gets the same response.
type Rail struct{}

// Settle implements [settlement.Rail].
func (Rail) Settle(_ context.Context, request *settlement.Request) settlement.Response {
	if p := &request.Payment; IsClosed(p.Payee.Account, p.Payee.PixKey, p.QRCode) {
		return settlement.Response{Status: settlement.Refused, Code: "PC"}.WithReason(message.New("the payee's account is closed"))
	}
	return settlement.Response{Status: settlement.Settled, RailID: "sandbox-" + request.Key()}
}
