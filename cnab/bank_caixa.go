package cnab

var caixa = derive("Caixa", "080", "041", func(d *dialect) {
	d.fileHeader.testMark = text("test mark", 41, 41)
	d.testMark = "T"

	d.a.reference.move(74, 79)
	d.a.savings.move(93, 93)
	d.savingsMark = "2"
	d.a.bankReference.move(135, 143)
	d.a.purpose = Field{}
	d.b.ispb = Field{}

	d.j.reference.move(183, 188)
	d.j.bankReference.move(203, 211)
})
