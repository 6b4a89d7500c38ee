package cnab

// santander follows "Pagamento a Fornecedores", version 11.
var santander = derive("Santander", "060", "031", func(d *dialect) {
	d.fileHeader.occurrences = occurrences
	d.b.ispb = Field{}
	d.b.occurrences = occurrences
	d.tedForma = "03"
})
