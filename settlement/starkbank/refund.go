package starkbank

import (
	"context"
	"net/url"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
)

const returnedReason = "the money came back"

// refundResponse is the response about an entity from which money came back. A PIX can be refunded
// in part and its entity does not say how much, so it counts as paid until [Rail.readRefunds] shows otherwise.
func (e *entity) refundResponse(r resource) settlement.Response {
	response := settlement.Response{Status: settlement.Returned, RailID: e.ID, At: e.Updated, Order: e.order()}.WithReason(message.New(returnedReason))
	if r == brcodePayments || len(e.BankCode) == ispbDigits {
		response.Status, response.PartlyRefunded = settlement.Settled, true
		response = response.WithReason(message.New("money came back, and Stark Bank does not say how much: check the statement"))
	}
	return response
}

// readRefunds completes the response about a refunded PIX from the statement, where each
// transaction after the first is a refund. If one cannot be read, the amount stays unknown:
// a credential that may not read the statement must not stop other payments' updates.
func (r *Rail) readRefunds(ctx context.Context, e *entity, response *settlement.Response) {
	if !response.PartlyRefunded || len(e.TransactionIDs) < 2 {
		return
	}
	var cents int64
	for _, id := range e.TransactionIDs[1:] {
		decoded, err := get[struct {
			Transaction struct {
				Amount int64 `json:"amount"`
			} `json:"transaction"`
		}](ctx, r, "/transaction/"+url.PathEscape(id))
		if err != nil || decoded.Transaction.Amount <= 0 {
			return
		}
		cents += decoded.Transaction.Amount
	}
	if cents < e.cents() {
		*response = response.WithReason(message.New("%s of it was refunded, and the payee keeps the rest", money.Reais(cents)))
		return
	}
	response.Status, response.PartlyRefunded = settlement.Returned, false
	*response = response.WithReason(message.New(returnedReason))
}
