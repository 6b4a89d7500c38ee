package cnab

import "maps"

// inter follows "Manual CNAB240 Pagamentos", version 1.10.
var inter = derive("Inter", "107", "046", func(d *dialect) {
	d.b.address.street.move(33, 67)
	d.b.address.number.move(68, 72)
	d.b.address.complement.move(73, 87)
	d.b.address.district.move(88, 102)
	d.b.address.city.move(103, 117)
	d.accountTypeInA = true
	d.tedForma = "03"
	// Inter has no segment N.
	maps.DeleteFunc(d.formas, func(_ string, p product) bool { return p == productTax })
})
