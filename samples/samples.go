// Package samples holds files to try. Everyone in them is invented.
package samples

import _ "embed"

// PayrollName is the name of the file in Payroll.
const PayrollName = "folha.rem"

// PayrollDate is the day on which Payroll is to be paid.
const PayrollDate = "2026-12-04"

// Payroll is a remessa of five payments, one of them to a closed account.
//
//go:embed folha.rem
var Payroll string

// PayrollAccount is the JSON of the bank account that Payroll is paid from.
//
//go:embed folha-account.json
var PayrollAccount string
