package format

import "net/url"

// The names of the answers in a query or a form.
const (
	PayColumn    = "payColumn"
	LeaveOut     = "leaveOut"
	IgnoreColumn = "ignoreColumn"
)

// Answers say what to make of a spreadsheet's columns that are not read, and yet seem to change
// what a row means. A column is named by its heading, or by its letter if it has none.
type Answers struct {
	// Pay is the column that has the amounts.
	Pay string
	// LeaveOut has the rows that are not paid. "Status=pago" stands for those with that mark,
	// and "Status" for all those that the column puts in doubt.
	LeaveOut []string
	// Ignore has the columns that do not matter, but for the rows in LeaveOut.
	Ignore []string
}

// AnswersOf reads what [Answers.Query] writes, and passes over any other parameter.
func AnswersOf(query url.Values) Answers {
	return Answers{Pay: query.Get(PayColumn), LeaveOut: query[LeaveOut], Ignore: query[IgnoreColumn]}
}

// Query returns the answers as they travel with an upload, and as the journal keeps them.
func (a Answers) Query() url.Values {
	query := url.Values{LeaveOut: a.LeaveOut, IgnoreColumn: a.Ignore}
	if a.Pay != "" {
		query.Set(PayColumn, a.Pay)
	}
	return query
}

// IsZero reports whether nothing was answered.
func (a Answers) IsZero() bool { return a.Pay == "" && len(a.LeaveOut)+len(a.Ignore) == 0 }

// A Question is about a column that seems to change what some rows mean. A file is rejected while it has one.
type Question struct {
	// Problem tells it in words, with the ways to answer.
	Problem Problem `json:"-"`
	Column  string  `json:"column"`
	// Rows lists the first of those in doubt, as in "3-5, 9".
	Rows string `json:"rows"`
	// Marks are the first few texts for which rows may be left out. A question about amounts has none.
	Marks []string `json:"marks,omitzero"`
	// Payable are the columns that may have the amounts. A question about marks has none.
	Payable []string `json:"payable,omitzero"`
}
