package cnab

import (
	"cmp"
	"strings"

	"github.com/remessa/remessa/bacen"
	"github.com/remessa/remessa/message"
)

var movementCodes = map[Action]string{
	Include: "000", IncludeBlocked: "009", Cancel: "999",
	ChangeAmount: "517", ChangeDate: "519", Block: "510", Release: "511",
}

// encoder turns one order after another into the records of a remessa.
type encoder struct {
	*dialect
	rules       *remessaRules
	account     Account
	proofreader proofreader

	order    Order // a copy, which is changed to suit the bank
	lot      lotKind
	movement string
	drafts   []draft
	room     [2]draft // for drafts, which therefore never move
}

// noRules are those of a file that is written for no [Account].
var noRules = remessaRules{tedClearing: clearingTED}

func (e *encoder) forBank() bool { return e.rules != &noRules }

// check places and encodes an order, or refuses it.
func (e *encoder) check(o *Order) (Placement, error) {
	place, err := e.place(o)
	if err != nil {
		return Placement{}, err
	}
	return place, e.encodeChecked()
}

// place takes an order as the next to be encoded.
func (e *encoder) place(o *Order) (Placement, error) {
	if o == nil {
		return Placement{}, errNoOrder
	}
	e.order = *o
	o = &e.order
	if e.forBank() && len(o.Problems) > 0 {
		return Placement{}, refusalOf(&o.Problems[0]) // The reader has left out what was wrong.
	}
	err := e.tidy(o)
	if err == nil && e.forBank() {
		err = e.adapt(o, &e.account.Payer)
	}
	if err == nil {
		err = e.chooseForma()
	}
	if err == nil && e.forBank() {
		e.lot, err = e.lotOf(o, &e.account.Payer, e.lot.forma)
	}
	kind := FileKind{Agreement: e.account.Agreement, Pix: e.rules.pixApart && o.Method == MethodPix}
	if o.Payroll {
		kind.Agreement = cmp.Or(e.account.PayrollAgreement, kind.Agreement)
	}
	return Placement{kind, e.lot.service, e.lot.forma}, err
}

func (e *encoder) chooseForma() error {
	o, lot := &e.order, &e.lot
	e.movement = movementCodes[cmp.Or(o.Action, Include)]
	if e.movement == "" {
		return refusal(message.New("the instruction %q is not written for %s, only new payments", string(o.Action), e.name))
	}
	lot.service = serviceSuppliers
	if o.Payroll {
		lot.service = servicePayroll
	}
	switch {
	case o.Method == MethodPix && o.QRCode != "":
		lot.forma = "47"
	case o.Method == MethodPix:
		lot.forma = "45"
	case o.Method == MethodTED:
		lot.forma = e.tedForma
	case o.Method == MethodTransfer && o.Payee.AccountType == Savings:
		lot.forma = "05"
	case o.Method == MethodTransfer:
		lot.forma = "01"
	case o.Method == MethodBoleto && strings.HasPrefix(o.Barcode, e.account.Bank):
		lot.forma = "30"
	case o.Method == MethodBoleto:
		lot.forma = "31"
	case o.Method == MethodBill:
		lot.forma = e.billForma
	case o.Method == MethodTax && o.Tax != nil:
		lot.forma = "35" // FGTS, which FEBRABAN pays by barcode
		if standard := layoutOfKind(febrabanTaxes, o.Tax.Kind); standard != nil {
			lot.forma = standard.code
		}
		if layoutOfKind(e.taxes, o.Tax.Kind) == nil || e.formas[lot.forma] == productUnknown {
			return refusal(message.New("no layout is known for the tax %s at %s", string(o.Tax.Kind), e.name))
		}
	default:
		return refusal(message.New("the method %q is not known, or lacks its details", string(o.Method)))
	}
	return nil
}

func (e *encoder) encodeChecked() error {
	if err := e.encode(); err != nil {
		return err
	}
	return e.proofreader.check(e.dialect, &e.account.Payer, e.lot.forma, &e.order, e.drafts)
}

