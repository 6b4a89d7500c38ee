package sheet

import (
	"maps"

	"github.com/remessa/remessa/message"
)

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

// noteUnread tells of a column that is not read, at its first cell that makes no sense as a mark for salaries.
func (r *Reader) noteUnread(heading *place, c *cell) {
	if _, understood := saysPayroll(c.text); understood && c.column == r.columns.payroll {
		return
	}
	r.note(*heading, message.New("this column is not read"))
	r.columns.unread[c.column] = nil
}
