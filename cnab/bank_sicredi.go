package cnab

var sicredi = derive("Sicredi", "082", "042", func(d *dialect) {
	d.bPix.txid.move(33, 62)
	d.bPix.message.move(63, 127)
	// Only this block's place and width are published. Its order is taken to be A's.
	d.overlays.blockInB = payeeBlockAt(68)
})
