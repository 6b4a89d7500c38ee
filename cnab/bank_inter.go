package cnab

import "maps"

// inter follows "Manual CNAB240 Pagamentos", version 1.10.
var inter = derive("Inter", "107", "046", func(d *dialect) {
	d.b.address.widenStreet()
	d.accountTypeInA = true
	d.tedForma = "03"
	// Inter has no segment N.
	maps.DeleteFunc(d.formas, func(_ string, p product) bool { return p == productTax })
})
