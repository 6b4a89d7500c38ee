package starkbank

import (
	"strconv"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Screen says, with no call, why Stark Bank cannot make a payment, if it cannot.
func Screen(details *splitter.Details) *splitter.Refusal {
	p, payee := &details.Payment, &details.Payment.Payee
	res := resourcesFor(p)[0]
	switch {
	case res == darfPayments && p.Tax.Kind != "darf":
		return splitter.Refuse("AD", message.New("Stark Bank cannot pay a %s without a barcode: send the slip's barcode as a bill", string(p.Tax.Kind)))
	case res == darfPayments && p.DueDate == "":
		return splitter.Refuse("AP", message.New("Stark Bank needs a DARF's due date"))
	case res == darfPayments && (len(p.Tax.RevenueCode) != 4 || p.Tax.OtherEntitiesCents+p.Tax.MonetaryUpdateCents != 0):
		return splitter.Refuse("CF", message.New("Stark Bank needs a DARF with a 4-digit revenue code, made up of principal, fine and interest"))
	case res == utilityPayments:
		// Only barcodes of kinds 6 and 8 carry reais.
		amount, _ := strconv.ParseInt(p.Barcode[4:15], 10, 64)
		if kind := p.Barcode[2]; (kind == '6' || kind == '8') && amount != p.AmountCents {
			return splitter.Refuse("CD", message.New("Stark Bank pays a bill only for its barcode's amount, %s", money.Reais(amount)))
		}
	case res == brcodePayments && !brcode.Is(p.QRCode) && !brcode.IsDynamic(p.QRCode) && len(p.TxID) > brcode.MaxStaticTxID:
		return splitter.Refuse("PK", message.New("Stark Bank needs a BR Code, and a static one has room for a txid of only 25 characters"))
	case res != transfers || payee.PixKey != "":
	case payee.TaxID == "":
		return splitter.Refuse("AT", message.New("Stark Bank needs the payee's CPF or CNPJ"))
	case payee.Name == "":
		return splitter.Refuse("AO", message.New("Stark Bank needs the payee's name"))
	case payee.Bank == "" && p.Method != splitter.Pix:
		return splitter.Refuse("AL", message.New("Stark Bank needs the 3-digit code of the payee's bank"))
	}
	return nil
}
