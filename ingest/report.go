// Package ingest holds the two doors, the inbox and POST /remittances, and the
// one path by which both accept a batch. It also has the only mapping from
// CNAB and from JSON to a [splitter.Payment].
package ingest

import (
	"crypto/sha256"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// MaxBytes is the most that a file or a body may have.
const MaxBytes = 256 << 20

// KindJSON is the kind of a JSON batch, beside those that cnab knows.
const KindJSON cnab.Kind = "json"

// A Report is all that reading a file once reveals.
type Report struct {
	Kind cnab.Kind `json:"kind"`
	Bank string    `json:"bank"`
	// Accepted is false if the whole file is rejected.
	Accepted    bool  `json:"accepted"`
	Total       int   `json:"total"`
	AmountCents int64 `json:"amountCents"`
	// Refused counts the payments that would be refused on their own.
	Refused int    `json:"refused"`
	BatchID string `json:"-"`
	Payer   string `json:"payer,omitzero"`
	Dialect string `json:"dialect,omitzero"`

	// Problems has those that reject the file, then those that refuse a payment.
	Problems     []Problem  `json:"problems"`
	MoreProblems int        `json:"moreProblems"`
	Notes        []Problem  `json:"notes"`
	Lots         []Subtotal `json:"lots"`
	Methods      []Subtotal `json:"methods"`

	format    payment.Format
	digest    [sha256.Size]byte
	nsa       int
	truncated bool
	// refusals and rejections are bounded apart, so that neither hides the other.
	refusals, rejections []Problem
}

// A Problem is a fault, or in a note an oddity, and its place.
type Problem struct {
	Line    int    `json:"line"`
	Columns string `json:"columns"`
	Field   string `json:"field"`
	// Pointer is the place in a JSON batch.
	Pointer string `json:"pointer,omitzero"`
	// Sequence is the payment concerned, or zero for the file.
	Sequence int           `json:"sequence"`
	Code     splitter.Code `json:"code"`
	Message  string        `json:"message"`
	// Rejects is set if the whole file is rejected for it.
	Rejects bool `json:"rejects"`

	record   string
	from, to int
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

// Clean reports whether everything in the file would be taken.
func (r *Report) Clean() bool { return len(r.Problems) == 0 }

// Batch describes an accepted file for splitting on a day.
func (r *Report) Batch(day splitter.Date) splitter.Batch {
	return splitter.Batch{ID: r.BatchID, Key: splitter.NewKey(r.Payer, r.BatchID, r.digest), Total: r.Total, Date: day}
}

// Format is how an accepted file is written.
func (r *Report) Format() payment.Format { return r.format }

func (r *Report) reject(p Problem) {
	p.Rejects = true
	r.keep(&r.rejections, p)
}

func (r *Report) keep(list *[]Problem, p Problem) {
	if len(*list) == cnab.MaxProblems {
		r.MoreProblems++
		return
	}
	*list = append(*list, p)
}

func (r *Report) close() {
	r.Accepted = len(r.rejections) == 0
	r.Problems = append(r.rejections, r.refusals...) //nolint:gocritic // The parts are not used again.
}

func rejection(message string) *Report {
	r := &Report{Kind: cnab.Unknown}
	r.reject(Problem{Code: splitter.Code(cnab.CodeFile), Message: message})
	r.close()
	return r
}
