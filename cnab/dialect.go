package cnab

import "maps"

// A product is what a lot's forma de lançamento says that its payments are.
type product int

const (
	productUnknown product = iota
	productCredit          // at the payer's bank, else a TED
	productSavings         // the same, to a savings account
	productTED
	productPix
	productPixQR
	productBoleto
	productBill
	productTax
)

// segment is the letter of the record that opens such a payment.
func (p product) segment() byte {
	switch p {
	case productCredit, productSavings, productTED, productPix:
		return 'A'
	case productPixQR, productBoleto:
		return 'J'
	case productBill:
		return 'O'
	case productTax:
		return 'N'
	default:
		return 0
	}
}

// A dialect is FEBRABAN's layout with one bank's differences applied.
type dialect struct {
	layout
	name                    string
	fileVersion, lotVersion string

	formas map[string]product
	// tedForma and billForma are what a Writer uses, among several that are read.
	tedForma, billForma string
	movements           map[string]Action
	// carried lists the segments that are counted and echoed but never read.
	carried string

	// taxes is keyed by the lot's forma or, where taxCodeInRecord is set, by
	// the code in the record. anyTax locates the amount of an unknown kind.
	taxes           map[string]*taxLayout
	taxCodeInRecord bool
	anyTax          *taxLayout
	taxTrailer      taxTrailerLayout

	// testMark, in a header, says that the file is not to be paid.
	testMark string
	// payeeInA means that A has columns of their own for the payee's document,
	// ISPB and account type. Elsewhere they are a block inside free text.
	payeeInA bool
	// accountTypeInA means that a TED has the block too, or its account type alone.
	accountTypeInA bool
	overlays       overlays
	// ownBanks, if set, means that the account is laid out as Itaú's is, and
	// lists the banks whose accounts have the narrower form.
	ownBanks []string
	// twoAccountDigits means that column 43 continues another bank's check digit.
	twoAccountDigits bool
	// allowsCNPJKeyForCPF means that a plain inclusion for a CPF may go by a
	// CNPJ key, as a sole trader's does.
	allowsCNPJKeyForCPF bool
	accountTypes        map[string]AccountType
	savingsMark         string
	currency            string
	// keyTransfer is the account type that stands for "pay by key".
	keyTransfer string
	// repeatsSequence means that a payment's segments share one number.
	repeatsSequence bool

	// remessa is nil for a bank that is only read.
	remessa *remessaRules
}

// taxTrailerLayout is a lot trailer that sums the parts of its taxes apart.
type taxTrailerLayout struct{ principal, otherEntities, additions, total Field }

var febraban = &dialect{
	layout:      febrabanLayout,
	overlays:    febrabanOverlays,
	name:        "FEBRABAN",
	fileVersion: "103",
	lotVersion:  "046",
	formas: map[string]product{
		"01": productCredit, "05": productSavings,
		"03": productTED, "41": productTED, "43": productTED,
		"45": productPix, "47": productPixQR,
		"30": productBoleto, "31": productBoleto,
		"11": productBill,
		"16": productTax, "17": productTax, "18": productTax, "21": productTax, "22": productTax,
		"23": productTax, "24": productTax, "25": productTax, "26": productTax, "27": productTax,
	},
	tedForma:  "41",
	billForma: "11",
	movements: map[string]Action{
		"000": Include, "009": IncludeBlocked,
		"517": ChangeAmount, "519": ChangeDate,
		"010": Block, "509": Block, "510": Block,
		"011": Release, "511": Release,
	},
	carried:      "CWZ",
	taxes:        febrabanTaxes,
	anyTax:       &febrabanN,
	accountTypes: map[string]AccountType{"01": Checking, "02": PaymentAccount, "03": Savings},
	savingsMark:  "PP",
	currency:     "BRL",
}

var dialects = map[string]*dialect{
	"001": bancoDoBrasil,
	"033": santander,
	"077": inter,
	"104": caixa,
	"237": bradesco,
	"341": itau,
	"748": sicredi,
	"756": sicoob,
}

func dialectOf(bank string) *dialect {
	if d, ok := dialects[bank]; ok {
		return d
	}
	return febraban
}

func derive(name, fileVersion, lotVersion string, differ func(*dialect)) *dialect {
	d := *febraban
	d.name, d.fileVersion, d.lotVersion = name, fileVersion, lotVersion
	d.formas, d.movements = maps.Clone(d.formas), maps.Clone(d.movements)
	differ(&d)
	return &d
}

// widenStreet gives the street of a segment B five columns of the city's.
func (l *addressLayout) widenStreet() {
	l.street.move(33, 67)
	l.number.move(68, 72)
	l.complement.move(73, 87)
	l.district.move(88, 102)
	l.city.move(103, 117)
}

// taxLayoutOf returns nil where not even the amount can be found.
func (d *dialect) taxLayoutOf(n *record, forma string) *taxLayout {
	if d.taxCodeInRecord {
		return d.taxes[n.raw(d.anyTax.codeField)]
	}
	if t, ok := d.taxes[forma]; ok {
		return t
	}
	return d.anyTax
}

// headOf places the record that opens a payment, or returns nil.
func (d *dialect) headOf(r *record, forma string) *headLayout {
	switch r.segment() {
	case 'A':
		return &d.a.headLayout
	case 'J':
		return &d.j.headLayout
	case 'O':
		return &d.o.headLayout
	case 'N':
		if t := d.taxLayoutOf(r, forma); t != nil {
			return &t.headLayout
		}
	}
	return nil
}

// isJ52 tells a J-52, or another optional record, from a J. A boleto of banks
// 520 to 529 also has "52" at 18-19, but there it is the start of a barcode.
func (d *dialect) isJ52(r *record) bool {
	noMovement, marked, noBarcode := r.raw(movement)[0] == ' ', r.raw(d.j52.marker) == "52", !isDigits(r.raw(d.j.barcode))
	return r.segment() == 'J' && (marked && (noMovement || noBarcode) || noMovement && noBarcode)
}

// sumField is where a lot's trailer has the sum of its amounts.
func (d *dialect) sumField(p product) Field {
	if p == productTax && d.taxTrailer.total.exists() {
		return d.taxTrailer.total
	}
	return d.lotTrailer.sum
}
