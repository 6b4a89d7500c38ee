package cnab

// What each bank means by the codes in its retornos. testdata/README.md gives the sources.

// occurrencesAt gives FEBRABAN's table for Banco do Brasil and Sicredi, which follow it.
func occurrencesAt(bank string) occurrenceTable {
	switch bank {
	case "033":
		return santanderOccurrences
	case "077":
		return interOccurrences
	case "104":
		return caixaOccurrences
	case "237":
		return bradescoOccurrences
	case "341":
		return itauOccurrences
	case "756":
		return sicoobOccurrences
	default:
		return febrabanOccurrences
	}
}

// febrabanOccurrences is table G059, without its codes for payroll loans.
var febrabanOccurrences = occurrenceTable{}.with(ownCodes{
	ClassPaid:        asFEBRABAN("00"),
	ClassPending:     asFEBRABAN("BD BE"),
	ClassCancelled:   asFEBRABAN("02 BF"),
	ClassReturned:    asFEBRABAN("H4"),
	ClassNoFunds:     asFEBRABAN("01 HF"),
	ClassMaybeCopy:   asFEBRABAN("BB ZK"),
	ClassFileRefused: asFEBRABAN("H1 HA HG HH HI HJ HK TA"),
	ClassRefused:     asFEBRABAN("AA AB AC AD AE AF AG AH AI AJ AP BC PA PB PH PI PK YA"),
	ClassFault:       asFEBRABAN("AK AL AM AN AO AQ AR AT BG CA CB CC CD CE CF PC PD PE PF PG PJ PL PM PN YB ZI"),
}).with(ownCodes{
	ClassPaid: {"03": "paid, with the branch's authorisation"},
	ClassNotice: {
		"ZA": "the bank replaced the payee's branch or account",
		"ZB": "the payee's name differs from the Receita Federal's",
		"ZC": "advance confirmed",
		"ZD": "advanced in part",
	},
	ClassFileRefused: {
		"HB": "the payer is not the convênio's",
		"HC": "no such convênio",
		"HD": "the payer's account is not the convênio's",
		"HE": "the convênio does not cover this service",
		"HL": "invalid layout version",
	},
	ClassRefused: {
		"ZE":          "the boleto is blocked",
		"ZF ZG ZH":    "the boleto could not be checked",
		"ZJ":          "too many partial payments of this boleto",
		"YC YD YE YF": "invalid or repeated claim about a boleto",
	},
	ClassFault: {
		"AS":             "invalid notice to the payee",
		"AU AV AW AX AY": "payee's address missing or invalid",
		"AZ":             "invalid depositary bank",
		"BA":             "depositary branch missing",
		"CG":             "invalid rebate",
		"CH":             "invalid discount",
		"CI":             "invalid interest",
		"CJ":             "invalid fine",
		"CK CL CM CP":    "invalid tax withheld",
		"CN":             "invalid deduction",
		"CO":             "invalid addition",
	},
})

// Bradesco refuses a file that it has seen before with AA and HA.
var bradescoOccurrences = febrabanOccurrences.with(ownCodes{
	ClassTest:      {"5T": "the convênio is in test, so nothing is paid"},
	ClassPending:   {"5A": "scheduled in a debit list"},
	ClassCancelled: {"5F": "the debit list expired without authorisation"},
	ClassMaybeCopy: {
		"AA": "invalid control fields, or a file sent twice",
		"HA": "lot refused, perhaps as sent twice",
	},
	ClassRefused: {
		"5B":          "not authorised in its debit list",
		"5C 5D 5E 5M": "invalid debit list",
	},
	ClassFault: {"BL": "invalid instalment"},
})

