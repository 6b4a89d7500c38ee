package starkbank

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// prepare makes the look-ups that an order needs, none of which moves money.
// It returns the request, or the outcome that stops it.
func (r *Rail) prepare(ctx context.Context, order *settlement.Request) (request, *settlement.Response) {
	p := &order.Payment
	switch res := resourcesFor(p)[0]; {
	case res == darfPayments:
		tax := p.Tax
		return request{
			resource: res, TaxID: tax.TaxpayerID, RevenueCode: tax.RevenueCode, ReferenceNumber: tax.ReferenceNumber,
			Competence: tax.Period, Due: string(p.DueDate),
			NominalAmount: &tax.PrincipalCents, FineAmount: &tax.FineCents, InterestAmount: &tax.InterestCents,
		}, nil
	case res != transfers:
		return r.prepareCode(ctx, order, res)
	case p.Payee.PixKey != "":
		return r.prepareKey(ctx, order)
	}
	return r.prepareAccount(ctx, order)
}

// prepareAccount picks the rail by the bank's code: eight digits make it a PIX.
func (r *Rail) prepareAccount(ctx context.Context, order *settlement.Request) (request, *settlement.Response) {
	p, payee := &order.Payment, &order.Payment.Payee
	req := request{
		resource: transfers, Amount: p.AmountCents, Name: payee.Name, TaxID: payee.TaxID,
		BankCode: payee.Bank, BranchCode: payee.Branch, AccountNumber: payee.Account, AccountType: string(payee.AccountType),
	}
	if p.Method != splitter.Pix {
		return req, nil
	}
	if req.BankCode = payee.ISPB; req.BankCode != "" {
		return req, nil
	}
	if known, ok := r.ispbs.Load(payee.Bank); ok {
		req.BankCode, _ = known.(string)
		return req, nil
	}
	reply, err := get[struct {
		Institutions []struct {
			SPICode string `json:"spiCode"`
			STRCode string `json:"strCode"`
		} `json:"institutions"`
	}](ctx, r, "/institution?strCodes="+url.QueryEscape(payee.Bank))
	if err != nil {
		return req, err.outcome()
	}
	for _, institution := range reply.Institutions {
		if institution.STRCode == payee.Bank && institution.SPICode != "" {
			req.BankCode = institution.SPICode
			r.ispbs.Store(payee.Bank, req.BankCode)
			return req, nil
		}
	}
	return req, new(refused("AL", "Stark Bank knows no PIX participant with the bank code "+payee.Bank))
}

func (r *Rail) prepareKey(ctx context.Context, order *settlement.Request) (request, *settlement.Response) {
	reply, err := get[struct {
		Key struct {
			owner
			ISPB          string `json:"ispb"`
			BranchCode    string `json:"branchCode"`
			AccountNumber string `json:"accountNumber"`
			AccountType   string `json:"accountType"`
		} `json:"key"`
	}](ctx, r, "/dict-key/"+url.QueryEscape(order.Payment.Payee.PixKey)) // PathEscape would leave a phone's "+".
	if err != nil {
		return request{}, err.outcome()
	}
	// Branch and account come encrypted, and a CPF masked. They go back as they came.
	key := &reply.Key
	return request{
		resource: transfers, Amount: order.Payment.AmountCents, Name: key.Name, TaxID: key.TaxID,
		BankCode: key.ISPB, BranchCode: key.BranchCode, AccountNumber: key.AccountNumber, AccountType: key.AccountType,
	}, key.check(order)
}

// prepareCode previews a barcode or a BR Code, to tell a utility from a tax,
// supply a missing beneficiary, and see that the amount is ours.
func (r *Rail) prepareCode(ctx context.Context, order *settlement.Request, res resource) (request, *settlement.Response) {
	p := &order.Payment
	// A boleto sent with no amount would be paid at today's value, with interest.
	req := request{resource: res, BarCode: p.Barcode, BRCode: p.QRCode, Amount: p.AmountCents, TaxID: p.Payee.TaxID}
	if res == boletoPayments && req.TaxID != "" {
		return req, nil
	}
	if res == brcodePayments && !brcode.Is(p.QRCode) {
		req.BRCode = brcode.Build(p.QRCode, p.TxID, p.Payee.Name, p.AmountCents)
	}
	reply, err := post[struct {
		Previews []struct {
			Type    resource `json:"type"`
			Payment struct {
				owner
				Amount      int64 `json:"amount"`
				AllowChange bool  `json:"allowChange"`
			} `json:"payment"`
		} `json:"previews"`
	}](ctx, r, "/payment-preview", "previews", map[string]string{"id": cmp.Or(req.BRCode, req.BarCode)})
	if err != nil {
		return req, err.outcome()
	}
	if len(reply.Previews) != 1 {
		return req, held(settlement.HoldUnclear, "Stark Bank gave no preview of the code")
	}

	preview := &reply.Previews[0]
	isBill := res == utilityPayments
	switch amount := preview.Payment.Amount; {
	case preview.Type != res && (!isBill || preview.Type != taxPayments):
		return req, held(settlement.HoldUnclear, fmt.Sprintf("Stark Bank takes the code for a %q", preview.Type))
	case amount != p.AmountCents && (isBill || res == brcodePayments && amount != 0 && !preview.Payment.AllowChange):
		return req, new(refused("CD", "the code is for "+money.Reais(amount)+", and Stark Bank pays no other amount"))
	case isBill:
		return request{resource: preview.Type, BarCode: p.Barcode}, nil
	}
	req.TaxID = cmp.Or(req.TaxID, preview.Payment.TaxID)
	if res == boletoPayments {
		return req, nil
	}
	if order.AnyOwner {
		req.TaxID = preview.Payment.TaxID
	}
	return req, preview.Payment.check(order)
}
