package cnab

// Record types, at column 8.
const (
	typeFileHeader  = '0'
	typeLotHeader   = '1'
	typeDetail      = '3'
	typeLotTrailer  = '5'
	typeFileTrailer = '9'
)

// Fields that no bank moves.
var (
	bankCode    = digits("bank", 1, 3)
	lotNumber   = digits("lot number", 4, 7)
	recordType  = digits("record type", 8, 8)
	lotSequence = digits("sequence in lot", 9, 13)
	segmentCode = text("segment", 14, 14)
	movement    = digits("movement and instruction", 15, 17)
	occurrences = text("occurrence codes", 231, 240)
)

// payerLayout is the part that the file header and the lot header share.
type payerLayout struct {
	taxIDType, taxID, agreement, testMark      Field
	branch, branchDigit, account, accountDigit Field
	name                                       Field
}

type fileHeaderLayout struct {
	payerLayout
	bankName, direction, date, time, nsa, version Field
	filler, bankUse, companyUse, occurrences      Field
}

type lotHeaderLayout struct {
	payerLayout
	operation, service, forma, version, message Field
	address                                     addressLayout
}

// addressLayout is never read. It is listed so that an accented street, padded
// by bytes, does not move the columns that follow it.
type addressLayout struct{ street, number, complement, district, city, postcode Field }

type lotTrailerLayout struct{ records, sum, quantity Field }

type fileTrailerLayout struct{ lots, records, reconciliations Field }

// headLayout is what every record that opens a payment has, wherever it stands.
type headLayout struct {
	name, reference, bankReference Field
	date, amount                   Field
	actualDate, actualAmount       Field // in a retorno
}

type segmentALayout struct {
	headLayout
	clearing, bank, branch, branchDigit, account, accountDigit Field
	currency, quantity, information, purpose, savings          Field
	// secondDigit is the digit of branch and account together, which some
	// writers use for the account's own.
	secondDigit Field
	// These overlay the free text, and are read only where the dialect or the
	// kind of payment says that they are there.
	taxID, ispb, accountType Field
}

type segmentBLayout struct {
	taxIDType, taxID, ispb Field
	address                addressLayout
	dueDate, occurrences   Field
}

type segmentBPixLayout struct {
	keyType, taxIDType, taxID, txid, message, key, ispb Field
}

type segmentJLayout struct {
	headLayout
	barcode, dueDate, faceValue, discount, interest, quantity Field
}

type segmentJ52Layout struct {
	movement, marker                      Field
	payerTaxIDType, payerTaxID, payerName Field
	taxIDType, taxID, name                Field
	drawerTaxID, drawerName               Field
}

type segmentOLayout struct {
	headLayout
	barcode, dueDate, currency, quantity Field
}

type segmentZLayout struct{ authentication, reference, bankReference, occurrences Field }

// layout places every field of every record.
type layout struct {
	fileHeader  fileHeaderLayout
	lotHeader   lotHeaderLayout
	lotTrailer  lotTrailerLayout
	fileTrailer fileTrailerLayout
	a           segmentALayout
	b           segmentBLayout
	bPix        segmentBPixLayout
	j           segmentJLayout
	j52         segmentJ52Layout
	qrCode      Field // in a J-52, in place of the drawer
	qrTxID      Field
	o           segmentOLayout
	z           segmentZLayout
}

var febrabanPayer = payerLayout{
	taxIDType:    digits("payer's document type", 18, 18),
	taxID:        text("payer's CPF or CNPJ", 19, 32),
	agreement:    text("convênio", 33, 52),
	branch:       digits("payer's branch", 53, 57),
	branchDigit:  text("payer's branch digit", 58, 58),
	account:      digits("payer's account", 59, 70),
	accountDigit: text("payer's account digit", 71, 71),
	name:         text("payer's name", 73, 102),
}

