package cnab

import "slices"

// A retornoStyle is how one bank's retorno differs from an echo of the remessa.
type retornoStyle struct {
	// pixCodes, where set, replaces codes in PIX lots.
	codes, pixCodes *codeTable
	// reversal is the movement that reports money coming back.
	reversal string
	// omits reports whether the bank leaves out one of an order's further records.
	omits func(o *Order, rec *record, result Result) bool
	// repeatsCodeOn lists the further segments that have occurrence codes of their own.
	repeatsCodeOn string

	// nsa is set where the retorno has one though the remessa has none.
	nsa Field
	// stage, in the file header, says what kind of retorno this is.
	stage     Field
	stageName string
	// trailerZeros is what follows the sum in a lot trailer, up to the blanks.
	trailerZeros, billTrailerZeros Field
	// The numeric fields of segments A, B, J and O that remessas often leave blank.
	numbersA, numbersB, numbersJ, numbersO []Field
}

var (
	quantitySum            = digits("sum of currency quantities", 42, 59)
	quantityAndDebitNotice = digits("sum of currency quantities, and debit notice", 42, 65)

	fileHeaderNumbers = []Field{digits("density", 167, 171)}
	lotHeaderNumbers  = []Field{digits("street number", 173, 177), digits("CEP", 213, 217), digits("CEP suffix", 218, 220)}

	noticeOfA   = []Field{digits("notice to the payee", 230, 230)}
	currencyOfJ = []Field{digits("currency", 223, 224)}
	febrabanOfB = []Field{
		digits("street number", 63, 67), digits("CEP", 118, 122), digits("due date", 128, 135),
		digits("face value", 136, 150), digits("rebate", 151, 165), digits("discount", 166, 180),
		digits("interest", 181, 195), digits("fine", 196, 210),
	}
	noticeOfB = digits("notice to the payee", 226, 226)
)

var febrabanRetorno = retornoStyle{
	codes:            febrabanCodes,
	reversal:         "333",
	repeatsCodeOn:    "W",
	trailerZeros:     quantityAndDebitNotice,
	billTrailerZeros: quantityAndDebitNotice,
}

func retornoStyleOf(bank string) retornoStyle {
	s := febrabanRetorno
	switch bank {
	case "001":
		// ERPs book payments only from this stage, not from a preview or a summary.
		s.stage, s.stageName = text("stage", 181, 191), "PROCESSAM"
	case "033":
		s.codes = santanderCodes
		s.repeatsCodeOn = "BW"
		s.numbersJ = currencyOfJ
		s.numbersB = slices.Concat(febrabanOfB, []Field{digits("TED time", 211, 214)})
		// Santander leaves the debit notice blank when it has issued none.
		s.trailerZeros, s.billTrailerZeros = quantitySum, quantitySum
	case "077":
		s.codes = interCodes
	case "104":
		s.codes = caixaCodes
	case "237":
		s.codes = bradescoCodes
		s.omits = bradescoOmits
		s.numbersA, s.numbersJ = noticeOfA, currencyOfJ
		s.numbersB = slices.Concat(febrabanOfB, []Field{noticeOfB, digits("SIAPE unit", 227, 232), digits("ISPB", 233, 240)})
	case "341":
		s.codes = itauCodes
		s.reversal = ""
		s.omits = itauOmits
		s.repeatsCodeOn = "BDEF"
		s.nsa = digits("NSA", 158, 163)
		s.trailerZeros, s.billTrailerZeros = quantitySum, digits("sum of currency quantities", 42, 56)
		s.numbersA = []Field{
			digits("payee's branch", 24, 28), digits("payee's account", 30, 41), digits("ISPB", 105, 112),
			digits("TED number", 198, 203), digits("payee's CPF or CNPJ", 204, 217),
		}
		s.numbersO = []Field{digits("invoice", 163, 171)}
	case "748":
		s.codes = sicrediCodes
	case "756":
		s.codes, s.pixCodes = sicoobCodes, sicoobPixCodes
		s.numbersA, s.numbersJ = noticeOfA, currencyOfJ
		s.numbersB = slices.Concat(febrabanOfB, []Field{digits("payee's code", 211, 225), noticeOfB})
	}
	return s
}

func (s *retornoStyle) codesFor(p product) *codeTable {
	if s.pixCodes != nil && (p == productPix || p == productPixQR) {
		return s.pixCodes
	}
	return s.codes
}

func (s *retornoStyle) trailerZerosFor(p product) Field {
	if p == productBill {
		return s.billTrailerZeros
	}
	return s.trailerZeros
}

// itauOmits leaves out J-52 and W, and B unless the order has the segments of
// an invoice statement or a payslip.
func itauOmits(o *Order, rec *record, _ Result) bool {
	switch rec.segment() {
	case 'J', 'W':
		return true
	case 'B':
		return !slices.ContainsFunc(o.records, func(r record) bool { return r.segment() >= 'C' && r.segment() <= 'F' })
	default:
		return false
	}
}

// bradescoOmits leaves out a boleto's J-52, except where its inclusion is accepted or refused.
func bradescoOmits(o *Order, rec *record, result Result) bool {
	if rec.segment() != 'J' || o.Lot.product != productBoleto {
		return false
	}
	return !o.Action.Includes() || result.moneyMoved()
}
