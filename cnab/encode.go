package cnab

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

var movementCodes = map[Action]string{
	Include: "000", IncludeBlocked: "009", Cancel: "999",
	ChangeAmount: "517", ChangeDate: "519", Block: "510", Release: "511",
}

// encoder turns an order into the records of a remessa.
type encoder struct {
	*dialect
	order *Order
	payer *Payer
}

func (e encoder) encode() (forma string, drafts []draft, err error) {
	o := e.order
	if e.movement() == "" {
		return "", nil, fmt.Errorf("cnab: cannot write the action %q", o.Action)
	}
	switch {
	case o.Method == MethodPix && o.QRCode != "":
		return "47", e.encodeJ(), nil
	case o.Method == MethodPix:
		return "45", e.encodePix(), nil
	case o.Method == MethodTED:
		return e.tedForma, e.encodeTransfer("018"), nil
	case o.Method == MethodTransfer && o.Payee.AccountType == Savings:
		return "05", e.encodeTransfer("000"), nil
	case o.Method == MethodTransfer:
		return "01", e.encodeTransfer("000"), nil
	case o.Method == MethodBoleto && strings.HasPrefix(o.Barcode, e.payer.Bank):
		return "30", e.encodeJ(), nil
	case o.Method == MethodBoleto:
		return "31", e.encodeJ(), nil
	case o.Method == MethodBill:
		return e.billForma, e.encodeBill(), nil
	case o.Method == MethodTax && o.Tax != nil:
		return e.encodeTax()
	}
	return "", nil, fmt.Errorf("cnab: cannot write the method %q", o.Method)
}

func (e encoder) movement() string { return movementCodes[cmp.Or(e.order.Action, Include)] }

func (e encoder) head(segment byte, l *headLayout) draft {
	o := e.order
	d := newDetail(segment)
	d.set(movement, e.movement())
	d.setCut(l.name, o.Payee.Name)
	d.set(l.reference, o.Reference)
	d.set(l.bankReference, o.BankReference)
	d.set(l.date, o.Date.columns())
	d.setNumber(l.amount, o.AmountCents)
	d.zero(l.actualDate, l.actualAmount)
	return d
}

func (e encoder) segmentA(clearing string) draft {
	l, payee := &e.a, &e.order.Payee
	d := e.head('A', &l.headLayout)
	d.set(l.clearing, clearing)
	d.set(l.bank, payee.Bank)
	d.setWithDigit(l.branch, l.branchDigit, payee.Branch)
	d.setWithDigit(l.account, l.accountDigit, payee.Account)
	d.set(l.currency, e.currency)
	d.zero(l.quantity)
	d.set(l.purpose, e.order.Purpose)
	if e.payeeInA {
		d.setPadded(l.taxID, payee.TaxID)
		d.setPadded(l.ispb, payee.ISPB)
	}
	if e.payeeInA || e.accountTypeInA {
		d.set(l.accountType, e.accountTypeCode())
	}
	return d
}

func (e encoder) accountTypeCode() string {
	for code, accountType := range e.accountTypes {
		if accountType == e.order.Payee.AccountType {
			return code
		}
	}
	return ""
}

// setBlock writes the block whole, or not at all.
func (e encoder) setBlock(d *draft, block *payeeBlock) {
	if payee, code := &e.order.Payee, e.accountTypeCode(); code != "" {
		d.setPadded(block.taxID, payee.TaxID)
		d.setPadded(block.ispb, payee.ISPB)
		d.set(block.accountType, code)
	}
}

func (e encoder) encodeTransfer(clearing string) []draft {
	payee := &e.order.Payee
	a, b := e.segmentA(clearing), newDetail('B')
	if payee.AccountType == Savings {
		a.set(e.a.savings, e.savingsMark)
		a.set(e.overlays.savings, e.overlays.savingsMark)
	}
	b.setDocument(e.b.taxIDType, e.b.taxID, payee.TaxID)
	b.zero(e.b.address.number, e.b.address.postcode, e.b.dueDate)
	b.set(e.b.ispb, payee.ISPB)
	return []draft{a, b}
}

