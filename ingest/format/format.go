// Package format is what an input format implements. Each format has a
// sub-package, which maps its payments to [splitter.Payment].
package format

import (
	"hash"
	"iter"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// UnknownMethod stands for a method that is not understood, and so is refused.
const UnknownMethod splitter.Method = "unknown"

// A Reader reads one file, once.
type Reader interface {
	Rows() iter.Seq2[*Row, error]
	// Place returns the position in the file of the last row read.
	Place() Problem
	// Summary is valid once Rows has ended.
	Summary() Summary
}

// Given is what an upload says beside the file, for a spreadsheet that does not say it.
type Given struct {
	// Date is that of the rows that have none.
	Date    splitter.Date
	Payer   string
	Answers Answers
	// Account names the bank account that pays, and Payroll marks every payment as a salary. Any
	// format may be given them, and they are no part of any id.
	Account string
	Payroll bool
}

// Missing says what a rejected spreadsheet must be given.
type Missing struct{ Date, Payer, Account bool }

// Options say how a file is read.
type Options struct {
	Given Given
	// Payers lists the CPFs and CNPJs paid for. If empty, any is taken.
	Payers []string
	// UsualPayers, if not empty, takes the place of Payers for a file that names no payer.
	UsualPayers []string
	// TakeTests accepts a file marked as a test.
	TakeTests bool
	// NeedsTotal rejects a CSV that does not end in a Total row, since it may be half a file.
	NeedsTotal bool
	// Digest, if set, is given the content that the batch's ids come from.
	Digest hash.Hash
}

// DefaultPayer is the payer of a file that names none. It is not known if there are several to choose from.
func (o *Options) DefaultPayer() (taxID string, known bool) {
	choices := o.UsualPayers
	if len(choices) == 0 {
		choices = o.Payers
	}
	switch {
	case o.Given.Payer != "" || len(choices) == 0:
		return o.Given.Payer, true
	case len(choices) == 1:
		return choices[0], true
	}
	return "", false
}

// A Row is one payment or instruction as it was read. It is valid until the next.
type Row struct {
	splitter.Input
	Problems []Problem
	// Lot and Forma are set by CNAB alone.
	Lot   int
	Forma string
}

// Refuse adds a problem to the row. The first is the reason that is kept with the payment.
func (r *Row) Refuse(p Problem) {
	r.Problems = append(r.Problems, p)
	if r.Refusal == nil {
		r.Refusal = splitter.Refuse(p.Code, p.Placed())
	}
}

// A Summary is what is known once the whole file has been read.
type Summary struct {
	Kind          cnab.Kind
	Bank, Dialect string
	// If the file is rejected, Payer is empty, and so is BatchID unless the file gives a valid one.
	BatchID, Payer string
	NSA            int
	PayerName      string
	Total          int
	AmountCents    int64
	// Debit is set by a format whose rows do not each have the payer's account.
	Debit splitter.DebitAccount
	// Truncated means that the file stops short, and so may still be growing.
	Truncated bool
	// Rejections are the faults of the file as a whole. MoreRejections counts those not listed.
	Rejections     []Problem
	MoreRejections int
	Notes          []Problem
	Missing        Missing
	// Questions reject a file that is new. They are not among Rejections, since a batch that was
	// accepted before they were asked must still be read.
	Questions []Question
}

// A Problem is an error and its position in the file. In a note, it is only something unusual.
type Problem struct {
	Line    int    `json:"line"`
	Columns string `json:"columns"`
	Field   string `json:"field"`
	// Pointer is the place in a JSON batch.
	Pointer string `json:"pointer,omitzero"`
	// Cell is the place in a spreadsheet, such as C7. Line is then its row, and Field its heading.
	Cell string `json:"cell,omitzero"`
	// Sequence is the payment concerned, or zero for the file.
	Sequence int           `json:"sequence"`
	Code     splitter.Code `json:"code"`
	Message  string        `json:"message"`
	// Why is Message before it is written out. [Problem.Because] sets both.
	Why message.Message `json:"-"`
	// Rejects is set if the whole file is rejected for it.
	Rejects bool `json:"rejects"`

	// Record is the line itself, and From and To the field's columns in it.
	Record   string `json:"-"`
	From, To int    `json:"-"`
}

// Because returns a problem at the same place, with a code and a cause. A note has no code.
func (p Problem) Because(code cnab.Code, why message.Message) Problem {
	p.Code, p.Message, p.Why = splitter.Code(code), why.String(), why
	return p
}

// FieldName returns the Field. A CNAB field's name is translated, and a heading or a key is the user's own.
func (p Problem) FieldName() message.Message {
	if p.Columns != "" {
		return message.Term(p.Field)
	}
	return message.Verbatim(p.Field)
}

// Placed gives the place and the cause on one line, as in "cell C7 (Valor): the amount is missing".
func (p Problem) Placed() message.Message { return message.Join(": ", p.place(), p.Why) }

func (p Problem) place() message.Message {
	switch {
	case p.Pointer != "":
		return message.Verbatim(p.Pointer)
	case p.Cell != "" && p.Field != "":
		return message.New("cell %s (%s)", p.Cell, p.Field)
	case p.Cell != "":
		return message.New("cell %s", p.Cell)
	case p.Columns != "":
		return message.New("line %d, columns %s (%s)", p.Line, p.Columns, p.FieldName())
	case p.Line > 0:
		return message.New("line %d", p.Line)
	}
	return message.New("the file")
}

// Place names the position in English, in the way of the file's format.
func (p Problem) Place() string { return p.place().String() }

// String is [Problem.Placed] in English.
func (p Problem) String() string { return p.Place() + ": " + p.Message }
