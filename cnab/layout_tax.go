package cnab

// taxLayout places segment N for one kind of tax. A kind leaves out the fields
// that it does not have.
type taxLayout struct {
	headLayout
	kind TaxKind
	// code names the kind in the record, at codeField.
	code      string
	codeField Field

	revenueCode, taxpayerType, taxpayer     Field
	period, month, year, dueDate, taxNumber Field
	principal, fine, interest               Field
	otherEntities, monetaryUpdate           Field
	grossRevenue, percentage                Field
	stateRegistration, debt, instalment     Field
	renavam, longRenavam, state             Field
	municipality, plate, option, barcode    Field
}

// febrabanN holds the columns that all of FEBRABAN's taxes share.
var febrabanN = taxLayout{
	headLayout: headLayout{
		reference:     text("seu número", 18, 37),
		bankReference: text("nosso número", 38, 57),
		name:          text("taxpayer's name", 58, 87),
		date:          digits("payment date", 88, 95),
		amount:        digits("amount", 96, 110),
	},
	revenueCode:  text("revenue code", 111, 116),
	taxpayerType: digits("taxpayer's document type", 117, 118),
	taxpayer:     text("taxpayer's document", 119, 132),
	codeField:    digits("tax code", 133, 134),
}

func (t taxLayout) as(kind TaxKind, code string, place ...func(*taxLayout)) *taxLayout {
	t.kind, t.code = kind, code
	for _, p := range place {
		p(&t)
	}
	return &t
}

// febrabanTaxes is keyed by the lot's forma.
var febrabanTaxes = map[string]*taxLayout{
	"16": febrabanN.as(DARF, "16", func(t *taxLayout) {
		t.period = digits("period", 135, 142)
		t.taxNumber = text("reference number", 143, 159)
		t.principal = digits("principal", 160, 174)
		t.fine = digits("fine", 175, 189)
		t.interest = digits("interest", 190, 204)
		t.dueDate = digits("due date", 205, 212)
	}),
	"17": febrabanN.as(GPS, "17", func(t *taxLayout) {
		t.month = digits("competência", 135, 140)
		t.principal = digits("INSS amount", 141, 155)
		t.otherEntities = digits("other entities", 156, 170)
		t.monetaryUpdate = digits("monetary update", 171, 185)
	}),
	"18": febrabanN.as(DARFSimples, "18", func(t *taxLayout) {
		t.period = digits("period", 135, 142)
		t.grossRevenue = digits("gross revenue", 143, 157)
		t.percentage = digits("percentage", 158, 164)
		t.principal = digits("principal", 165, 179)
		t.fine = digits("fine", 180, 194)
		t.interest = digits("interest", 195, 209)
	}),
	"21": febrabanN.as(DARJ, "21", func(t *taxLayout) {
		t.codeField = Field{}
		t.stateRegistration = text("state registration", 133, 140)
		t.taxNumber = text("origin document", 141, 156)
		t.principal = digits("principal", 157, 171)
		t.monetaryUpdate = digits("monetary update", 172, 186)
		t.interest = digits("interest", 187, 201)
		t.fine = digits("fine", 202, 216)
		t.dueDate = digits("due date", 217, 224)
		t.month = digits("period", 225, 230)
	}),
	"22": febrabanN.as(GAREICMS, "22", placeGARE),
	"23": febrabanN.as(GAREDR, "23", placeGARE),
	"24": febrabanN.as(GAREITCMD, "24", placeGARE),
	"25": febrabanN.as(IPVA, "25", placeVehicle),
	"26": febrabanN.as(Licensing, "26", placeVehicle, func(t *taxLayout) { t.longRenavam.move(164, 175) }),
	"27": febrabanN.as(DPVAT, "27", placeVehicle),
}

func placeGARE(t *taxLayout) {
	t.dueDate = digits("due date", 135, 142)
	t.stateRegistration = text("state registration", 143, 154)
	t.debt = text("debt number", 155, 167)
	t.month = digits("period", 168, 173)
	t.instalment = text("instalment", 174, 186)
	t.principal = digits("principal", 187, 201)
	t.interest = digits("interest", 202, 215)
	t.fine = digits("fine", 216, 229)
}

func placeVehicle(t *taxLayout) {
	t.year = digits("year", 135, 138)
	t.renavam = digits("Renavam", 139, 147)
	t.state = text("state", 148, 149)
	t.municipality = text("municipality", 150, 154)
	t.plate = text("plate", 155, 161)
	t.option = text("payment option", 162, 162)
	t.longRenavam = digits("Renavam", 163, 174)
}
