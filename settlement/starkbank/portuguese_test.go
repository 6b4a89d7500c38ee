package starkbank

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/testing/translated"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

func TestReasonsAreTranslated_AndTheBanksWordsAreKept(t *testing.T) {
	said := map[string]message.Message{}
	closed, otherAmount := pix(4), boleto(5)
	closed.Payment.Payee.Account = rig.Closed
	otherAmount.Payment.AmountCents++
	for _, switches := range []starkdouble.Switches{{}, {OutOfHours: true}, {DropReply: 1}} {
		rail := newAccount(t, switches).newRail()
		for _, request := range []settlement.Request{*pix(1), *qr(2), *boleto(3), *closed, *otherAmount} {
			for range 2 {
				response := rail.Settle(t.Context(), &request)
				said[response.Reason], said[response.CallError] = response.ReasonMessage(), response.CallErrorMessage()
				request.MayHaveBeenSent, request.RailID = true, response.RailID
			}
		}
	}
	for _, p := range []splitter.Payment{
		{Method: splitter.TED}, {Method: splitter.TED, Payee: splitter.Payee{TaxID: rig.CPF(1)}},
		{Method: splitter.TaxSlip, Tax: &splitter.Tax{Kind: "gps"}}, {Method: splitter.TaxSlip, Tax: &splitter.Tax{Kind: "darf"}},
	} {
		refusal := Screen(&splitter.Details{Payment: p})
		said[refusal.Reason] = refusal.Message()
	}
	rig.Equal(t, "there are many reasons", len(said) > 7, true)
	for reason, why := range said {
		usersTexts := []string{"gps"}
		if _, banksWords, ok := strings.Cut(reason, "Stark Bank: "); ok {
			usersTexts = append(usersTexts, banksWords)
		}
		translated.RequireMessage(t, why, usersTexts...)
	}
}