func (e encoder) encodePix() []draft {
	l, payee := &e.bPix, &e.order.Payee
	a, b := e.segmentA("009"), newDetail('B')
	b.setDocument(l.taxIDType, l.taxID, payee.TaxID)
	b.set(l.txid, e.order.TxID)
	b.set(l.ispb, payee.ISPB)
	switch {
	case payee.PixKey != "":
		_, keyType, _ := ParsePixKey(payee.PixKey)
		b.set(l.keyType, string(keyType))
		b.set(l.key, payee.PixKey)
		a.set(e.a.accountType, e.keyTransfer)
	case e.keyTransfer == "":
		b.set(l.keyType, string(byBankDetails))
		b.set(l.key, e.accountTypeCode())
		a.set(e.overlays.pixTypeInA, e.accountTypeCode())
		e.setBlock(&a, &e.overlays.blockInA)
		e.setBlock(&b, &e.overlays.blockInB)
	}
	return []draft{a, b}
}

func (e encoder) encodeJ() []draft {
	o, l := e.order, &e.j52
	j := e.head('J', &e.j.headLayout)
	j.set(e.j.barcode, o.Barcode)
	j.set(e.j.dueDate, o.DueDate.columns())
	j.setNumber(e.j.faceValue, o.AmountCents)
	j.zero(e.j.discount, e.j.interest, e.j.quantity)

	j52 := newDetail('J')
	j52.set(l.movement, e.movement()[movement.width()-l.movement.width():])
	j52.set(l.marker, "52")
	j52.setDocument(l.payerTaxIDType, l.payerTaxID, e.payer.TaxID)
	j52.setCut(l.payerName, e.payer.Name)
	j52.setDocument(l.taxIDType, l.taxID, o.Payee.TaxID)
	j52.setCut(l.name, o.Payee.Name)
	if o.QRCode == "" {
		j52.zero(l.drawerTaxID)
	} else {
		j52.set(e.qrCode, o.QRCode)
		j52.set(e.qrTxID, o.TxID)
	}
	return []draft{j, j52}
}

func (e encoder) encodeBill() []draft {
	d := e.head('O', &e.o.headLayout)
	d.set(e.o.barcode, e.order.Barcode)
	d.set(e.o.dueDate, e.order.DueDate.columns())
	d.set(e.o.currency, e.currency)
	d.zero(e.o.quantity)
	return []draft{d}
}

func (e encoder) encodeTax() (string, []draft, error) {
	o, tax := e.order, e.order.Tax
	l := layoutOfKind(e.taxes, tax.Kind)
	if l == nil {
		return "", nil, errors.New("cnab: " + e.name + "'s layout has no tax " + string(tax.Kind))
	}
	d := e.head('N', &l.headLayout)
	d.set(l.codeField, l.code)
	d.setPadded(l.revenueCode, tax.RevenueCode)
	d.set(l.taxpayerType, e.taxpayerType(tax.TaxpayerID))
	d.setPadded(l.taxpayer, tax.TaxpayerID)
	d.set(l.dueDate, o.DueDate.columns())
	d.set(l.barcode, o.Barcode)
	d.set(l.longRenavam, tax.Renavam)
	d.zero(l.renavam)
	for _, t := range l.texts(tax) {
		d.set(t.field, *t.value)
	}
	for _, a := range l.amounts(tax) {
		d.setNumber(a.field, *a.value)
	}
	year, month, _ := strings.Cut(tax.Period, "-")
	d.set(l.period, Date(tax.Period).columns())
	d.set(l.month, month+year)
	d.set(l.year, year)

	forma := "35" // FGTS, which FEBRABAN pays by barcode
	if standard := layoutOfKind(febrabanTaxes, tax.Kind); standard != nil {
		forma = standard.code
	}
	return forma, []draft{d}, nil
}

// taxpayerType is FEBRABAN's usual code reversed, as segment N has it.
func (e encoder) taxpayerType(id string) string {
	const nit = "3"
	switch {
	case !isCPF(id) && !isCNPJ(id):
		return nit
	case e.taxCodeInRecord:
		return documentTypeOf(id)
	case isCPF(id):
		return documentCNPJ
	}
	return documentCPF
}

func layoutOfKind(taxes map[string]*taxLayout, kind TaxKind) *taxLayout {
	for _, l := range taxes {
		if l.kind == kind {
			return l
		}
	}
	return nil
}
