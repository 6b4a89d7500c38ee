package cnab

import "strings"

// sicoob keeps A 178-215 for free text, and has a PIX's account type after it.
var sicoob = derive("Sicoob", "087", "045", func(d *dialect) {
	d.overlays.blockInA = payeeBlock{}
	d.overlays.pixTypeInA = text("account type", 216, 217)
	// Only the writer uses the wider street, so that old files read as they did.
	address := d.b.address
	address.widenStreet()
	emptyAddress := []preset{{address.street, blankRecord[:address.street.width()]}, zeros(address.number.From, address.number.To)}

	d.remessa = &remessaRules{
		bankName:      "SICOOB",
		agreement:     agreementLayout{digits: 20, asGiven: true},
		lotVersions:   lotVersions("045", "040", "012"),
		formas:        strings.Fields("01 05 41 45 47 30 31 11 16 17 18"),
		payrollFormas: []string{"01"},
		sameHolder:    map[string]string{"41": "43"},
		billService:   serviceTaxes,
		taxService:    serviceTaxes,
		tedClearing:   clearingTED,
		fileHeader:    noDensity,
		payrollHeader: []preset{{d.lotHeader.message, "FOLHA DE PAGAMENTO"}},
		a:             noNoticeInA,
		aByKey:        []preset{{d.a.bank, "756"}}, // required, though the key names the bank
		b:             append(emptyAddress, amountsInB...),
		j:             reaisInJ,
		lotTrailer:    debitNotices,
	}
})
