// Package reconcile compares a rail's record of a payment with the journal's.
package reconcile

import (
	"strings"
	"unicode"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Disagreement says how the rail's record of one attempt differs from the journal, or nothing if it does not.
func Disagreement(e *payment.Entry, r *payment.Response) message.Message {
	payout := payment.Payout{Attempt: r.Attempt, RailID: r.RailID}
	switch {
	case r.Status == payment.RailReturned && e.State == payment.Settled && !e.IsMainPayout(payout):
		return message.Message{} // A second payout that came back leaves the payment paid once.
	case r.Status == payment.RailReturned && e.State != payment.Returned:
		return message.New("returned there, and %s here", message.Term(e.State))
	case r.Status == payment.RailAccepted && !e.State.Open():
		return message.New("pending there, and %s here", message.Term(e.State))
	case r.Status == payment.RailAccepted && (!e.Sent() || r.Attempt != e.Attempt):
		return message.New("pending there, under an attempt that is not awaited here")
	case r.Status == payment.RailSettled && r.PartlyRefunded && e.State == payment.Returned:
		return message.New("not refunded whole there, as far as the rail tells, and returned here")
	case r.Status == payment.RailSettled && e.State != payment.Settled:
		return message.New("paid there, and %s here", message.Term(e.State))
	case r.Order == nil || r.Status != payment.RailSettled && r.Status != payment.RailAccepted:
		return message.Message{}
	case r.Order.AmountCents != 0 && r.Order.AmountCents != e.AmountCents:
		return message.New("the amount is %s there, and %s here", money.Reais(r.Order.AmountCents), money.Reais(e.AmountCents))
	case goesElsewhere(e, r.Order):
		return message.New("the destination there is not the one here")
	}
	return message.Message{}
}

// goesElsewhere compares the parts of the destination that both the rail and the journal have.
func goesElsewhere(e *payment.Entry, order *splitter.Payment) bool {
	details, err := e.Details()
	if err != nil { // Retention has removed them.
		return false
	}
	here, there := &details.Payment.Payee, &order.Payee
	switch {
	case numbersDiffer(details.Payment.Barcode, order.Barcode):
		return true
	case e.Waived&payment.HoldOwner == 0 && taxIDsDiffer(here.TaxID, there.TaxID):
		return true
	case here.PixKey != "" || details.Payment.QRCode != "": // The key decides the account, whichever one the batch names.
		return here.PixKey != "" && there.PixKey != "" && !strings.EqualFold(here.PixKey, there.PixKey)
	}
	return numbersDiffer(here.Bank, there.Bank) || numbersDiffer(here.ISPB, there.ISPB) ||
		numbersDiffer(here.Branch, there.Branch) || numbersDiffer(here.Account, there.Account)
}

// numbersDiffer ignores punctuation, leading zeros, and a check digit that only one side has.
func numbersDiffer(a, b string) bool {
	same := func(a, b string) bool {
		return strings.EqualFold(strings.TrimLeft(bare(a), "0"), strings.TrimLeft(bare(b), "0"))
	}
	stemA, _, digitA := strings.Cut(a, "-")
	stemB, _, digitB := strings.Cut(b, "-")
	return a != "" && b != "" && !same(a, b) && (digitA == digitB || !same(stemA, stemB))
}

// taxIDsDiffer passes over the digits that a rail has masked, as in ***.982.247-**.
func taxIDsDiffer(here, there string) bool {
	here, there = bare(here), bare(there)
	if len(here) != len(there) {
		return numbersDiffer(here, there)
	}
	for i := range len(there) {
		if there[i] != '*' && there[i] != here[i] {
			return true
		}
	}
	return false
}

// bare removes punctuation, and keeps the asterisks of a mask.
func bare(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '*' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, s)
}
