package cnab

var sicredi = derive("Sicredi", "082", "042", func(d *dialect) {
	d.bPix.txid.move(33, 62)
	d.bPix.message.move(63, 127)
})
