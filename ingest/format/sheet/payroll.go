package sheet

import "maps"

// The column that marks salaries is not a [field]. Spreadsheets have always been free to use these
// headings for anything, so such a column is watched like any other that is not read, and changes no id.
var (
	payrollHeadings  = spellings{"Folha de pagamento", "Payroll", "Folha", "É salário", "É folha"}
	payrollYes       = spellings{"Sim", "Yes"}
	isPayrollHeading = byFolded(maps.All(map[bool]spellings{true: payrollHeadings}))
)

// saysPayroll reads a cell of that column, and reports whether it is a yes or a no at all.
func saysPayroll(text string) (yes, understood bool) {
	mark := markOf(text)
	yes = yesMark.MatchString(mark)
	return yes, yes || mark == "" || noMark.MatchString(mark)
}

// isPayroll reports whether a row is marked as a salary.
func (c *columns) isPayroll(l *line) bool {
	if c.payroll == 0 {
		return false
	}
	yes, _ := saysPayroll(l.cellIn(c.payroll).text)
	return yes
}

// isPayrollMark reports whether a cell is read as a yes or a no in the column for salaries.
func (c *columns) isPayrollMark(mark *cell) bool {
	if mark.column != c.payroll {
		return false
	}
	_, understood := saysPayroll(mark.text)
	return understood
}
