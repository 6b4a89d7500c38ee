package cnab

import "strings"

// bancoDoBrasil follows "Particularidades BB", an edition older than PIX.
var bancoDoBrasil = derive("Banco do Brasil", "103", "046", func(d *dialect) {
	d.fileHeader.testMark = text("test mark", 51, 52)
	d.lotHeader.testMark = d.fileHeader.testMark
	d.testMark = "TS"
	d.overlays.savings, d.overlays.savingsMark = d.a.information, "11"
	d.twoAccountDigits = true

	d.remessa = &remessaRules{
		bankName:         "BANCO DO BRASIL S.A.",
		agreement:        agreementLayout{digits: 9, suffix: "0126"},
		fileVersion:      "084",
		lotVersions:      lotVersions("043", "030", "012"),
		formas:           strings.Fields("01 05 41 30 31 11 16 17 18 21 22 23 24"),
		payrollFormas:    strings.Fields("01 05 41"),
		sameHolder:       map[string]string{"41": "43"},
		billService:      serviceSundry,
		taxService:       serviceSundry,
		tedClearing:      clearingTED,
		a:                noNoticeInA,
		b:                amountsInB,
		j:                reaisInJ,
		lotTrailer:       debitNotices,
		needsBeneficiary: true,
	}
})