// Santander's Z0 to Z9 give the reason beside a ZA.
var santanderOccurrences = febrabanOccurrences.without("H4").with(ownCodes{
	ClassPending: {
		"B1": "waits for authorisation",
		"B3": "blocked by the payer",
		"B4": "blocked while the boleto is captured",
		"B8": "blocked while the tax is checked",
		"ZV": "authorisation has begun in internet banking",
	},
	ClassReturned:  {"ZA": "returned by the payee's bank"},
	ClassNoFunds:   {"HF": "insufficient balance, or over the limit"},
	ClassMaybeCopy: {"AJ": "invalid movement, or a payment that the bank already has"},
	ClassRefused: {
		"HU":    "sent too late in the day",
		"ZU":    "invalid originating system",
		"ZW ZX": "the payee's bank is not taking DOCs",
	},
	ClassFault: {
		"IA":             "payable only at a notary's office",
		"IJ IT ZD":       "invalid tax period or instalment",
		"IL XC XF ZC":    "invalid revenue code or other tax detail",
		"IM":             "invalid municipality",
		"IN IO IP IR IV": "invalid reference number of the tax",
		"IQ XB":          "invalid taxpayer's document",
		"IS":             "invalid addition",
		"IU":             "invalid gross revenue or percentage",
		"ZT":             "invalid amount for other entities",
		"ZB":             "a transfer to the same holder is not allowed",
		"ZY":             "invalid statement code",
		"Z0":             "account blocked",
		"Z1":             "the account is inactive",
		"Z2":             "the account is restricted",
		"Z3 Z9":          "account closed",
		"Z4":             "the boleto's record is inconsistent",
		"Z5":             "the boleto should not have been presented",
		"Z6":             "invalid payee's details",
		"Z7":             "invalid payee's branch or account",
		"Z8":             "the CPF or CNPJ is not the holder's",
	},
})

// Itaú's table is its own: many codes have FEBRABAN's letters and another meaning.
var itauOccurrences = febrabanOccurrences.only("00 AH AJ AL AM AN AP AR BC BD CF CG CH CJ HA TA").with(ownCodes{
	ClassPaid: {
		"FC FD": "paid with the bank's financing",
		"CP":    "paid, as confirmed by the bank",
	},
	ClassPending: {
		"BE":    "scheduled, to be paid as a payment order",
		"AE LA": "payment date changed",
		"IR":    "changed",
		"EM":    "payment order issued, not yet collected",
		"PD":    "the bank has bought the receivable",
		"RS":    "the payee may ask for an advance",
	},
	ClassCancelled: {
		"CE": "cancelled",
		"LC": "cancelled with its lot",
		"NA": "cancelled, as nobody authorised it",
	},
	ClassReturned: {
		"DV": "returned by the payee's bank",
		"EX": "payment order returned, as it was not collected",
	},
	ClassNoFunds:   {"SS": "insufficient balance, or over the limit"},
	ClassMaybeCopy: {"NI": "the tax is already paid, or overdue"},
	ClassFileRefused: {
		"HM": "invalid file header",
		"AQ": "too many records",
	},
	ClassRefused: {
		"RJ":       "refused",
		"NR":       "not completed",
		"AG":       "invalid lot number",
		"AI":       "the convênio does not cover this service",
		"IM X1 X4": "the service and the forma do not go together",
		"II":       "invalid due date, or expired QR code",
	},
	ClassFault: {
		"AO":          "invalid payee's name",
		"BI":          "invalid payee's CPF or CNPJ",
		"BL":          "invalid instalment",
		"CD TI":       "the CPF or CNPJ is not the holder's",
		"CI":          "invalid taxpayer's document",
		"CK":          "invalid document type",
		"CL CM CR":    "invalid tax withheld",
		"CN":          "account not registered",
		"CO":          "invalid amount for other entities",
		"CQ CS X2 X3": "invalid invoice details",
		"D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 DA DB DC DD DE DF DG DH DI DJ DK DL E0 E1 E2 E3 E4": "invalid payslip details",
		"DM":       "invalid payee's e-mail",
		"IB":       "invalid document value",
		"IC":       "invalid rebate",
		"ID":       "invalid discount",
		"IE":       "invalid interest",
		"IF":       "invalid fine",
		"IG":       "invalid deduction",
		"IH":       "invalid addition",
		"IJ NC NH": "invalid tax period or instalment",
		"IK IS":    "the bank does not collect this bill or tax",
		"IL IX NB": "invalid revenue code or other tax detail",
		"IN":       "invalid payee's bank or branch",
		"IO":       "invalid identifier of the tax or QR code",
		"IP":       "invalid barcode or QR code",
		"IQ IV":    "invalid reference number of the tax",
		"IT":       "invalid amount",
		"IU":       "invalid gross revenue or percentage",
		"ND NG":    "invalid Renavam or plate",
		"NE":       "invalid state",
		"NF":       "invalid municipality",
	},
})

