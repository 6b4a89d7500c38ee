package cnab

import "strings"

// santander follows "Pagamento a Fornecedores", version 11.
var santander = derive("Santander", "060", "031", func(d *dialect) {
	d.fileHeader.occurrences = occurrences
	d.b.ispb = Field{}
	d.b.occurrences = occurrences
	d.tedForma = "03"

	d.remessa = &remessaRules{
		bankName:            "BANCO SANTANDER",
		agreement:           agreementLayout{prefix: "0033", withBranch: true, digits: 12},
		lotVersions:         lotVersions("031", "030", "010"),
		formas:              strings.Fields("01 05 03 45 47 30 31 11 16 17 22 23 24 25 26 27"),
		billService:         serviceSuppliers, // as in files that it paid
		taxService:          serviceSuppliers,
		tedClearing:         clearingTED,
		checkingMark:        "CC",
		fileHeader:          noDensity,
		a:                   noNoticeInA,
		b:                   amountsInB,
		j:                   reaisInJ,
		lotTrailer:          debitNotices,
		noPaymentAccountTED: true, // It needs service 23 and a segment C.
		zeroForCheckLetter:  true,
		usualTaxpayerTypes:  true,
	}
})
