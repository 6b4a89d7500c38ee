package cnab

// Each bank's table of occurrence codes. testdata/README.md gives their sources.

// FEBRABAN's refusals, in the groups that banks take whole.
const (
	// 02 is among them because a rail refuses with it what was cancelled at the bank.
	fundsRefusals   = "01 02 HF "
	controlRefusals = "AA AB AC AD AE AF AG AH AI AJ "
	payeeRefusals   = "AK AL AM AN AO AP AQ AR AT AU AV AW AX AY AZ BA BB BC BG "
	amountRefusals  = "CA CB CC CD CE CF CG CH CI CJ CK CL CM CN CO "
	lotRefusals     = "HA HB HC HD HE HG HH HL TA "
	claimRefusals   = "YA YB YC YD YE YF "
	commonRefusals  = fundsRefusals + controlRefusals + payeeRefusals + amountRefusals + lotRefusals + claimRefusals

	fileRefusals     = "HI HJ HK H1 "
	registryRefusals = "ZE ZF ZG ZH ZI ZJ ZK "
	pixRefusals      = "PA PB PC PD PE PF PG PH PI PJ PK PL PM PN "
)

var febrabanCodes = &codeTable{
	cancelled: "02", deleted: "BF", dateChanged: "BE", changed: "BE", returned: "H4",
	otherReason: "PA",
	reasons:     reasons(commonRefusals+fileRefusals+registryRefusals+pixRefusals+"AS CP", nil),
}

// Bradesco lacks only AS.
var bradescoCodes = &codeTable{
	cancelled: "02", deleted: "BF", dateChanged: "BE", changed: "BE", returned: "H4",
	otherReason: "PA",
	reasons:     reasons(commonRefusals+fileRefusals+registryRefusals+pixRefusals+"CP", nil),
}

// Transcriptions of Santander's table disagree on whether it has BA, PJ and PL.
var santanderCodes = &codeTable{
	cancelled: "02", deleted: "BF", dateChanged: "BE", changed: "BE", returned: "ZA",
	otherReason: "PA",
	reasons: reasons(commonRefusals+registryRefusals+"AS HI HJ PA PB PC PD PE PF PG PH PI PK PM PN", nearest{
		"AM": "BA",
		"CF": "CP",
		"HI": "HK H1",
		"PM": "PJ PL",
	}),
}

// Caixa's PH means "check whether it was paid", and its PI, HI and HJ are not FEBRABAN's.
var caixaCodes = &codeTable{
	cancelled: "02", deleted: "BF", dateChanged: "BE", changed: "BE", returned: "DM",
	otherReason: "PA",
	reasons: reasons(commonRefusals+"AS CP HK PA PC PD PE PG ZE ZJ ZK", nearest{
		"BY": "ZF ZG ZH", // the boleto cannot be checked
		"DM": "PH",       // refused by the payee's bank
		"HA": "HI HJ",
		"PX": "PB", // technical fault
		"TC": "H1",
		"WE": "PF",
		"WK": "PL",
		"WM": "PJ PM",
		"WN": "PN",
		"WP": "PK",
		"ZY": "ZI",
	}),
}

// Itaú's readers know a refusal by its RJ. Many of its codes have FEBRABAN's
// letters and another meaning.
var itauCodes = &codeTable{
	cancelled: "CE", deleted: "CE", dateChanged: "AE", changed: "IR", returned: "DV",
	refusalMark: "RJ",
	otherReason: "NR", // not carried out
	reasons: reasons("AH AJ AL AM AN AO AP AR BC CF CG CH CJ HA TA", nearest{
		"AG": "HG", // lot number
		"AL": "AK AZ",
		"AM": "BA",
		"AN": "BG PC PD PE",
		"BI": "AT PG YB",    // payee's CPF or CNPJ, in B or J-52
		"CD": "PF ZI",       // the CPF or CNPJ is not the registered one
		"CF": "CD",          // the document's value
		"CL": "CP",          // INSS
		"CN": "PJ PL PM PN", // account not registered
		"HA": "HH",
		"HM": "AE AF AG HB HC HD HK HL", // file header
		"IE": "CI",                      // interest
		"IG": "CN",                      // deduction
		"IH": "CO",                      // addition
		"IM": "AB AC AD AI HE",          // service and forma do not match
		"IP": "CA CB CC CE PK",          // barcode or QR code
		"SS": "01 HF",                   // no funds
	}),
}

// Sicredi's table has no PIX codes and no general refusal. One of its readers
// takes ZK, "already paid", for this order's own payment.
var sicrediCodes = &codeTable{
	cancelled: "02", deleted: "BF", dateChanged: "BE", changed: "BE", returned: "H4",
	otherReason: "AA",
	reasons: reasons(commonRefusals+fileRefusals+"AS CP ZE ZF ZG ZH ZI ZJ", nearest{
		"AN": "PC PD PE PJ PL PM PN",
		"AT": "PF PG",
		"ZE": "ZK", // the boleto is blocked
	}),
}

// Outside PIX, Sicoob has one code for nearly every refusal, and none for a
// change or a return. Its PD and HF both mean that the payment may yet be made.
var sicoobCodes = &codeTable{
	cancelled: "BF", deleted: "BF", dateChanged: "BD", changed: "BD", returned: "AJ",
	otherReason: "AJ",
	reasons:     reasons("01", nearest{"01": "HF"}),
}

// Sicoob's AN is FEBRABAN's PD, and its PC is any fault of the account.
var sicoobPixCodes = &codeTable{
	cancelled: "02", deleted: "BF", dateChanged: "BD", changed: "BD", returned: "PH",
	otherReason: "PA",
	reasons: reasons("01 02 AJ AP PA PC PE PG PH PI PJ PK ZJ", nearest{
		"01": "HF",
		"AJ": "AA AB AC AD AH AI AO AQ AR BC PL PN YB", // a field is missing or invalid
		"AN": "PD",
		"PC": "AM AN BG",
		"PG": "AT PF",
		"PH": "PB",
		"PI": "AL", // either side's ISPB
		"PJ": "PM",
	}),
}

// Inter's table is short, with no code for a change or a return. Transcriptions
// disagree on its PC, PE and PK, so none of the three is written.
var interCodes = &codeTable{
	cancelled: "02", deleted: "02", dateChanged: "BD", changed: "BD", returned: "PH",
	otherReason: "PA",
	reasons: reasons("02 AB AC AG AL AP AR AS HA HE HF PA PB PD PG PH PI PJ PM PN ZI", nearest{
		"AB": "AA AI AJ",
		"AC": "AD",
		"AG": "AM AN BG PC",
		"AL": "AK AZ",
		"AR": "AQ CD CF CG CH CI CJ CK CL CM CN CO CP",
		"HA": "HG HH HI HJ HK HL H1 TA",
		"HF": "01",
		"PD": "PE",
		"PG": "AT PF",
		"PM": "PL",
	}),
}
