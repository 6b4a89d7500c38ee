package cnab

// bancoDoBrasil follows "Particularidades BB", an edition older than PIX.
var bancoDoBrasil = derive("Banco do Brasil", "103", "046", func(d *dialect) {
	d.fileHeader.testMark = text("test mark", 51, 52)
	d.lotHeader.testMark = d.fileHeader.testMark
	d.testMark = "TS"
	d.overlays.savings, d.overlays.savingsMark = d.a.information, "11"
	d.twoAccountDigits = true
})
