// Package sheet reads a spreadsheet, as CSV or XLSX, as a batch of payments, and writes the
// spreadsheets that people fill in.
//
// A doubt about an amount, a date, the payer or which rows count rejects the file, since
// the batch's total or its identity would be a guess. A doubt about one payee refuses that row.
package sheet

import (
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"iter"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Kind is the kind of a spreadsheet, beside those that cnab knows.
const Kind cnab.Kind = "spreadsheet"

// errStopped ends the reading with nothing to report.
var errStopped = errors.New("nothing more to read")

// An unreadable is a fault of the file that ends the reading.
type unreadable struct {
	why message.Message
	row int
	// short means that the rest of the file may be yet to come.
	short bool
}

func (u *unreadable) Error() string { return u.why.String() }

// A Reader reads one spreadsheet, in one pass. What only the whole sheet can settle is
// read in the one way that could be accepted, and is checked at the end.
type Reader struct {
	options     format.Options
	scan        func(visitor) error
	maxPayments int
	yield       func(*format.Row, error) bool

	// titles are the rows above the headings. columns is nil until those are found.
	titles  []line
	columns *columns
	// first and last are the rows of the first and the latest payment, and totalRow that of the Total.
	first, last, totalRow int
	// addsUp means that the Total row has the sum of the rows above it, or that a fault hides their sum.
	addsUp  bool
	unread  unreadColumns
	amounts amounts
	dates   dates
	banks   banks
	payer   string
	summary format.Summary
}

// NewCSVReader returns a Reader of a file for which [IsCSV] is true.
func NewCSVReader(r io.Reader, options format.Options) *Reader {
	return &Reader{options: options, maxPayments: splitter.MaxPayments, scan: func(v visitor) error { return scanCSV(r, v) }}
}

// NewXLSXReader returns a Reader of a file for which [IsWorkbook] is true.
func NewXLSXReader(r io.Reader, options format.Options) *Reader {
	options.NeedsTotal = false // Half a workbook does not open.
	return &Reader{options: options, maxPayments: MaxWorkbookPayments, scan: func(v visitor) error { return scanXLSX(r, v) }}
}

// Rows implements [format.Reader].
func (r *Reader) Rows() iter.Seq2[*format.Row, error] {
	return func(yield func(*format.Row, error) bool) {
		r.yield = yield
		var fault *unreadable
		switch err := r.scan(r); {
		case err == nil:
			r.finish()
		case errors.As(err, &fault):
			r.summary.Truncated = fault.short && len(r.summary.Rejections) == 0
			// The reason that reading stopped is listed even past the limit.
			r.summary.Rejections = append(r.summary.Rejections, problem(place{row: fault.row}, cnab.CodeFile, fault.why))
		case !errors.Is(err, errStopped):
			yield(nil, err)
		}
	}
}

func (r *Reader) visitRow(l *line) error {
	if r.columns == nil {
		return r.seekHeadings(l)
	}
	row := r.recordOf(l)
	if !r.isPayment(row) {
		return nil
	}
	if r.summary.Total == r.maxPayments {
		return &unreadable{row: l.number, why: message.New("the spreadsheet has more than the limit of %s payments: send it in parts", message.Count(r.maxPayments))}
	}
	r.gatherDoubts(row)
	r.summary.Total++
	r.first, r.last = cmp.Or(r.first, l.number), l.number
	read := r.readPayment(row)
	if read.Payment.AmountCents > cnab.MaxTotalCents-r.summary.AmountCents {
		return &unreadable{row: l.number, why: message.New("the amounts add up to more than a batch can hold")}
	}
	r.summary.AmountCents += read.Payment.AmountCents
	if !r.yield(read, nil) {
		return errStopped
	}
	return nil
}

const mergedCell = "the cell is merged with others: unmerge it, and fill in each row"

// visitMerge rejects merged payments: all but the first of the cells are empty, whatever they show.
func (r *Reader) visitMerge(a area) {
	r.checkMergedMarks(a)
	if r.first == 0 || a.bottom < r.first || a.top > r.last {
		return
	}
	for column := range r.columns.fields {
		if a.left <= column && column <= a.right {
			r.reject(place{row: a.top, column: a.left}, cnab.CodeFile, message.New(mergedCell))
			return
		}
	}
}

func (r *Reader) visitUnreadSheet(note message.Message) { r.note(place{}, note) }

// finish checks what only the whole sheet can tell.
func (r *Reader) finish() {
	// The faults of half a file are no reason to answer early: its last row may be cut.
	r.summary.Truncated = r.options.NeedsTotal && r.columns != nil && !r.addsUp
	switch {
	case r.columns == nil:
		r.rejectForHeadings()
		return
	case r.summary.Total == 0 && r.unread.leftOutRows > 0:
		r.reject(place{}, cnab.CodeFile, message.New("the answers leave out every row, so there is nothing to pay"))
		return
	case r.summary.Total == 0 && len(r.summary.Rejections) == 0:
		r.reject(place{}, cnab.CodeFile, message.New("the spreadsheet has no payments under its headings"))
		return
	case r.options.NeedsTotal && r.totalRow == 0:
		r.reject(place{}, cnab.CodeNoTrailer,
			message.New("a CSV in the inbox must end in a Total row, which shows that it is whole: add one, or save it as XLSX"))
	}
	r.finishUnread()
	r.finishAmounts()
	r.finishDates()
	r.finishBanks()
	r.finishPayer()
}

func (r *Reader) reject(at place, code cnab.Code, why message.Message) {
	if len(r.summary.Rejections) == cnab.MaxProblems {
		r.summary.MoreRejections++
		return
	}
	r.summary.Rejections = append(r.summary.Rejections, problem(at, code, why))
}

func (r *Reader) note(at place, why message.Message) {
	if len(r.summary.Notes) < cnab.MaxProblems {
		r.summary.Notes = append(r.summary.Notes, problem(at, "", why))
	}
}

// Place implements [format.Reader].
func (r *Reader) Place() format.Problem {
	return format.Problem{Line: r.last, Sequence: r.summary.Total}
}

// Summary implements [format.Reader].
func (r *Reader) Summary() format.Summary {
	summary := r.summary
	summary.Kind = Kind
	if len(summary.Rejections) > 0 {
		return summary
	}
	summary.Payer = r.payer
	if r.options.Digest != nil {
		summary.BatchID = "sheet-" + hex.EncodeToString(r.options.Digest.Sum(nil)[:10])
	}
	return summary
}
