package starkbank

import (
	"strconv"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/splitter"
)

// Screen says, with no call, why Stark Bank cannot make a payment, if it cannot.
func Screen(details *splitter.Details) *splitter.Refusal {
	p, payee := &details.Payment, &details.Payment.Payee
	refuse := func(code splitter.Code, reason string) *splitter.Refusal {
		return &splitter.Refusal{Code: code, Reason: reason}
	}
	res := resourcesFor(p)[0]
	switch {
	case res == darfPayments && p.Tax.Kind != "darf":
		return refuse("AD", "Stark Bank cannot pay a "+string(p.Tax.Kind)+" without a barcode: send the slip's barcode as a bill")
	case res == darfPayments && p.DueDate == "":
		return refuse("AP", "Stark Bank needs a DARF's due date")
	case res == darfPayments && (len(p.Tax.RevenueCode) != 4 || p.Tax.OtherEntitiesCents+p.Tax.MonetaryUpdateCents != 0):
		return refuse("CF", "Stark Bank needs a DARF with a 4-digit revenue code, made up of principal, fine and interest")
	case res == utilityPayments:
		// Only barcodes of kinds 6 and 8 carry reais.
		amount, _ := strconv.ParseInt(p.Barcode[4:15], 10, 64)
		if kind := p.Barcode[2]; (kind == '6' || kind == '8') && amount != p.AmountCents {
			return refuse("CD", "Stark Bank pays a bill only for its barcode's amount, "+money.Reais(amount))
		}
	case res == brcodePayments && !brcode.Is(p.QRCode) && !brcode.IsDynamic(p.QRCode) && len(p.TxID) > brcode.MaxStaticTxID:
		return refuse("PK", "Stark Bank needs a BR Code, and a static one has room for a txid of only 25 characters")
	case res != transfers || payee.PixKey != "":
	case payee.TaxID == "":
		return refuse("AT", "Stark Bank needs the payee's CPF or CNPJ")
	case payee.Name == "":
		return refuse("AO", "Stark Bank needs the payee's name")
	case payee.Bank == "" && p.Method != splitter.Pix:
		return refuse("AL", "Stark Bank needs the 3-digit code of the payee's bank")
	}
	return nil
}
