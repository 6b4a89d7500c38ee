package cnab

// sicoob keeps A 178-215 for free text, and has a PIX's account type after it.
var sicoob = derive("Sicoob", "087", "045", func(d *dialect) {
	d.overlays.blockInA = payeeBlock{}
	d.overlays.pixTypeInA = text("account type", 216, 217)
})
