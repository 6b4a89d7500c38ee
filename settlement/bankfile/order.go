// Package bankfile turns payments, and the account that pays them, into what package cnab writes as a remessa.
package bankfile

import (
	"cmp"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Account returns the part of an account that goes in a remessa. [cnab.Account.Validate] says whether it fits.
func Account(a *account.BankAccount) cnab.Account {
	return cnab.Account{
		Payer:     cnab.Payer{TaxID: a.Payer, Name: a.PayerName, Bank: a.Bank, Branch: a.Branch, Account: a.Account},
		Agreement: a.Agreement, PayrollAgreement: a.PayrollAgreement,
	}
}

// Order returns the order that pays an item from an account. An error says why the account's bank cannot carry it.
func Order(from *cnab.Account, item *splitter.Item) (*cnab.Order, error) {
	o, err := convert(from, item)
	if err != nil {
		return nil, err
	}
	if _, err := from.Place(o); err != nil {
		return nil, err
	}
	return o, nil
}

// convert is [Order] without the bank's own rules, which placing or writing the order applies.
func convert(from *cnab.Account, item *splitter.Item) (*cnab.Order, error) {
	switch {
	case item.Refusal != nil:
		return nil, &cnab.Refusal{Why: item.Refusal.Message()}
	case item.Instruction != nil:
		return nil, message.Errorf("an instruction about an earlier payment cannot be written: give it at the bank")
	case item.Blocked:
		return nil, message.Errorf("a blocked payment cannot be written, since the bank would pay it without a release")
	case item.Payer.TaxID != from.TaxID:
		return nil, message.Errorf("its payer is %s, and the account is %s's", item.Payer.TaxID, from.TaxID)
	}
	p, payee := &item.Payment, &item.Payment.Payee
	o := &cnab.Order{
		Sequence: item.Sequence, Line: item.Line, Action: cnab.Include, Payroll: item.Payroll,
		Method: cnab.Method(p.Method), AmountCents: p.AmountCents, Date: cnab.Date(p.Date), DueDate: cnab.Date(p.DueDate),
		Reference: p.Reference, Barcode: p.Barcode, QRCode: p.QRCode, TxID: p.TxID, Purpose: p.Purpose, Tax: taxOf(p.Tax),
		Payee: cnab.Payee{
			Name: payee.Name, TaxID: payee.TaxID, PixKey: payee.PixKey,
			Bank: payee.Bank, ISPB: payee.ISPB, Branch: payee.Branch, Account: payee.Account,
			AccountType: cnab.AccountType(payee.AccountType),
		},
	}
	// A transfer that names no bank is within the bank that its batch names. The same branch
	// and account at another bank are a stranger's.
	if p.Method == splitter.Transfer && payee.ISPB == "" {
		o.Payee.Bank = cmp.Or(payee.Bank, item.Payer.Bank, from.Bank)
	}
	// A remessa has room for a BR Code's key or URL and its txid, and not for the code itself.
	if code := cmp.Or(p.QRCode, payee.PixKey); brcode.Is(code) {
		if err := brcode.Verify(code); err != nil {
			return nil, err
		}
		o.QRCode, o.TxID, o.Payee.PixKey = brcode.Target(code), cmp.Or(p.TxID, brcode.TxID(code)), ""
	}
	return o, nil
}

func taxOf(t *splitter.Tax) *cnab.Tax {
	if t == nil {
		return nil
	}
	return &cnab.Tax{
		Kind: cnab.TaxKind(t.Kind), RevenueCode: t.RevenueCode, TaxpayerID: t.TaxpayerID,
		Period: t.Period, ReferenceNumber: t.ReferenceNumber,
		PrincipalCents: t.PrincipalCents, FineCents: t.FineCents, InterestCents: t.InterestCents,
		OtherEntitiesCents: t.OtherEntitiesCents, MonetaryUpdateCents: t.MonetaryUpdateCents,
		GrossRevenueCents: t.GrossRevenueCents, PercentageHundredths: t.PercentageHundredths,
		StateRegistration: t.StateRegistration, DebtNumber: t.DebtNumber, Instalment: t.Instalment,
		Renavam: t.Renavam, Plate: t.Plate, State: t.State, Municipality: t.Municipality,
		PaymentOption: t.PaymentOption,
	}
}
