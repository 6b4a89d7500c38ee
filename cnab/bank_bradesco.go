package cnab

import "strings"

// bradesco follows the Multipag manual, version 08.
var bradesco = derive("Bradesco", "089", "045", func(d *dialect) {
	d.carried += "5"

	fromAccount := []preset{fixed(223, "01")} // not from a loan or a card
	d.remessa = &remessaRules{
		bankName:          "BANCO BRADESCO S.A.",
		agreement:         agreementLayout{digits: 6},
		lotVersions:       lotVersions("045", "040", "012"),
		formas:            strings.Fields("01 05 41 45 47 30 31 11 16 17 18 21 22 23 24 25 26 27"),
		payrollFormas:     strings.Fields("01 05 41"),
		sameHolder:        map[string]string{"41": "43"},
		billService:       serviceTaxes,
		taxService:        serviceTaxes,
		tedClearing:       clearingTED,
		ispbClearing:      clearingISPB,
		checkingMark:      "CC",
		pixApart:          true,
		fileHeader:        []preset{fixed(167, "01600")},
		pixHeader:         []preset{fixed(172, "PIX")},
		lotHeader:         map[byte][]preset{'A': fromAccount, 'N': fromAccount, 'O': fromAccount},
		a:                 noNoticeInA,
		b:                 append([]preset{zeros(226, 226)}, amountsInB...),
		j:                 reaisInJ,
		lotTrailer:        debitNotices,
		takesBlocked:      true,
		needsReference:    true,
		needsBeneficiary:  true,
		repeatsPaymentInB: true,
		revenueCodeIsText: true,
	}
})
