package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/message"
)

// maxMarks is how many of a column's texts a question quotes.
const maxMarks = 6

// unreadColumns is what the columns that are not read have shown so far.
type unreadColumns struct {
	columns []*unreadColumn
	// amountIsFinal means that the amount's own heading says so, as Valor líquido does.
	amountIsFinal bool
	// leftOutCents is the sum of the rows that were left out, which a Total may include.
	leftOutCents int64
	leftOutRows  int
}

// A leaveOut is an answer that leaves rows out: those with a mark, or else all that are in doubt.
type leaveOut struct {
	mark   string
	byMark bool
	// A row that several answers match is among the rows of only the first.
	matched bool
	rows    rowList
}

// columnName avoids a heading that an answer could not be told from, since "=" starts a mark.
func columnName(at place) string {
	if markOf(at.heading) != "" && !strings.Contains(at.heading, "=") && len(at.heading) <= maxCellBytes {
		return at.heading
	}
	letter, _ := excelize.ColumnNumberToName(at.column) // Past XFD there is none, and so no way to answer.
	return letter
}

func (u *unreadColumn) isCalled(name string) bool { return markOf(name) == markOf(u.name) }

// isInDoubt passes over a column that is not in use, such as an Aprovado that nobody has filled in.
func (u *unreadColumn) isInDoubt() bool { return u.doubted.count > 0 && u.filled }

// watchUnread runs once the headings are known. It makes the column that was chosen the amount's.
func (r *Reader) watchUnread(headings *line) {
	c := r.columns
	if name := r.options.Given.Answers.Pay; name != "" {
		r.payColumn(headings, name)
	}
	r.unread.amountIsFinal = finalHeading.MatchString(folded(c.of[amountField].heading))
	for _, heading := range headings.cells {
		if at := c.unread[heading.column]; at != nil {
			r.watch(*at)
		}
	}
}

func (r *Reader) payColumn(headings *line, name string) {
	c, former := r.columns, r.columns.of[amountField]
	var named []place
	for _, heading := range headings.cells {
		at := place{headings.number, heading.column, heading.text}
		if markOf(columnName(at)) == markOf(name) && (at == former || c.unread[at.column] != nil) {
			named = append(named, at)
		}
	}
	if len(named) != 1 {
		r.reject(place{row: headings.number}, cnab.CodeFile, message.New("the answer is to pay the column %q, but not exactly one column of amounts has that heading", name))
		return
	}
	if c.has(amountField) {
		delete(c.fields, former.column)
		c.unread[former.column] = &former
	}
	chosen := named[0]
	delete(c.unread, chosen.column)
	c.of[amountField], c.fields[chosen.column] = chosen, amountField
}

// watch starts on a column, with the answers that name it.
func (r *Reader) watch(at place) {
	answers := r.options.Given.Answers
	u := &unreadColumn{at: at, name: columnName(at), foldedHeading: folded(at.heading), role: roleOf(at.heading)}
	u.ignored = slices.ContainsFunc(answers.Ignore, u.isCalled)
	for _, answer := range answers.LeaveOut {
		if name, mark, byMark := strings.Cut(answer, "="); u.isCalled(name) {
			u.leaveOuts = append(u.leaveOuts, &leaveOut{mark: mark, byMark: byMark})
		}
	}
	if u.ignored || len(u.leaveOuts) > 0 {
		r.columns.unread[at.column] = nil // The answer's own note says more than that it is not read.
	}
	r.unread.columns = append(r.unread.columns, u)
}

// leavesOut reports whether an answer leaves a payment's row out.
func (r *Reader) leavesOut(row *record) bool {
	var first *leaveOut
	for _, u := range r.unread.columns {
		text := row.cellIn(u.at.column).text
		u.filled = u.filled || markOf(text) != ""
		for _, out := range u.leaveOuts {
			if out.byMark && markOf(text) == markOf(out.mark) || !out.byMark && u.doubtsDebt(text) {
				out.matched, first = true, cmp.Or(first, out)
			}
		}
	}
	if first == nil {
		return false
	}
	first.rows.add(row.number)
	r.readPayer(row) // It may be the only row that names the payer.
	amount, _ := readAmount(&row.cells[amountField])
	r.unread.leftOutCents = min(r.unread.leftOutCents+max(0, min(amount.cents, maxAmountCents)), cnab.MaxTotalCents)
	r.unread.leftOutRows++
	return true
}

