package starkbank

import (
	"cmp"
	"context"
	"net/url"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// prepare makes the look-ups that a request needs, none of which moves money.
// It returns the body to post, or the response that stops the payment.
func (r *Rail) prepare(ctx context.Context, request *settlement.Request) (createBody, *settlement.Response) {
	p := &request.Payment
	res := resourcesFor(p)[0]
	switch {
	case res == darfPayments:
		tax := p.Tax
		return createBody{
			resource: res, TaxID: tax.TaxpayerID, RevenueCode: tax.RevenueCode, ReferenceNumber: tax.ReferenceNumber,
			Competence: tax.Period, Due: string(p.DueDate),
			NominalAmount: &tax.PrincipalCents, FineAmount: &tax.FineCents, InterestAmount: &tax.InterestCents,
		}, nil
	case res != transfers:
		return r.prepareCode(ctx, request, res)
	case p.Payee.PixKey != "":
		return r.prepareKey(ctx, request)
	}
	return r.prepareAccount(ctx, request)
}

// prepareAccount picks PIX or TED by the bank's code: eight digits make it a PIX.
func (r *Rail) prepareAccount(ctx context.Context, request *settlement.Request) (createBody, *settlement.Response) {
	p, payee := &request.Payment, &request.Payment.Payee
	body := createBody{
		resource: transfers, Amount: p.AmountCents, Name: payee.Name, TaxID: payee.TaxID,
		BankCode: payee.Bank, BranchCode: payee.Branch, AccountNumber: payee.Account, AccountType: string(payee.AccountType),
	}
	if p.Method != splitter.Pix {
		return body, nil
	}
	body.BankCode = payee.ISPB
	if body.BankCode != "" {
		return body, nil
	}
	if known, ok := r.ispbs.Load(payee.Bank); ok {
		body.BankCode, _ = known.(string)
		return body, nil
	}
	decoded, err := get[struct {
		Institutions []struct {
			SPICode string `json:"spiCode"`
			STRCode string `json:"strCode"`
		} `json:"institutions"`
	}](ctx, r, "/institution?strCodes="+url.QueryEscape(payee.Bank))
	if err != nil {
		return body, err.response()
	}
	for _, institution := range decoded.Institutions {
		if institution.STRCode == payee.Bank && institution.SPICode != "" {
			body.BankCode = institution.SPICode
			r.ispbs.Store(payee.Bank, body.BankCode)
			return body, nil
		}
	}
	return body, new(refused("AL", message.New("Stark Bank knows no PIX participant with the bank code %s", payee.Bank)))
}

func (r *Rail) prepareKey(ctx context.Context, request *settlement.Request) (createBody, *settlement.Response) {
	decoded, err := get[struct {
		Key struct {
			owner
			ISPB          string `json:"ispb"`
			BranchCode    string `json:"branchCode"`
			AccountNumber string `json:"accountNumber"`
			AccountType   string `json:"accountType"`
		} `json:"key"`
	}](ctx, r, "/dict-key/"+url.QueryEscape(request.Payment.Payee.PixKey)) // PathEscape would leave a phone's "+".
	if err != nil {
		return createBody{}, err.response()
	}
	// Branch and account come encrypted, and a CPF masked. They go back as they came.
	key := &decoded.Key
	return createBody{
		resource: transfers, Amount: request.Payment.AmountCents, Name: key.Name, TaxID: key.TaxID,
		BankCode: key.ISPB, BranchCode: key.BranchCode, AccountNumber: key.AccountNumber, AccountType: key.AccountType,
	}, key.check(request)
}

// prepareCode previews a barcode or a BR Code, to tell a utility from a tax,
// supply a missing beneficiary, and see that the amount is ours.
func (r *Rail) prepareCode(ctx context.Context, request *settlement.Request, res resource) (createBody, *settlement.Response) {
	p := &request.Payment
	// A boleto sent with no amount would be paid at today's value, with interest.
	body := createBody{resource: res, BarCode: p.Barcode, BRCode: p.QRCode, Amount: p.AmountCents, TaxID: p.Payee.TaxID}
	if res == boletoPayments && body.TaxID != "" {
		return body, nil
	}
	if res == brcodePayments && !brcode.Is(p.QRCode) {
		body.BRCode = brcode.Build(p.QRCode, p.TxID, p.Payee.Name, p.AmountCents)
	}
	decoded, err := post[struct {
		Previews []struct {
			Type    resource `json:"type"`
			Payment struct {
				owner
				Amount      int64 `json:"amount"`
				AllowChange bool  `json:"allowChange"`
			} `json:"payment"`
		} `json:"previews"`
	}](ctx, r, "/payment-preview", "previews", map[string]string{"id": cmp.Or(body.BRCode, body.BarCode)})
	if err != nil {
		return body, err.response()
	}
	if len(decoded.Previews) != 1 {
		return body, held(settlement.HoldUnclear, message.New("Stark Bank gave no preview of the code"))
	}

	preview := &decoded.Previews[0]
	isBill := res == utilityPayments
	amount := preview.Payment.Amount
	switch {
	case preview.Type != res && (!isBill || preview.Type != taxPayments):
		return body, held(settlement.HoldUnclear, message.New("Stark Bank takes the code for a %q", preview.Type))
	case amount != p.AmountCents && (isBill || res == brcodePayments && amount != 0 && !preview.Payment.AllowChange):
		return body, new(refused("CD", message.New("the code is for %s, and Stark Bank pays no other amount", money.Reais(amount))))
	case isBill:
		return createBody{resource: preview.Type, BarCode: p.Barcode}, nil
	}
	body.TaxID = cmp.Or(body.TaxID, preview.Payment.TaxID)
	if res == boletoPayments {
		return body, nil
	}
	if request.AnyOwner {
		body.TaxID = preview.Payment.TaxID
	}
	return body, preview.Payment.check(request)
}