// febrabanLayout follows "Layout Padrão 240 posições" v10.6, with the PIX
// fields as the banks' manuals give them.
var febrabanLayout = layout{
	fileHeader: fileHeaderLayout{
		payerLayout: febrabanPayer,
		bankName:    text("bank name", 103, 132),
		filler:      text("filler", 133, 142),
		direction:   digits("remessa or retorno code", 143, 143),
		date:        digits("file date", 144, 151),
		time:        digits("file time", 152, 157),
		nsa:         digits("NSA", 158, 163),
		version:     digits("file layout version", 164, 166),
		bankUse:     text("bank's use", 172, 191),
		companyUse:  text("company's use", 192, 211),
	},
	lotHeader: lotHeaderLayout{
		payerLayout: febrabanPayer,
		operation:   text("operation", 9, 9),
		service:     digits("service", 10, 11),
		forma:       digits("forma de lançamento", 12, 13),
		version:     digits("lot layout version", 14, 16),
		message:     text("message", 103, 142),
		address: addressLayout{
			street:     text("street", 143, 172),
			number:     digits("street number", 173, 177),
			complement: text("complement", 178, 192),
			city:       text("city", 193, 212),
			postcode:   digits("CEP", 213, 217),
		},
	},
	lotTrailer: lotTrailerLayout{
		records:  digits("lot record count", 18, 23),
		sum:      digits("lot sum", 24, 41),
		quantity: digits("sum of currency quantities", 42, 59),
	},
	fileTrailer: fileTrailerLayout{
		lots:            digits("file lot count", 18, 23),
		records:         digits("file record count", 24, 29),
		reconciliations: digits("reconciliation lot count", 30, 35),
	},
	a: segmentALayout{
		headLayout: headLayout{
			name:          text("payee's name", 44, 73),
			reference:     text("seu número", 74, 93),
			date:          digits("payment date", 94, 101),
			amount:        digits("amount", 120, 134),
			bankReference: text("nosso número", 135, 154),
			actualDate:    digits("actual date", 155, 162),
			actualAmount:  digits("actual amount", 163, 177),
		},
		clearing:     digits("câmara", 18, 20),
		bank:         digits("payee's bank", 21, 23),
		branch:       digits("payee's branch", 24, 28),
		branchDigit:  text("payee's branch digit", 29, 29),
		account:      digits("payee's account", 30, 41),
		accountDigit: text("payee's account digit", 42, 42),
		secondDigit:  text("branch and account digit", 43, 43),
		currency:     text("currency", 102, 104),
		quantity:     digits("currency quantity", 105, 119),
		information:  text("information", 178, 217),
		taxID:        text("payee's CPF or CNPJ", 178, 191),
		ispb:         text("payee's ISPB", 192, 199),
		accountType:  text("account type", 200, 201),
		purpose:      text("TED purpose", 220, 224),
		savings:      text("account type", 225, 226),
	},
	b: segmentBLayout{
		taxIDType: digits("payee's document type", 18, 18),
		taxID:     text("payee's CPF or CNPJ", 19, 32),
		address: addressLayout{
			street:     text("street", 33, 62),
			number:     digits("street number", 63, 67),
			complement: text("complement", 68, 82),
			district:   text("district", 83, 97),
			city:       text("city", 98, 117),
			postcode:   digits("CEP", 118, 122),
		},
		dueDate: digits("due date", 128, 135),
		ispb:    digits("payee's ISPB", 233, 240),
	},
	bPix: segmentBPixLayout{
		keyType:   text("forma de iniciação", 15, 17),
		taxIDType: digits("payee's document type", 18, 18),
		taxID:     text("payee's CPF or CNPJ", 19, 32),
		txid:      text("txid", 33, 67),
		message:   text("message", 68, 127),
		key:       text("PIX key", 128, 226),
		ispb:      digits("payee's ISPB", 233, 240),
	},
	j: segmentJLayout{
		headLayout: headLayout{
			name:          text("beneficiary's name", 62, 91),
			date:          digits("payment date", 145, 152),
			amount:        digits("amount", 153, 167),
			reference:     text("seu número", 183, 202),
			bankReference: text("nosso número", 203, 222),
		},
		barcode:   digits("barcode", 18, 61),
		dueDate:   digits("due date", 92, 99),
		faceValue: digits("face value", 100, 114),
		discount:  digits("discount", 115, 129),
		interest:  digits("interest and fine", 130, 144),
		quantity:  digits("currency quantity", 168, 182),
	},
	j52: segmentJ52Layout{
		movement:       digits("movement", 16, 17),
		marker:         digits("optional record", 18, 19),
		payerTaxIDType: digits("payer's document type", 20, 20),
		payerTaxID:     digits("payer's CPF or CNPJ", 21, 35),
		payerName:      text("payer's name", 36, 75),
		taxIDType:      digits("beneficiary's document type", 76, 76),
		taxID:          digits("beneficiary's CPF or CNPJ", 77, 91),
		name:           text("beneficiary's name", 92, 131),
		drawerTaxID:    digits("drawer's CPF or CNPJ", 132, 147),
		drawerName:     text("drawer's name", 148, 187),
	},
	qrCode: text("QR code's key or URL", 132, 210),
	qrTxID: text("txid", 211, 240),
	o: segmentOLayout{
		headLayout: headLayout{
			name:          text("biller's name", 62, 91),
			date:          digits("payment date", 100, 107),
			amount:        digits("amount", 108, 122),
			reference:     text("seu número", 123, 142),
			bankReference: text("nosso número", 143, 162),
		},
		barcode: text("barcode", 18, 61),
		dueDate: digits("due date", 92, 99),
	},
	z: segmentZLayout{
		authentication: text("authentication", 15, 78),
		occurrences:    occurrences,
	},
}
