package cnab

import "strings"

// itau follows the SISPAG manual of May 2022.
var itau = derive("Itaú", "080", "040", func(d *dialect) {
	for _, payer := range []*payerLayout{&d.fileHeader.payerLayout, &d.lotHeader.payerLayout} {
		payer.branchDigit = Field{}
		payer.accountDigit.move(72, 72)
	}
	d.fileHeader.version.move(15, 17)
	d.fileHeader.nsa = Field{}
	d.fileTrailer.reconciliations = Field{}

	d.a.branchDigit = Field{}
	d.a.accountDigit.move(42, 43)
	d.a.secondDigit = Field{}
	d.a.ispb.move(105, 112)
	d.a.accountType.move(113, 114)
	d.a.quantity.move(115, 119)
	d.a.bankReference.move(135, 149)
	d.a.information.move(178, 197)
	d.a.taxID.move(204, 217)
	d.a.savings = Field{}
	d.payeeInA = true
	d.overlays = overlays{ispbInB: d.b.ispb}
	d.ownBanks = []string{"341", "409"}
	d.allowsCNPJKeyForCPF = true
	d.accountTypes = map[string]AccountType{"01": Checking, "PG": PaymentAccount, "03": Savings}
	d.keyTransfer = "04"
	d.currency = "REA"

	d.b.dueDate, d.b.ispb = Field{}, Field{}
	d.bPix.txid.move(33, 62)
	d.bPix.message.move(63, 127)
	d.bPix.key.move(128, 227)
	d.bPix.ispb = Field{}

	d.j.bankReference.move(216, 230)
	d.j52.movement.move(15, 17)
	d.qrCode.move(132, 208)
	d.qrTxID.move(209, 240)

	d.o.barcode.move(18, 65)
	d.o.name.move(66, 95)
	d.o.dueDate.move(96, 103)
	d.o.currency = text("currency", 104, 106)
	d.o.quantity = digits("currency quantity", 107, 121)
	d.o.amount.move(122, 136)
	d.o.date.move(137, 144)
	d.o.actualAmount = digits("amount paid", 145, 159)
	d.o.reference.move(175, 194)
	d.o.bankReference.move(216, 230)

	d.z.reference = text("seu número", 79, 98)
	d.z.bankReference = text("nosso número", 104, 118)
	d.z.occurrences = Field{}

	d.taxes, d.anyTax, d.taxCodeInRecord = itauTaxes, &itauN, true
	d.taxTrailer = taxTrailerLayout{
		principal:     digits("sum of principals", 24, 37),
		otherEntities: digits("sum of other entities", 38, 51),
		additions:     digits("sum of additions", 52, 65),
		total:         digits("lot sum", 66, 79),
	}

	d.formas["06"], d.formas["35"] = productCredit, productTax
	d.formas["13"], d.formas["19"], d.formas["91"] = productBill, productBill, productBill
	d.billForma = "13"
	// These include, and ask the bank to check the holder's document.
	d.movements["001"], d.movements["002"], d.movements["003"] = Include, Include, Include
	d.movements["998"] = Unsupported // deletes a payslip, not a payment
	d.carried += "DEF"
	d.repeatsSequence = true

	utility, other := lotKind{serviceSuppliers, "13"}, lotKind{serviceTaxes, "91"}
	d.remessa = &remessaRules{
		bankName:      "BANCO ITAU S.A.",
		lotVersions:   lotVersions("040", "030", "030"),
		formas:        strings.Fields("01 05 41 45 47 30 31 13 16 17 18 22 25 27 35"),
		payrollFormas: strings.Fields("01 05"),
		sameHolder:    map[string]string{"01": "06", "41": "43"},
		billService:   serviceTaxes,
		taxService:    serviceTaxes,
		billsBySector: map[byte]lotKind{
			'1': {serviceTaxes, "19"},
			'2': utility, '3': utility, '4': utility,
			'5': other, '6': other, '7': other, '9': other,
		},
		tedClearing:  clearingNone,
		ispbClearing: clearingNone,
		pixApart:     true,
		fileHeader:   []preset{zeros(158, 171)},
		a:            append([]preset{zeros(198, 203)}, noNoticeInA...),
		lotTrailer:   map[byte][]preset{'O': {fixed(57, "   ")}},
		omitsSpareB:  true,
		typedBills:   true,
	}
	d.remessa.lotVersions[productPixQR] = "040" // as real files have it
})