// gatherDoubts looks at the unread cells of a row that is to be paid.
func (r *Reader) gatherDoubts(row *record) {
	for _, u := range r.unread.columns {
		switch text := row.cellIn(u.at.column).text; {
		case u.ignored:
		case u.doubtsDebt(text):
			u.doubted.add(row.number)
			isKnown := slices.ContainsFunc(u.marks, func(m string) bool { return markOf(m) == markOf(text) })
			if !isKnown && len(u.marks) < maxMarks {
				u.marks = append(u.marks, text[:min(len(text), maxCellBytes)])
			}
		case u.holdsAmounts() && r.doubtsAmount(u, row):
			u.doubted.add(row.number)
		}
	}
}

// checkMergedMarks rejects a mark that is shown across several rows, since only the first of them has it.
func (r *Reader) checkMergedMarks(a area) {
	for _, u := range r.unread.columns {
		if len(u.leaveOuts) > 0 && a.left == u.at.column && a.top < a.bottom && a.bottom > u.at.row {
			r.reject(place{a.top, a.left, u.at.heading}, cnab.CodeFile, message.New(mergedCell))
		}
	}
}

// finishUnread asks about the doubts that remain, and notes what each answer has done.
func (r *Reader) finishUnread() {
	answers := r.options.Given.Answers
	var notes []format.Problem
	if answers.Pay != "" {
		notes = append(notes, problem(r.columns.of[amountField], "", message.New("this column is the one that is paid, as was answered")))
	}
	// Beside a Líquido, a question about Desconto would only suggest paying the gross amount.
	asksForNet := slices.ContainsFunc(r.unread.columns, func(u *unreadColumn) bool { return u.role == netRole && u.isInDoubt() })
	for _, u := range r.unread.columns {
		if u.isInDoubt() && (u.role != adjustmentRole || !asksForNet) {
			r.summary.Questions = append(r.summary.Questions, r.questionOn(u))
		}
		for _, out := range u.leaveOuts {
			switch {
			case out.rows.count > 0 && out.byMark:
				notes = append(notes, problem(u.at, "", message.New("the rows marked %q are left out, as was answered: %s (%d in all)", out.mark, out.rows.String(), out.rows.count)))
			case out.rows.count > 0:
				notes = append(notes, problem(u.at, "", message.New("the rows that this column puts in doubt are left out, as was answered: %s (%d in all)", out.rows.String(), out.rows.count)))
			case out.byMark && !out.matched && !u.asksAboutAnyMark(): // A mistyped mark would have its rows paid with the rest.
				r.reject(u.at, cnab.CodeFile, message.New("the answer is to leave out the rows marked %q, but there are none", out.mark))
			}
		}
		if u.ignored {
			notes = append(notes, problem(u.at, "", message.New("this column does not matter to the rows that are paid, as was answered")))
		}
	}
	// They come first, and whatever the limit, since they are the batch's record of the answers.
	r.summary.Notes = append(notes, r.summary.Notes...)

	names := slices.Clone(answers.Ignore)
	for _, answer := range answers.LeaveOut {
		name, _, _ := strings.Cut(answer, "=")
		names = append(names, name)
	}
	for _, name := range names {
		if !slices.ContainsFunc(r.unread.columns, func(u *unreadColumn) bool { return u.isCalled(name) }) {
			r.reject(place{}, cnab.CodeFile, message.New("an answer names the column %q, which is not among those that are not read", name))
		}
	}
}

func (r *Reader) questionOn(u *unreadColumn) format.Question {
	q := format.Question{Column: u.name, Rows: u.doubted.String(), Marks: u.marks}
	amount := columnName(r.columns.of[amountField])
	switch {
	case len(u.marks) > 0:
		var quoted []string
		for _, mark := range u.marks {
			quoted = append(quoted, strconv.Quote(mark))
		}
		q.Problem = problem(u.at, cnab.CodeFile, message.New("this column may say that rows are not to be paid: %s, marked %s. Delete them, or answer with --leave-out %q or --ignore-column %q (in the API, leaveOut or ignoreColumn)", q.Rows, strings.Join(quoted, ", "), u.name, u.name))
	case u.role == adjustmentRole:
		q.Payable = []string{amount}
		q.Problem = problem(u.at, cnab.CodeAmount, message.New("this column may change the amount of rows: %s. It is never added or subtracted: name the column that has what is due, as with --pay-column %q (in the API, payColumn)", q.Rows, amount))
	default:
		q.Payable = []string{u.name, amount}
		q.Problem = problem(u.at, cnab.CodeAmount, message.New("this column has another amount in rows: %s. Which is to be paid? Remove the other, or answer with --pay-column %q or --pay-column %q (in the API, payColumn)", q.Rows, u.name, amount))
	}
	return q
}
