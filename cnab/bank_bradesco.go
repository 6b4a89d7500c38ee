package cnab

// bradesco follows the Multipag manual, version 08.
var bradesco = derive("Bradesco", "089", "045", func(d *dialect) {
	d.carried += "5"
})
