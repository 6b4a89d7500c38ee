package payment

import "github.com/remessa/remessa/internal/kit/money"

// Disagreement says how a payout that the rail lists differs from the journal,
// or nothing if it does not. cents is zero where the rail gives no amount.
func (e *Entry) Disagreement(r *Response, cents int64) string {
	payout := Payout{Attempt: r.Attempt, RailID: r.RailID}
	switch {
	case r.Status == RailReturned && e.State == Settled && !e.isMainPayout(payout):
		return "" // A second payout that came back leaves the payment paid once.
	case r.Status == RailReturned && e.State != Returned:
		return "returned there, and " + string(e.State) + " here"
	case r.Status != RailSettled:
		return ""
	case e.State != Settled:
		return "paid there, and " + string(e.State) + " here"
	case cents != 0 && cents != e.AmountCents:
		return "paid there for another amount than the " + money.Reais(e.AmountCents) + " here"
	}
	return ""
}
