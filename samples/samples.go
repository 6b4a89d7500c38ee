// Package samples holds files to try. Everyone in them is invented.
package samples

import _ "embed"

// PayrollName is the name of the file in Payroll.
const PayrollName = "folha.rem"

// Payroll is a remessa of five payments, one of them to a closed account.
//
//go:embed folha.rem
var Payroll string
