package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A role is what a column that is not read seems to say about its rows. Its heading tells which.
type role int

const (
	remarkRole     role = iota // any other column, of which only a remark such as "pago" or "não pagar" counts
	statusRole                 // Situação
	doneRole                   // Pago?, Pago em: what is filled in is not owed
	consentRole                // Pagar?, Aprovado: what is not filled in is not owed
	currencyRole               // Moeda
	operationRole              // Tipo de movimento
	netRole                    // Líquido
	otherSumRole               // Total, Valor corrigido: it may be the amount, unless that is called final
	grossRole                  // Bruto
	adjustmentRole             // Desconto, Juros
)

// maxMarkBytes is more than any word that a column of remarks is searched for.
const maxMarkBytes = 60

// An unreadColumn gives nothing to a payment, but is watched for what would change the payment.
type unreadColumn struct {
	at place
	// name is what an answer calls the column.
	name          string
	foldedHeading string
	role          role
	filled        bool

	// doubted are the rows that the column would change, and marks the first of its texts in them.
	doubted rowList
	marks   []string

	ignored   bool
	leaveOuts []*leaveOut
}

func roleOf(heading string) role {
	text := folded(heading)
	if f, known := fieldOf(heading); known && f == amountField {
		return netRole
	}
	for _, r := range roleHeadings {
		if r.heading.MatchString(text) {
			return r.role
		}
	}
	return remarkRole
}

func (u *unreadColumn) holdsAmounts() bool { return u.role >= netRole }

// asksAboutAnyMark reports whether a mark that no answer has left out is sure to raise a question.
func (u *unreadColumn) asksAboutAnyMark() bool {
	return !u.ignored && u.role != remarkRole && !u.holdsAmounts()
}

// markOf is a text as it is compared. One that has no words, such as ✓, stands for itself, and a dash is a blank.
func markOf(text string) string {
	return cmp.Or(folded(text), strings.ToLower(strings.Trim(text, "-–— ")))
}

// doubtsDebt reports whether a cell of this column may say that its row is not to be paid as it is.
func (u *unreadColumn) doubtsDebt(text string) bool {
	if u.role == remarkRole && len(text) > maxMarkBytes {
		text = text[:maxMarkBytes]
	}
	switch mark := markOf(text); {
	case mark == "":
		return u.role == consentRole
	case u.role == statusRole:
		return !owedMark.MatchString(mark)
	case u.role == doneRole:
		return !noMark.MatchString(mark) && !owedMark.MatchString(mark)
	case u.role == consentRole:
		return !yesMark.MatchString(mark)
	case u.role == currencyRole:
		return !reaisMark.MatchString(mark)
	case u.role == operationRole:
		return !payingMark.MatchString(mark)
	default:
		return notOwedMark.MatchString(mark) || notOwedOpening.MatchString(text) ||
			settledPhrase.MatchString(mark) || settledPhrase.MatchString(u.foldedHeading+mark)
	}
}

// doubtsAmount reports whether a cell of this column may say that another amount is due than the row's.
func (r *Reader) doubtsAmount(u *unreadColumn, row *record) bool {
	c := row.cellIn(u.at.column)
	text := insideEquals(c.text)
	switch {
	case r.options.Given.Answers.Pay != "" || !r.columns.has(amountField):
		return false
	case u.role == netRole: // Even a dash counts, since an accounting format shows a net of zero as one.
		return !sameAmount(*c, row.cells[amountField])
	case u.role == otherSumRole && !r.unread.amountIsFinal:
		return figure.MatchString(text) && !sameAmount(*c, row.cells[amountField])
	case u.role == adjustmentRole && !r.unread.amountIsFinal:
		return figure.MatchString(text) && strings.ContainsAny(text, "123456789") && !r.isAdjusted(row)
	}
	return false
}

// isAdjusted reports whether a row shows that its amount already has the discounts and the
// additions in it: the amount is the same as a net one, or is not the same as a gross one.
func (r *Reader) isAdjusted(row *record) bool {
	return slices.ContainsFunc(r.unread.columns, func(u *unreadColumn) bool {
		c, amount := row.cellIn(u.at.column), row.cells[amountField]
		return u.role == netRole && sameAmount(*c, amount) || u.role == grossRole && figure.MatchString(c.text) && !sameAmount(*c, amount)
	})
}

// figure matches an amount or a percentage, even one that could not be paid, such as (300,00).
var figure = regexp.MustCompile(`^[-−+( ]*(?:[A-Z]{0,2}\$|[A-Z]{3})?[-−+( ]*\d[\d., ]*(?:[eE]-?\d+)?[-%) ]*(?i:reais)?$`)

func sameAmount(a, b cell) bool {
	a.text, b.text = insideEquals(a.text), insideEquals(b.text)
	x, xFault := readAmount(&a)
	y, yFault := readAmount(&b)
	return a.text == b.text || xFault.IsZero() && yFault.IsZero() && x.cents == y.cents
}

// cellIn returns an empty cell if the row has nothing in that column.
func (l *line) cellIn(column int) *cell {
	if i, found := slices.BinarySearchFunc(l.cells, column, func(c cell, column int) int { return c.column - column }); found {
		return &l.cells[i]
	}
	return &cell{}
}
