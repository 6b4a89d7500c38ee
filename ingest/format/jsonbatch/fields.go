package jsonbatch

import "github.com/remessa/remessa/splitter"

// These say where each key of a JSON batch goes, or return nil for an unknown key.

func paymentField(p *splitter.Payment, key string) *string {
	return map[string]*string{
		"method":    (*string)(&p.Method),
		"date":      (*string)(&p.Date),
		"dueDate":   (*string)(&p.DueDate),
		"reference": &p.Reference,
		"barcode":   &p.Barcode,
		"qrCode":    &p.QRCode,
		"txid":      &p.TxID,
		"purpose":   &p.Purpose,
	}[key]
}

func payeeField(p *splitter.Payment, key string) *string {
	payee := &p.Payee
	return map[string]*string{
		"name":        &payee.Name,
		"taxId":       &payee.TaxID,
		"pixKey":      &payee.PixKey,
		"bank":        &payee.Bank,
		"ispb":        &payee.ISPB,
		"branch":      &payee.Branch,
		"account":     &payee.Account,
		"accountType": (*string)(&payee.AccountType),
	}[key]
}

func taxField(t *splitter.Tax, key string) *string {
	return map[string]*string{
		"kind":              (*string)(&t.Kind),
		"revenueCode":       &t.RevenueCode,
		"taxpayerId":        &t.TaxpayerID,
		"period":            &t.Period,
		"referenceNumber":   &t.ReferenceNumber,
		"stateRegistration": &t.StateRegistration,
		"debtNumber":        &t.DebtNumber,
		"instalment":        &t.Instalment,
		"renavam":           &t.Renavam,
		"plate":             &t.Plate,
		"state":             &t.State,
		"municipality":      &t.Municipality,
		"paymentOption":     &t.PaymentOption,
	}[key]
}

func taxAmount(t *splitter.Tax, key string) *int64 {
	return map[string]*int64{
		"principalCents":       &t.PrincipalCents,
		"fineCents":            &t.FineCents,
		"interestCents":        &t.InterestCents,
		"otherEntitiesCents":   &t.OtherEntitiesCents,
		"monetaryUpdateCents":  &t.MonetaryUpdateCents,
		"grossRevenueCents":    &t.GrossRevenueCents,
		"percentageHundredths": &t.PercentageHundredths,
	}[key]
}
