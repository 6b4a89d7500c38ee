package cnab

import (
	"slices"
	"strings"

	"github.com/remessa/remessa/message"
)

// Services, in a lot's header.
const (
	serviceSuppliers = "20"
	serviceTaxes     = "22"
	servicePayroll   = "30"
	serviceSundry    = "98"
)

// Câmaras, in segment A.
const (
	clearingNone = "000"
	clearingPix  = "009"
	clearingTED  = "018"
	clearingISPB = "888"
)

// TED purposes.
const (
	purposeSalary = "00004"
	purposeCredit = "00010"
)

// remessaRules are what a bank asks of a remessa, beyond where its fields are.
// A dialect has them only if there is evidence enough to write for the bank.
type remessaRules struct {
	bankName  string
	agreement agreementLayout
	// fileVersion and lotVersions replace the dialect's, where they are set.
	fileVersion string
	lotVersions map[product]string
	// formas, and payrollFormas for a payroll, are all that may be written.
	formas, payrollFormas []string
	// sameHolder replaces a forma when the payee is the payer.
	sameHolder map[string]string
	// billService and taxService are for segments O and N. billsBySector has
	// the exceptions, by the second digit of the barcode.
	billService, taxService string
	billsBySector           map[byte]lotKind
	// tedClearing is a TED's câmara, and ispbClearing that of one to an
	// institution with no bank code. Without it, such a TED is refused.
	tedClearing, ispbClearing string
	// checkingMark is a TED's counterpart of the dialect's savingsMark.
	checkingMark string
	// pixApart puts PIX in files of its own, which pixHeader marks.
	pixApart bool

	// These are the same in every such record.
	fileHeader, pixHeader, payrollHeader, a, aByKey, b, j []preset
	lotHeader, lotTrailer                                 map[byte][]preset // by segment

	takesBlocked        bool // an inclusion that waits for release
	needsReference      bool // and no two alike
	needsBeneficiary    bool // a boleto's, by name and document
	noPaymentAccountTED bool
	zeroForCheckLetter  bool
	repeatsPaymentInB   bool // its date and amount
	omitsSpareB         bool // where A says it all
	usualTaxpayerTypes  bool // 2 for a CNPJ in segment N too
	revenueCodeIsText   bool // so blanks follow it
	typedBills          bool // the typed line in place of the barcode
}

// A preset is a value that a bank wants in columns that are never read.
type preset struct {
	field Field
	value string
}

func fixed(from int, value string) preset {
	return preset{text("filler", from, from+len(value)-1), value}
}

func zeros(from, to int) preset { return fixed(from, strings.Repeat("0", to-from+1)) }

func (d *draft) preset(presets []preset) {
	for i := range presets {
		copy(d.columns[presets[i].field.From-1:], presets[i].value)
	}
}

// Presets that several banks share.
var (
	noDensity     = []preset{zeros(167, 171)}
	noNoticeInA   = []preset{zeros(230, 230)}
	amountsInB    = []preset{zeros(136, 210)}
	reaisInJ      = []preset{fixed(223, "09")}
	noDebitNotice = []preset{zeros(60, 65)}
	debitNotices  = map[byte][]preset{'A': noDebitNotice, 'J': noDebitNotice, 'N': noDebitNotice, 'O': noDebitNotice}
	faceValueInB  = digits("face value", 136, 150)
)

func lotVersions(a, j, billsAndTaxes string) map[product]string {
	return map[product]string{
		productCredit: a, productSavings: a, productTED: a, productPix: a,
		productBoleto: j, productPixQR: j,
		productBill: billsAndTaxes, productTax: billsAndTaxes,
	}
}

// agreementLayout is how a header spells the convênio. The zero value is that
// of a bank that has none.
type agreementLayout struct {
	prefix, suffix string
	withBranch     bool // after the prefix, in 4 digits
	digits         int
	asGiven        bool // with no zeros added
}

// columns takes the number alone, or all that the header has.
func (l agreementLayout) columns(number, branch string) (string, error) {
	if l.digits == 0 {
		return "", nil
	}
	prefix := l.prefix
	if l.withBranch {
		branch, _, _ = strings.Cut(branch, "-")
		prefix += branchNumber(branch)
	}
	whole := len(number) == len(prefix)+l.digits+len(l.suffix) && strings.HasPrefix(number, l.prefix) && strings.HasSuffix(number, l.suffix)
	switch {
	case !isDigits(number) || isUnused(number) || !whole && len(withoutZeros(number, l.digits)) > l.digits:
		return "", refusal(message.New("convênio: found %q, expected a number of up to %d digits", number, l.digits))
	case whole || l.asGiven:
		return number, nil
	}
	return prefix + zeroPadded(withoutZeros(number, l.digits), l.digits) + l.suffix, nil
}

type lotKind struct{ service, forma string }

// lotOf chooses the lot of an order, from the forma that any bank would read.
func (d *dialect) lotOf(o *Order, payer *Payer, forma string) (lotKind, error) {
	r, lot := d.remessa, lotKind{serviceSuppliers, forma}
	if !slices.Contains(r.formas, forma) {
		if o.Method == MethodTax {
			return lot, refusal(message.New("no layout is known for the tax %s at %s", string(o.Tax.Kind), d.name))
		}
		return lot, refusal(message.New("no layout is known for PIX at %s", d.name))
	}
	switch {
	case o.Payroll && len(r.payrollFormas) == 0:
		return lot, refusal(message.New("no layout is known for payroll at %s", d.name))
	case o.Payroll && !slices.Contains(r.payrollFormas, forma):
		return lot, refusal(message.New("%s takes payroll only in forma %s, and this payment (%s) needs %s",
			d.name, strings.Join(r.payrollFormas, ", "), string(o.Method), forma))
	case o.Payroll:
		lot.service = servicePayroll
	case o.Method == MethodTax:
		lot.service = r.taxService
	case o.Method == MethodBill:
		lot.service = r.billService
		if special, ok := r.billsBySector[o.Barcode[1]]; ok {
			lot = special
		}
	case o.Payee.TaxID == payer.TaxID && r.sameHolder[forma] != "":
		lot.forma = r.sameHolder[forma]
	}
	return lot, nil
}
