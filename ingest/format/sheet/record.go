package sheet

import (
	"slices"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/message"
)

// maxCellBytes has room for the longest BR Code.
const maxCellBytes = 1024

// A record is a row with its cells sorted into fields.
type record struct {
	*line
	columns *columns
	cells   [fieldCount]cell
	// filled counts the fields that are not empty.
	filled int
}

func (c *columns) record(l *line) *record {
	row := &record{line: l, columns: c}
	for _, cell := range l.cells {
		if f, read := c.fields[cell.column]; read && !cell.isDash() {
			row.cells[f] = cell
			row.filled++
		}
	}
	return row
}

func (r *record) text(f field) string { return r.cells[f].text }
func (r *record) has(f field) bool    { return r.cells[f].text != "" }

// at is the place of a field, which is the whole row if the sheet has no such column.
func (r *record) at(f field) place {
	at := r.columns.of[f]
	at.row = r.number
	return at
}

// hasDestination does not count a cell that only says "Total".
func (r *record) hasDestination() bool {
	return slices.ContainsFunc(destinationFields, func(f field) bool {
		return r.has(f) && !isTotalLabel[folded(r.text(f))]
	})
}

func (r *record) hasValidDocument() bool {
	_, valid := parseDocument(r.text(documentField))
	return valid
}

func (r *record) hasLabel(matches func(folded string) bool) bool {
	return slices.ContainsFunc(r.line.cells, func(c cell) bool { return matches(folded(c.text)) })
}

// recordOf also checks that every cell of the row is where it seems to be.
func (r *Reader) recordOf(l *line) *record {
	c := r.columns
	shifted := l.width > c.width
	for _, cell := range l.cells {
		shifted = shifted || l.delimiter != 0 && cell.column > c.last
		_, read := c.fields[cell.column]
		switch heading, hasHeading := c.unread[cell.column]; {
		case read || shifted:
		case !hasHeading:
			r.note(place{row: l.number, column: cell.column}, message.New("this column has no heading, and is not read"))
			c.unread[cell.column] = nil
			r.watch(place{row: l.number, column: cell.column})
		case heading != nil && !c.isPayrollMark(&cell):
			r.note(*heading, message.New("this column is not read"))
			c.unread[cell.column] = nil
		}
	}
	if shifted {
		r.reject(place{row: l.number}, cnab.CodeFile, message.New("the row has more cells than there are headings: a value with %q in it must be in quotes", string(l.delimiter)))
	}
	return c.record(l)
}

// isPayment tells payments from the Total and from remarks, and rejects a row that could be either.
func (r *Reader) isPayment(row *record) bool {
	at, payee := place{row: row.number}, row.hasDestination()
	switch {
	case row.filled == 0:
	case r.totalRow > 0 && row.filled == 1 && !row.has(amountField):
		r.note(at, message.New("this row is below the Total, and is not read"))
	case r.isLegend(row):
		r.note(at, message.New("this row is below the payments, has no amount and no destination, and is not read"))
	case r.totalRow > 0:
		r.reject(at, cnab.CodeTotals, message.New("this row is below the Total of line %d, which must be the last", r.totalRow))
	case !payee && row.hasLabel(func(s string) bool { return isTotalLabel[s] }) && !row.hasValidDocument():
		r.checkTotal(row)
	case !payee && !row.has(documentField) && !row.has(revenueField) && row.has(amountField) && (!row.has(nameField) || row.hasLabel(isSubtotalLabel)):
		r.reject(row.at(amountField), cnab.CodeTotals, message.New("this amount has no payee: if it is the sum of all the rows, call it Total, and otherwise remove it"))
	case r.leavesOut(row):
	case row.hidden:
		r.reject(at, cnab.CodeFile, message.New("the row is hidden or filtered out: show it if it is to be paid, and delete it if not"))
	default:
		return r.isLegible(row)
	}
	return false
}

func isSubtotalLabel(folded string) bool {
	return strings.HasPrefix(folded, "total") || strings.HasPrefix(folded, "subtotal")
}

// isLegible rejects a row in which what would be read is not what a person sees.
func (r *Reader) isLegible(row *record) bool {
	for f, c := range row.cells {
		var fault message.Message
		switch {
		case c.kind == uncalculatedCell:
			fault = message.New(uncalculated)
		case c.hidden:
			fault = message.New("the column is hidden: show it if it is to be read, and delete it if not")
		case c.struck:
			fault = message.New("the cell is struck through: delete the row if it is not to be paid")
		case c.mayBeStruck:
			fault = message.New("a conditional format may strike the cell through, and its rule cannot be checked: delete the rows that are not to be paid, and clear the rule")
		case len(c.text) > maxCellBytes:
			fault = message.New("the cell is longer than the limit of 1,024 bytes")
		default:
			continue
		}
		r.reject(row.at(field(f)), cnab.CodeFile, fault)
		return false
	}
	return true
}

func (r *Reader) checkTotal(row *record) {
	r.totalRow = row.number
	faultless := len(r.summary.Rejections) == 0 // Otherwise the sum lacks the rows that could not be read.
	total := r.readAmount(row)
	r.addsUp = !faultless || total == r.summary.AmountCents || total == r.summary.AmountCents+r.unread.leftOutCents
	if !r.addsUp && total != 0 {
		r.reject(row.at(amountField), cnab.CodeTotals, message.New("the Total is %s, but the rows above add up to %s", money.Reais(total), money.Reais(r.summary.AmountCents)))
	}
}
