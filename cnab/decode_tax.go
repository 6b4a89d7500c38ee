package cnab

import "github.com/remessa/remessa/message"

type taxAmount struct {
	field Field
	value *int64
}

type taxText struct {
	field Field
	value *string
}

// parts pairs the amounts that make up the total with their columns.
func (l *taxLayout) parts(t *Tax) []taxAmount {
	return []taxAmount{
		{l.principal, &t.PrincipalCents},
		{l.fine, &t.FineCents},
		{l.interest, &t.InterestCents},
		{l.otherEntities, &t.OtherEntitiesCents},
		{l.monetaryUpdate, &t.MonetaryUpdateCents},
	}
}

func (l *taxLayout) amounts(t *Tax) []taxAmount {
	return append(l.parts(t),
		taxAmount{l.grossRevenue, &t.GrossRevenueCents}, taxAmount{l.percentage, &t.PercentageHundredths})
}

func (l *taxLayout) texts(t *Tax) []taxText {
	return []taxText{
		{l.taxNumber, &t.ReferenceNumber},
		{l.stateRegistration, &t.StateRegistration},
		{l.debt, &t.DebtNumber},
		{l.instalment, &t.Instalment},
		{l.state, &t.State},
		{l.municipality, &t.Municipality},
		{l.plate, &t.Plate},
		{l.option, &t.PaymentOption},
	}
}

func (d *decoder) decodeTax() {
	n, l := d.head, d.taxLayoutOf(d.head, d.order.Lot.Forma)
	tax := &Tax{Kind: l.kind}
	d.order.Method, d.order.Tax = MethodTax, tax
	if l.kind == "" {
		d.refuse(&d.order.Lot.record, d.lotHeader.forma, CodeForma, message.New("a known kind of tax"))
		return
	}
	if !d.isOfItsLot(l) {
		d.refuse(n, l.codeField, CodeForma, message.New("the kind of tax of its lot, whose forma is %s", d.order.Lot.Forma))
		return
	}
	for _, t := range l.texts(tax) {
		if !n.unused(t.field) {
			*t.value = n.text(t.field)
		}
	}
	for _, f := range []Field{l.renavam, l.longRenavam} {
		if !n.unused(f) {
			tax.Renavam = zeroPadded(withoutZeros(n.text(f), 0), 11)
		}
	}
	if l.renavam.exists() && !isDigits(tax.Renavam) {
		d.refuse(n, l.renavam, CodeTaxDetail, message.New("the vehicle's Renavam"))
	}
	if l.barcode.exists() {
		d.readBarcode(l.barcode, true)
	}
	d.readDueDate(l.dueDate)
	d.readRevenueCode(l, tax)
	d.readTaxpayer(l, tax)
	d.readPeriod(l, tax)
	d.readTaxAmounts(l, tax)
}

// isOfItsLot reports whether the record and its lot name the same kind of tax.
// Read by another kind's columns, a record is nonsense.
func (d *decoder) isOfItsLot(l *taxLayout) bool {
	forma := d.order.Lot.Forma
	if !d.taxCodeInRecord {
		return d.head.unused(l.codeField) || d.head.raw(l.codeField) == forma
	}
	if standard, ok := febrabanTaxes[forma]; ok {
		return l.kind == standard.kind
	}
	return l.kind == FGTS
}

func (d *decoder) readRevenueCode(l *taxLayout, tax *Tax) {
	code := d.head.text(l.revenueCode)
	switch {
	case isDigits(code) && !isUnused(code):
		tax.RevenueCode = zeroPadded(withoutZeros(code, 4), 4)
	case l.principal.exists():
		d.refuse(d.head, l.revenueCode, CodeTaxDetail, message.New("the tax's revenue code"))
	}
}

// readTaxpayer ignores the document's type, which writers get backwards here.
func (d *decoder) readTaxpayer(l *taxLayout, tax *Tax) {
	written := d.head.text(l.taxpayer)
	mayBeOtherID := (l.kind == GPS || l.kind == FGTS) && !d.claimsTaxID(l)
	id, ok := payeeIDIn(written, "")
	if mayBeOtherID {
		id, ok = taxIDIn(written, "") // Another kind of number may end in zeros of its own.
	}
	switch {
	case ok:
		tax.TaxpayerID = id
	case mayBeOtherID && isDigits(written) && !isUnused(written):
		tax.TaxpayerID = withoutZeros(written, cpfLength) // a NIT, CEI or benefit number
	default:
		d.refuse(d.head, l.taxpayer, CodePayeeDocument, validDocument(""))
	}
}

func (d *decoder) claimsTaxID(l *taxLayout) bool {
	documentType, _ := d.head.number(l.taxpayerType)
	return l.kind == GPS && (documentType == 1 || documentType == 2)
}

func (d *decoder) readPeriod(l *taxLayout, tax *Tax) {
	n := d.head
	switch {
	case l.period.exists():
		// Instalment plans use 01011980 and the like, older than any payment date.
		s := n.raw(l.period)
		if _, ok := parseDate(s[:4] + "2000"); !ok || !isDigits(s) {
			d.refuse(n, l.period, CodeDate, message.New("a date as DDMMYYYY"))
			return
		}
		tax.Period = s[4:] + "-" + s[2:4] + "-" + s[:2]
	case l.month.exists() && (l.kind == GPS || !n.unused(l.month)):
		// Month 13 is the year-end salary.
		s := n.raw(l.month)
		if !isDigits(s) || s[:2] < "01" || s[:2] > "13" {
			d.refuse(n, l.month, CodeDate, message.New("a month as MMYYYY"))
			return
		}
		tax.Period = s[2:] + "-" + s[:2]
	case !n.unused(l.year):
		tax.Period = n.text(l.year)
	}
}

func (d *decoder) readTaxAmounts(l *taxLayout, tax *Tax) {
	for _, a := range l.amounts(tax) {
		var ok bool
		*a.value, ok = d.head.number(a.field)
		if !ok && !d.head.unused(a.field) {
			d.refuse(d.head, a.field, CodeAmount, message.New("%d digits", a.field.width()))
			return
		}
	}
	var sum int64
	for _, part := range l.parts(tax) {
		sum += *part.value
	}
	if l.principal.exists() && sum != d.order.AmountCents {
		d.refuse(d.head, l.amount, CodeAmount, message.New("%0*d, the sum of the tax's parts", l.amount.width(), sum))
	}
}