// Sources differ on Caixa's HO, so it is left unknown.
var caixaOccurrences = febrabanOccurrences.without("H1 H4 PB PF PJ PK PL PM PN ZD ZF ZG ZH ZI").with(ownCodes{
	ClassPending:  {"BZ": "accepted, with the boleto not yet checked"},
	ClassReturned: {"DM": "returned by the payee's bank"},
	ClassMaybeCopy: {
		"PH WO": "it may have been paid: check at the bank",
		"HI":    "wrong NSA, perhaps of a file sent twice",
		"CZ":    "repeats an earlier payment",
		"DH":    "already paid",
		"WP":    "QR code invalid, or already paid",
	},
	ClassFileRefused: {
		"HJ": "no file header",
		"HM": "invalid layout version",
		"TB": "no lot trailer",
		"TC": "no file trailer",
	},
	ClassRefused: {
		"BB":          "invalid seu número",
		"EA WD":       "sent too late in the day",
		"BY":          "the boleto could not be checked",
		"BK BX DI":    "overdue",
		"DC PX WC WI": "fault at the payer's bank",
		"CV WF ZQ":    "the convênio does not cover this service",
		"DE DF DJ WJ": "the deposit's ID was refused",
		"PZ":          "refused by the payee's bank",
		"WA":          "over the limit",
	},
	ClassFault: {
		"BL":       "invalid instalment",
		"BV":       "the boleto takes no interest, fine or discount",
		"CQ":       "invalid barcode",
		"CR CS":    "invalid revenue code or other tax detail",
		"CT":       "invalid tax period or instalment",
		"CY HP":    "invalid document type",
		"DA DB":    "the beneficiary cannot be paid",
		"DG DL PP": "not the amount expected",
		"HV":       "invalid number of instalments",
		"PI":       "wrong kind of QR code",
		"WE":       "the CPF or CNPJ is not the holder's",
		"WK WL":    "invalid forma de iniciação",
		"WM":       "invalid PIX key or QR code",
		"WN":       "PIX key missing",
		"WW":       "the boleto's drawer differs",
		"YY":       "J-52 missing or invalid",
		"ZB ZC":    "invalid aggregator's details",
		"ZW":       "invalid payer",
		"ZY":       "beneficiary differs",
	},
})

// Sicoob has no code for a return, which shows only in the record's movement.
var sicoobOccurrences = febrabanOccurrences.only("00 01 02 AP BD PA PE PG PH PJ PK ZJ").with(ownCodes{
	ClassPending: {
		"PD": "waits for authorisation",
		"68": "being scheduled",
		"HF": "insufficient balance, and the bank is trying again",
	},
	ClassCancelled:   {"BF": "cancelled, or turned down when signing"},
	ClassMaybeCopy:   {"BS": "under review, and no retorno will tell the result"},
	ClassFileRefused: {"AJ": "a field of the record or lot is missing or invalid"},
	ClassFault: {
		"AN": "wrong account type",
		"PC": "the account is invalid, closed or blocked",
	},
	ClassRefused: {"PI": "invalid payer's or payee's ISPB"},
})

// Transcriptions of Inter's table disagree on PC, PE, PK and PP, but all have them as refusals.
var interOccurrences = febrabanOccurrences.only("00 02 AB AC AL AP AR AS BD HA HE HF PA PB PD PG PH PI PJ PM PN ZI").with(ownCodes{
	ClassRefused: {
		"AG":          "invalid branch or account",
		"PC PE PK PP": "PIX refused, for its account or QR code",
	},
})
