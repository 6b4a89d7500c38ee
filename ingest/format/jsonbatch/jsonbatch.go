// Package jsonbatch reads a batch of payments written as JSON.
package jsonbatch

import (
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/normalize"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Kind is the kind of a JSON batch, beside those that cnab knows.
const Kind cnab.Kind = "json"

var batchIDPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// errStopped ends the walk with no syntax error to report.
var errStopped = errors.New("nothing more to read")

// A Reader reads one batch.
type Reader struct {
	*walker
	options format.Options

	batchID, payer string
	debit          splitter.DebitAccount
	// namesPayer means that the batch has a tax id for its payer, valid or not.
	namesPayer  bool
	total       int
	amountCents int64
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader, options format.Options) *Reader {
	return &Reader{walker: newWalker(r), options: options}
}

// Rows implements [format.Reader].
func (r *Reader) Rows() iter.Seq2[*format.Row, error] {
	return func(yield func(*format.Row, error) bool) {
		given, ok := r.object(func(key string) bool {
			switch key {
			case "batchId":
				r.readBatchID()
			case "payer":
				r.readPayer()
			case "payments":
				r.readPayments(yield)
			default:
				return false
			}
			return true
		})
		if ok {
			r.require(given, "", "batchId", "payments")
			r.finishPayer()
			if _, err := r.ReadToken(); !errors.Is(err, io.EOF) {
				r.fault("", cnab.CodeFile, message.New("there is more after the batch's closing brace"))
			}
		}
		if r.counter.err != nil && !errors.Is(r.stopErr, errStopped) {
			yield(nil, r.counter.err)
		}
	}
}

func (r *Reader) readBatchID() {
	faults := len(r.rejections)
	r.text(&r.batchID)
	if !r.sawNull && faults == len(r.rejections) && !batchIDPattern.MatchString(r.batchID) {
		r.fault("", cnab.CodeControl, message.New("found %q, expected 1 to 64 letters, digits, dots, hyphens or underscores, starting with a letter or digit", r.batchID))
	}
}

func (r *Reader) readPayments(yield func(*format.Row, error) bool) {
	if r.null() || !r.enter('[', message.New("an array of payments")) {
		return
	}
	var row format.Row
	for r.more() {
		r.counter.paymentBytes = 0
		row = format.Row{}
		wellFormed := r.readPayment(&row.Details)
		r.total++
		if r.total > splitter.MaxPayments || row.Payment.AmountCents > cnab.MaxTotalCents-r.amountCents {
			r.stopErr = errTooMany
			return
		}
		r.amountCents += row.Payment.AmountCents
		if !wellFormed {
			continue
		}
		r.normalize(&row)
		if !yield(&row, nil) {
			r.stopErr = errStopped
			return
		}
	}
	if r.total == 0 {
		r.fault("", cnab.CodeFile, message.New("the batch has no payments"))
	}
}

func (r *Reader) normalize(row *format.Row) {
	for _, fault := range normalize.Payment(&row.Payment, r.options.Digest) {
		row.Refuse(r.at(fault.Pointer).Because(fault.Code, fault.Why))
	}
}

// readPayment reports whether the payment has the right shape.
func (r *Reader) readPayment(d *splitter.Details) bool {
	p := &d.Payment
	faults := len(r.rejections) + r.moreRejections
	var payee keys
	given, ok := r.object(func(key string) bool {
		switch key {
		case "amountCents":
			r.cents(&p.AmountCents, 1)
		case "payroll":
			r.boolean(&d.Payroll)
		case "payee":
			if !r.null() {
				payee, _ = r.object(func(key string) bool { return r.textInto(payeeField(p, key)) })
			}
		case "tax":
			if !r.null() {
				p.Tax = r.readTax()
			}
		default:
			return r.textInto(paymentField(p, key))
		}
		return true
	})
	if ok {
		r.require(given, "", "method", "amountCents")
		p.Method = splitter.Method(strings.ToLower(strings.TrimSpace(string(p.Method))))
		r.requireDestination(p.Method, given, payee)
	}
	return ok && faults == len(r.rejections)+r.moreRejections
}

func (r *Reader) requireDestination(method splitter.Method, given, payee keys) {
	switch method {
	case splitter.Boleto, splitter.Bill:
		r.require(given, "", "barcode")
	case splitter.TaxSlip:
		r.require(given, "", "tax")
	case splitter.Pix, splitter.TED, splitter.Transfer:
		switch {
		case method == splitter.Pix && (slices.Contains(given, "qrCode") || slices.Contains(payee, "pixKey")):
		case !slices.Contains(given, "payee"):
			r.require(given, "", "payee")
		case method == splitter.Pix && !slices.Contains(payee, "account"):
			r.require(payee, "/payee", "pixKey")
		case method == splitter.Transfer:
			r.require(payee, "/payee", "branch", "account")
		case slices.Contains(payee, "ispb"):
			r.require(payee, "/payee", "name", "taxId", "branch", "account")
		default:
			r.require(payee, "/payee", "name", "taxId", "bank", "branch", "account")
		}
	}
}

func (r *Reader) readTax() *splitter.Tax {
	tax := &splitter.Tax{}
	given, ok := r.object(func(key string) bool {
		if amount := taxAmount(tax, key); amount != nil {
			r.cents(amount, 0)
			return true
		}
		return r.textInto(taxField(tax, key))
	})
	if ok {
		r.require(given, "", "kind", "taxpayerId")
	}
	return tax
}

func (r *Reader) textInto(field *string) bool {
	if field != nil {
		r.text(field)
	}
	return field != nil
}

// Place implements [format.Reader].
func (r *Reader) Place() format.Problem { return r.at("") }

// Summary implements [format.Reader].
func (r *Reader) Summary() format.Summary {
	summary := format.Summary{Kind: Kind, Total: r.total, AmountCents: r.amountCents, Rejections: r.rejections, MoreRejections: r.moreRejections}
	if r.stopErr != nil && !errors.Is(r.stopErr, errStopped) {
		p, truncated := r.syntaxProblem()
		summary.Truncated = truncated && len(r.rejections) == 0
		summary.Rejections = append(summary.Rejections, p) // The reason that reading stopped is listed even past the limit.
	}
	if len(summary.Rejections) == 0 {
		summary.Payer, summary.Debit = r.payer, r.debit
	}
	if batchIDPattern.MatchString(r.batchID) {
		summary.BatchID = r.batchID
	}
	return summary
}