var itauN = taxLayout{
	headLayout: headLayout{
		name:          text("taxpayer's name", 166, 195),
		reference:     text("seu número", 196, 215),
		bankReference: text("nosso número", 216, 230),
	},
	codeField:    digits("tax code", 18, 19),
	revenueCode:  text("revenue code", 20, 23),
	taxpayerType: digits("taxpayer's document type", 24, 24),
	taxpayer:     text("taxpayer's document", 25, 38),
}

var itauTaxes = map[string]*taxLayout{
	"01": itauN.as(GPS, "01", func(t *taxLayout) {
		t.taxpayerType = Field{}
		t.month = digits("competência", 24, 29)
		t.taxpayer.move(30, 43)
		t.principal = digits("INSS amount", 44, 57)
		t.otherEntities = digits("other entities", 58, 71)
		t.monetaryUpdate = digits("monetary update", 72, 85)
		t.amount, t.date = digits("amount", 86, 99), digits("payment date", 100, 107)
	}),
	"02": itauN.as(DARF, "02", placeItauDARF, func(t *taxLayout) {
		t.taxNumber = text("reference number", 47, 63)
	}),
	"03": itauN.as(DARFSimples, "03", placeItauDARF, func(t *taxLayout) {
		t.grossRevenue = digits("gross revenue", 47, 55)
		t.percentage = digits("percentage", 56, 59)
	}),
	"05": itauN.as(GAREICMS, "05", func(t *taxLayout) {
		t.stateRegistration = text("state registration", 39, 50)
		t.debt = text("debt number", 51, 63)
		t.month = digits("period", 64, 69)
		t.instalment = text("instalment", 70, 82)
		t.principal = digits("principal", 83, 96)
		t.interest = digits("interest", 97, 110)
		t.fine = digits("fine", 111, 124)
		t.dueDate = digits("due date", 139, 146)
		t.amount, t.date = digits("amount", 125, 138), digits("payment date", 147, 154)
	}),
	"07": itauN.as(IPVA, "07", placeItauVehicle),
	"08": itauN.as(DPVAT, "08", placeItauVehicle),
	"11": itauN.as(FGTS, "11", func(t *taxLayout) {
		t.barcode = text("barcode", 39, 86)
		t.taxNumber = text("FGTS identifier", 87, 102)
		t.name.move(114, 143)
		t.amount, t.date = digits("amount", 152, 165), digits("payment date", 144, 151)
	}),
}

func placeItauDARF(t *taxLayout) {
	t.period = digits("period", 39, 46)
	t.principal = digits("principal", 64, 77)
	t.fine = digits("fine", 78, 91)
	t.interest = digits("interest", 92, 105)
	t.dueDate = digits("due date", 120, 127)
	t.amount, t.date = digits("amount", 106, 119), digits("payment date", 128, 135)
}

func placeItauVehicle(t *taxLayout) {
	t.revenueCode = Field{}
	t.year = digits("year", 39, 42)
	t.renavam = digits("Renavam", 43, 51)
	t.state = text("state", 52, 53)
	t.municipality = text("municipality", 54, 58)
	t.plate = text("plate", 59, 65)
	t.option = text("payment option", 66, 66)
	t.dueDate = digits("due date", 109, 116)
	t.longRenavam = digits("Renavam", 154, 165)
	t.amount, t.date = digits("amount", 95, 108), digits("payment date", 117, 124)
}