func (e *encoder) encode() error {
	e.drafts = e.room[:0]
	switch e.formas[e.lot.forma] {
	case productPix:
		e.encodePix()
	case productPixQR, productBoleto:
		e.encodeJ()
	case productBill:
		e.encodeBill()
	case productTax:
		e.encodeTax()
	default:
		e.encodeTransfer()
	}
	for i := range e.drafts {
		if err := e.drafts[i].err; err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) newDetail(segment byte) *draft {
	e.drafts = e.drafts[:len(e.drafts)+1]
	d := &e.drafts[len(e.drafts)-1]
	d.err, d.accents = nil, false
	copy(d.columns[:], blankRecord)
	d.columns[segmentCode.From-1] = segment
	return d
}

func (e *encoder) head(segment byte, l *headLayout) *draft {
	o := &e.order
	d := e.newDetail(segment)
	d.set(movement, e.movement)
	d.setCut(l.name, o.Payee.Name)
	d.set(l.reference, o.Reference)
	d.set(l.bankReference, o.BankReference)
	d.setDate(l.date, o.Date)
	d.setNumber(l.amount, o.AmountCents)
	d.zero(l.actualDate, l.actualAmount)
	return d
}

func (e *encoder) segmentA(clearing string) *draft {
	l, payee := &e.a, &e.order.Payee
	d := e.head('A', &l.headLayout)
	d.set(l.clearing, clearing)
	d.set(l.bank, payee.Bank)
	if e.forBank() && e.hasWholeAccount(payee) {
		d.set(itauPaymentAccount, payee.Account)
		d.set(itauPaymentBranch, payee.Branch)
	} else {
		d.setWithDigit(l.branch, l.branchDigit, payee.Branch)
		e.setAccount(d, payee.Account)
	}
	d.preset(e.rules.a)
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

func (e *encoder) setAccount(d *draft, account string) {
	if _, digit, _ := strings.Cut(account, "-"); e.twoAccountDigits && len(digit) == 2 {
		d.set(e.a.secondDigit, digit[1:])
		account = account[:len(account)-1]
	}
	d.setWithDigit(e.a.account, e.a.accountDigit, account)
}

// dropSpareB leaves out a B that the bank does not want, as long as A's document,
// which has no type, cannot be taken for another.
func (e *encoder) dropSpareB() {
	payee := &e.order.Payee
	if !e.rules.omitsSpareB || payee.PixKey != "" || e.drafts[1].err != nil {
		return
	}
	id, _ := payeeIDIn(zeroPadded(payee.TaxID, cnpjLength), "")
	if payee.TaxID == "" || id == payee.TaxID && (len(id) == cpfLength || !strings.HasPrefix(id, "00000")) {
		e.drafts = e.drafts[:1]
	}
}

func (e *encoder) accountTypeCode() string {
	if e.order.Payee.AccountType == "" {
		return ""
	}
	for code, accountType := range e.accountTypes {
		if accountType == e.order.Payee.AccountType {
			return code
		}
	}
	return ""
}

// setBlock writes the block whole, or not at all.
func (e *encoder) setBlock(d *draft, block *payeeBlock) {
	if payee, code := &e.order.Payee, e.accountTypeCode(); code != "" {
		d.setPadded(block.taxID, payee.TaxID)
		d.setPadded(block.ispb, payee.ISPB)
		d.set(block.accountType, code)
	}
}

func (e *encoder) encodeTransfer() {
	o, payee := &e.order, &e.order.Payee
	clearing := clearingNone
	if o.Method == MethodTED {
		clearing = e.rules.tedClearing
		if payee.ISPB != "" && bacen.ISPB(payee.Bank) == "" {
			clearing = cmp.Or(e.rules.ispbClearing, clearing)
		}
	}
	a, b := e.segmentA(clearing), e.newDetail('B')
	if o.Method == MethodTED {
		a.set(e.a.savings, e.rules.checkingMark)
	}
	if payee.AccountType == Savings {
		// A credit's forma says it already, and Bradesco refuses the mark there.
		if o.Method == MethodTED || !e.forBank() {
			a.set(e.a.savings, e.savingsMark)
		}
		a.set(e.overlays.savings, e.overlays.savingsMark)
	}
	b.setDocument(e.b.taxIDType, e.b.taxID, payee.TaxID)
	b.zero(e.b.address.number, e.b.address.postcode, e.b.dueDate)
	b.set(e.b.ispb, payee.ISPB)
	b.preset(e.rules.b)
	if e.rules.repeatsPaymentInB {
		b.setDate(e.b.dueDate, o.Date)
		b.setNumber(faceValueInB, o.AmountCents)
	}
	e.dropSpareB()
}

func (e *encoder) encodePix() {
	l, payee := &e.bPix, &e.order.Payee
	a, b := e.segmentA(clearingPix), e.newDetail('B')
	b.setDocument(l.taxIDType, l.taxID, payee.TaxID)
	b.set(l.txid, e.order.TxID)
	b.set(l.ispb, payee.ISPB)
	switch {
	case payee.PixKey != "":
		_, keyType, _ := ParsePixKey(payee.PixKey)
		b.set(l.keyType, string(keyType))
		b.set(l.key, payee.PixKey)
		a.set(e.a.accountType, e.keyTransfer)
		a.preset(e.rules.aByKey)
	case e.keyTransfer == "":
		b.set(l.keyType, string(byBankDetails))
		b.set(l.key, e.accountTypeCode())
		a.set(e.overlays.pixTypeInA, e.accountTypeCode())
		e.setBlock(a, &e.overlays.blockInA)
		e.setBlock(b, &e.overlays.blockInB)
	}
	e.dropSpareB()
}

func (e *encoder) encodeJ() {
	o, l := &e.order, &e.j52
	j := e.head('J', &e.j.headLayout)
	j.set(e.j.barcode, o.Barcode)
	j.setDate(e.j.dueDate, o.DueDate)
	faceValue := o.AmountCents
	if e.forBank() && o.Method == MethodBoleto {
		faceValue = cmp.Or(Barcode(o.Barcode).AmountCents(), faceValue)
	}
	j.setNumber(e.j.faceValue, faceValue)
	j.setNumber(e.j.discount, max(0, faceValue-o.AmountCents))
	j.setNumber(e.j.interest, max(0, o.AmountCents-faceValue))
	j.zero(e.j.quantity)
	j.preset(e.rules.j)

	j52 := e.newDetail('J')
	j52.set(l.movement, e.movement[movement.width()-l.movement.width():])
	j52.set(l.marker, "52")
	j52.setDocument(l.payerTaxIDType, l.payerTaxID, e.account.TaxID)
	j52.setCut(l.payerName, e.account.Name)
	j52.setDocument(l.taxIDType, l.taxID, o.Payee.TaxID)
	j52.setCut(l.name, o.Payee.Name)
	if o.QRCode == "" {
		j52.zero(l.drawerTaxID)
	} else {
		j52.set(e.qrCode, o.QRCode)
		j52.set(e.qrTxID, o.TxID)
	}
}

func (e *encoder) encodeBill() {
	d := e.head('O', &e.o.headLayout)
	barcode := e.order.Barcode
	if e.rules.typedBills {
		barcode = Barcode(barcode).TypedLine()
	}
	d.set(e.o.barcode, barcode)
	d.setDate(e.o.dueDate, e.order.DueDate)
	d.set(e.o.currency, e.currency)
	d.zero(e.o.quantity)
}

func (e *encoder) encodeTax() {
	o, tax := &e.order, e.order.Tax
	l := layoutOfKind(e.taxes, tax.Kind)
	d := e.head('N', &l.headLayout)
	d.set(l.codeField, l.code)
	if e.rules.revenueCodeIsText {
		d.set(l.revenueCode, tax.RevenueCode)
	} else {
		d.setPadded(l.revenueCode, tax.RevenueCode)
	}
	d.set(l.taxpayerType, e.taxpayerType(tax.TaxpayerID))
	d.setPadded(l.taxpayer, tax.TaxpayerID)
	d.setDate(l.dueDate, o.DueDate)
	d.set(l.barcode, o.Barcode)
	d.set(l.longRenavam, tax.Renavam)
	d.zero(l.renavam)
	for _, t := range l.texts(tax) {
		d.set(t.field, *t.value)
	}
	if e.forBank() {
		// These are numbers to a bank, though a reader takes them as text.
		d.setPadded(l.taxNumber, tax.ReferenceNumber)
		d.setPadded(l.stateRegistration, tax.StateRegistration)
		d.setPadded(l.debt, tax.DebtNumber)
		d.setPadded(l.instalment, tax.Instalment)
		d.setPadded(l.municipality, tax.Municipality)
	}
	for _, a := range l.amounts(tax) {
		d.setNumber(a.field, *a.value)
	}
	year, month, _ := strings.Cut(tax.Period, "-")
	d.setDate(l.period, Date(tax.Period))
	d.set(l.month, month+year)
	d.set(l.year, year)
}

// taxpayerType is FEBRABAN's usual code reversed, as segment N has it.
func (e *encoder) taxpayerType(id string) string {
	const nit = "3"
	switch {
	case !isCPF(id) && !isCNPJ(id):
		return nit
	case e.taxCodeInRecord, e.rules.usualTaxpayerTypes:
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
