package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/message"
)

// maxTitleRows is how many filled rows may stand above the headings.
const maxTitleRows = 50

const noAmounts = "the headings have no column for the amount: call it Valor"

// mayBeDigit matches a heading that must not be passed over, since an account without its digit is another account.
var mayBeDigit = regexp.MustCompile(`^(dig|dv|dac)|(digito|digit|dig|dv|dac)$`)

// destinationFields are those that say where the money goes.
var destinationFields = []field{keyField, qrCodeField, accountField, barcodeField}

// columns is what the row of headings says.
type columns struct {
	// of gives each field's heading, which has no column if the sheet lacks it.
	of     [fieldCount]place
	fields map[int]field
	// unread has the other columns, each with its heading until that has been noted.
	unread map[int]*place
	// last is the column of the last heading, and width that of the row in a CSV.
	last, width int
	// payroll is the column that marks salaries, or zero.
	payroll int
}

func (c *columns) has(f field) bool { return c.of[f].column > 0 }

// fieldsIn lists the fields that a row would name if it were the headings.
func fieldsIn(l *line) []field {
	var fields []field
	for _, c := range l.cells {
		if f, ok := fieldOf(c.text); ok {
			fields = append(fields, f)
		}
	}
	return fields
}

func (r *Reader) seekHeadings(l *line) error {
	headings := r.withUpperHeadings(l)
	fields := fieldsIn(headings)
	named := func(f field) bool { return slices.Contains(fields, f) }
	if named(amountField) && (slices.ContainsFunc(destinationFields, named) || named(revenueField)) || named(barcodeField) && len(fields) > 1 {
		return r.readHeadings(headings)
	}
	if above := r.loneBarcodeHeading(l); above != nil && len(fields) == 0 {
		r.titles = r.titles[:len(r.titles)-1]
		if err := r.readHeadings(above); err != nil {
			return err
		}
		return r.visitRow(l)
	}
	if len(r.titles) == maxTitleRows {
		r.rejectForHeadings()
		return errStopped
	}
	title := *l
	title.cells = slices.Clone(l.cells)
	r.titles = append(r.titles, title)
	return nil
}

// loneBarcodeHeading returns the row above l, if it has a heading for barcodes under which l has
// digits. Without those, "Código de barras" may be only a title.
func (r *Reader) loneBarcodeHeading(l *line) *line {
	if len(r.titles) == 0 {
		return nil
	}
	above := r.titles[len(r.titles)-1]
	for _, heading := range above.cells {
		under := func(c cell) bool { return c.column == heading.column && strings.ContainsAny(c.text, "0123456789") }
		if f, known := fieldOf(heading.text); known && f == barcodeField && slices.ContainsFunc(l.cells, under) {
			return &above
		}
	}
	return nil
}

func (r *Reader) readHeadings(l *line) error {
	c := &columns{fields: map[int]field{}, unread: map[int]*place{}, width: l.width}
	r.columns = c
	for _, heading := range l.cells {
		at := place{l.number, heading.column, heading.text}
		c.last = at.column
		if isPayrollHeading[folded(heading.text)] {
			c.payroll = at.column
		}
		f, known := fieldOf(heading.text)
		known = known && !isAnotherDocument(heading.text, l) && (!f.isForTaxes() || slices.Contains(fieldsIn(l), revenueField))
		switch {
		case !known && mayBeDigit.MatchString(folded(heading.text)):
			r.reject(at, cnab.CodeFile, message.New("this may be a check digit: call it Dígito da conta or Dígito da agência, or remove it"))
		case !known, f == amountField && c.has(f): // Of two amounts, the person is asked which to pay.
			c.unread[at.column] = &at
		case f == reasonField:
			c.unread[at.column] = nil
		case c.has(f):
			r.reject(at, cnab.CodeFile, message.New("this column and %q, in cell %s, are for the same thing: remove or rename one", c.of[f].heading, c.of[f].cellName()))
		default:
			c.of[f], c.fields[at.column] = at, f
		}
	}
	r.watchUnread(l)
	if !c.has(amountField) {
		r.checkNoAmounts(l)
	}
	r.checkAccountHeadings()
	r.checkTitles()
	if len(r.summary.Rejections) > 0 {
		return errStopped
	}
	return nil
}

// checkNoAmounts lets barcodes give their own amounts, unless a column that is not known may hold others.
func (r *Reader) checkNoAmounts(l *line) {
	for _, heading := range l.cells {
		if at := r.columns.unread[heading.column]; at != nil && !isRemarkHeading[folded(heading.text)] {
			r.reject(*at, cnab.CodeFile, message.New(noAmounts))
			return
		}
	}
	r.note(place{row: l.number}, message.New("there is no column Valor, so each barcode is paid at its face value, with no interest or discount"))
}

func (r *Reader) checkAccountHeadings() {
	c := r.columns
	digit, account := c.of[accountDigitField], c.of[accountField]
	namesAccount := strings.Contains(folded(digit.heading), "conta") || strings.Contains(folded(digit.heading), "account")
	if c.has(branchField) && digit.column == c.of[branchField].column+1 && !namesAccount {
		r.reject(digit, cnab.CodeFile, message.New("this may be the branch's digit or the account's: call it Dígito da agência or Dígito da conta"))
	}
	// A bank's own template leaves out the bank, and nothing in the file says whose it is.
	onlyAccounts := c.has(accountField) && !c.has(keyField) && !c.has(qrCodeField) && !c.has(barcodeField)
	if onlyAccounts && (!c.has(branchField) || !c.has(bankField) && !c.has(ispbField) && !c.has(methodField)) {
		r.reject(account, cnab.CodeFile,
			message.New("an account needs its bank and its branch: add the columns Banco and Agência (at Inter, they are 077 and 0001)"))
	}
}

// checkTitles finds the payments that sorting has moved above the headings.
func (r *Reader) checkTitles() {
	for i := range r.titles {
		row := r.columns.record(&r.titles[i])
		if _, fault := readAmount(&row.cells[amountField]); fault.IsZero() && row.hasDestination() {
			r.reject(place{row: row.number}, cnab.CodeFile, message.New("this row looks like a payment, but is above the headings: move it below them"))
		}
	}
	r.titles = nil
}

// rejectForHeadings says what the likeliest row of headings lacks.
func (r *Reader) rejectForHeadings() {
	var best []field
	var at place
	for i := range r.titles {
		if fields := fieldsIn(&r.titles[i]); len(fields) > len(best) {
			best, at.row = fields, r.titles[i].number
		}
	}
	switch {
	case len(best) == 0:
		r.reject(at, cnab.CodeFile, message.New("the spreadsheet has no row of headings, such as Nome, CPF/CNPJ, Valor, Data and Chave PIX: start from the template"))
	case !slices.Contains(best, amountField):
		r.reject(at, cnab.CodeFile, message.New(noAmounts))
	default:
		r.reject(at, cnab.CodeFile, message.New("the headings have no column for where the money goes: add Chave PIX, or Banco, Agência and Conta, or Código de barras"))
	}
}
