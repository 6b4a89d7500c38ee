package cnab

// sicoob moves no field.
var sicoob = derive("Sicoob", "087", "045", func(*dialect) {})
