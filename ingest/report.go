package ingest

import (
	"io"
	"iter"
	"slices"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/account"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// MaxBytes is the most that a file or a body may have.
const MaxBytes = 256 << 20

// A Report is all that reading a file once reveals.
type Report struct {
	Kind cnab.Kind `json:"kind"`
	Bank string    `json:"bank"`
	// Accepted is false if the whole file is rejected.
	Accepted    bool  `json:"accepted"`
	Total       int   `json:"total"`
	AmountCents int64 `json:"amountCents"`
	// Refused counts the payments that would be refused on their own.
	Refused int `json:"refused"`
	// Held counts those whose amount or date looks mistyped. Holds has the first of them.
	Held    int              `json:"held"`
	Holds   []format.Problem `json:"holds"`
	BatchID string           `json:"-"`
	Payer   string           `json:"payer,omitzero"`
	Dialect string           `json:"dialect,omitzero"`

	// Problems has those that reject the file, then those that refuse a payment.
	Problems     []format.Problem `json:"problems"`
	MoreProblems int              `json:"moreProblems"`
	Notes        []format.Problem `json:"notes"`
	Lots         []Subtotal       `json:"lots"`
	Methods      []Subtotal       `json:"methods"`
	// Retorno is set if the file is a bank's answer, and so is not accepted.
	Retorno *Retorno `json:"retorno,omitzero"`

	// Missing is what must be given beside the file before it can be accepted.
	Missing format.Missing `json:"-"`
	// Questions must be answered before it can be accepted. Each is among the Problems too.
	Questions []format.Question `json:"questions,omitzero"`

	format    payment.Format
	key       splitter.Key
	debit     splitter.DebitAccount
	given     format.Given
	nsa       int
	payerName string
	truncated bool
	// payers are those that the rows name. account pays the batch, unless noAccount says why none can.
	payers    []splitter.Payer
	account   account.Name
	noAccount error
	// payroll means that some row may be a salary.
	payroll bool
	// firstReference is the seu número of the first row.
	firstReference string
	// readerNotes are the Notes that are about the file itself, and not about what it would pay today.
	readerNotes []format.Problem
}

// A Subtotal counts the payments of a lot, or of a method.
type Subtotal struct {
	Lot         int             `json:"lot,omitzero"`
	Forma       string          `json:"forma,omitzero"`
	Method      splitter.Method `json:"method,omitzero"`
	Count       int             `json:"count"`
	AmountCents int64           `json:"amountCents"`
}

func (s *Subtotal) add(cents int64) {
	s.Count++
	s.AmountCents += cents
}

// Clean reports whether everything in the file would be done as it asks.
func (r *Report) Clean() bool { return len(r.Problems) == 0 && r.Held == 0 }

// Batch describes an accepted file for splitting on a day.
func (r *Report) Batch(day splitter.Date) splitter.Batch {
	return splitter.Batch{ID: r.BatchID, Key: r.key, Total: r.Total, Date: day}
}

// Items streams an accepted file's items, as they would be on a day.
func (r *Report) Items(file io.Reader, day splitter.Date) iter.Seq2[splitter.Item, error] {
	b := &payment.Batch{
		BatchHeader: payment.BatchHeader{Batch: r.Batch(day), Format: r.format, Payer: r.Payer},
		AmountCents: r.AmountCents, Debit: r.debit, GivenDate: r.given.Date, GivenAnswers: r.given.Answers.Query().Encode(), GivenPayroll: r.given.Payroll,
	}
	return splitter.Split(b.Batch, inputs(file, b))
}

// NoteMessages gives each note with its place.
func (r *Report) NoteMessages() []message.Message { return placed(r.Notes) }

func placed(problems []format.Problem) (messages []message.Message) {
	for _, p := range problems {
		messages = append(messages, p.Placed())
	}
	return messages
}

// Format is how an accepted file is written.
func (r *Report) Format() payment.Format { return r.format }

// Truncated reports whether the file stops short, and so may still be growing.
func (r *Report) Truncated() bool { return r.truncated }

func (r *Report) addProblem(p format.Problem) {
	if len(r.Problems) == cnab.MaxProblems {
		r.MoreProblems++
		return
	}
	r.Problems = append(r.Problems, p)
}

// summarize puts the file's own faults first. They have a limit of their own,
// so that no number of refused payments hides them.
func (r *Report) summarize(s *format.Summary) {
	r.Kind, r.Bank, r.Dialect, r.BatchID, r.Payer = s.Kind, s.Bank, s.Dialect, s.BatchID, s.Payer
	r.Total, r.AmountCents, r.Notes, r.nsa, r.truncated = s.Total, s.AmountCents, s.Notes, s.NSA, s.Truncated
	r.Accepted, r.debit, r.Missing, r.Questions = len(s.Rejections) == 0, s.Debit, s.Missing, s.Questions
	r.readerNotes, r.payerName = s.Notes, s.PayerName
	for i := range s.Rejections {
		s.Rejections[i].Rejects = true
	}
	r.Problems = slices.Concat(s.Rejections, r.Problems)
	r.MoreProblems += s.MoreRejections
}

// Rejection is the report on a file that is rejected for something other than its content.
func Rejection(why message.Message) *Report {
	r := &Report{}
	r.summarize(&format.Summary{Kind: cnab.Unknown, Rejections: []format.Problem{format.Problem{}.Because(cnab.CodeFile, why)}})
	return r
}
