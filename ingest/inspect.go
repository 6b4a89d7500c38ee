package ingest

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/cnabfile"
	"github.com/remessa/remessa/ingest/format/jsonbatch"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Policy is what a service requires of a file, in addition to being well-formed.
type Policy struct {
	// Payers lists the CPFs and CNPJs paid for. If empty, any is taken.
	Payers []string
	// OnePayerPerFile rejects a CNAB file with a lot that is not its header's payer's. A
	// batch is paused, and moves between customers, with that one payer.
	OnePayerPerFile bool
	// TakeTests accepts a file marked as a test.
	TakeTests bool
	// Screen, if set, says what the rail would refuse.
	Screen func(*splitter.Details) *splitter.Refusal
	// SkipDigest skips hashing the content, for a caller that does not need the batch's ids.
	SkipDigest bool
	// Given is for one upload alone.
	Given format.Given
}

func newReader(r io.Reader, f payment.Format, options format.Options) format.Reader {
	if f == payment.JSON {
		return jsonbatch.NewReader(r, options)
	}
	return cnabfile.NewReader(r, options)
}

// formatOf goes by content, since extensions mislead.
func formatOf(r *bufio.Reader) payment.Format {
	const marksAndSpace = "\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
	head, _ := r.Peek(r.Size()) // A read error is returned again by the next read.
	for _, c := range head {
		if c == '{' || c == '[' {
			return payment.JSON
		}
		if bytes.IndexByte([]byte(marksAndSpace), c) < 0 {
			break
		}
	}
	return payment.CNAB
}

// TooLarge is the report on a file of more than [MaxBytes].
func TooLarge() *Report {
	return Rejection("the file is larger than the limit of 256 MiB: send it in parts")
}

// Inspect reads a file to its end, and says what would become of it today.
// An error means that reading failed; whatever is wrong with the file is in the report.
func Inspect(r io.Reader, policy *Policy, today splitter.Date) (*Report, error) {
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	buffered := bufio.NewReaderSize(limited, 32<<10)
	report := &Report{format: formatOf(buffered)}
	options := format.Options{Given: policy.Given, Payers: policy.Payers, TakeTests: policy.TakeTests}
	if !policy.SkipDigest {
		options.Digest = sha256.New()
	}
	reader := newReader(buffered, report.format, options)
	rules := payment.Rules{TakePastDates: true, Screen: policy.Screen}

	var past int
	var firstPast format.Problem
	var item splitter.Item
	lotPayers := map[string]format.Problem{}
	for row, err := range reader.Rows() {
		if err != nil {
			return nil, err
		}
		report.count(row)
		// Of two payers, one at least is not the header's.
		if policy.OnePayerPerFile && report.format == payment.CNAB && len(lotPayers) < 2 {
			if _, seen := lotPayers[row.Payer.TaxID]; !seen {
				lotPayers[row.Payer.TaxID] = reader.Place()
			}
		}
		item.Details, item.Refusal = row.Details, row.Refusal
		refusal := rules.RefusalFor(&item, today)
		switch {
		case refusal != nil:
			report.refuse(row, refusal, reader)
		case row.Instruction == nil && row.Payment.Date != "" && row.Payment.Date < today:
			past++
			if past == 1 {
				firstPast = reader.Place()
			}
		}
	}
	if limited.N == 0 {
		return TooLarge(), nil
	}
	summary := reader.Summary()
	delete(lotPayers, summary.Payer)
	for _, place := range lotPayers {
		if len(summary.Rejections) == 0 {
			place.Code, place.Message = splitter.Code(cnab.CodePayer), "this lot's payer is not the file header's: send a file for each payer"
			summary.Rejections = append(summary.Rejections, place)
		}
	}
	report.summarize(&summary)
	if options.Digest != nil {
		options.Digest.Sum(report.digest[:0])
	}
	if past > 0 {
		firstPast.Message = fmt.Sprintf(
			"payments dated in the past: %d, from this one on; outside a sandbox each is refused (AP)", past)
		report.Notes = append(report.Notes, firstPast)
	}
	return report, nil
}

func (r *Report) refuse(row *format.Row, refusal *splitter.Refusal, reader format.Reader) {
	r.Refused++
	for _, p := range row.Problems {
		r.addProblem(p)
	}
	if len(row.Problems) == 0 {
		p := reader.Place()
		p.Code, p.Message = refusal.Code, refusal.Reason
		r.addProblem(p)
	}
}

func (r *Report) count(row *format.Row) {
	cents, method := row.Payment.AmountCents, row.Payment.Method
	if row.Forma != "" {
		if n := len(r.Lots); n == 0 || r.Lots[n-1].Lot != row.Lot && n < maxSubtotals {
			r.Lots = append(r.Lots, Subtotal{Lot: row.Lot, Forma: row.Forma})
		}
		r.Lots[len(r.Lots)-1].add(cents)
	}
	i := slices.IndexFunc(r.Methods, func(s Subtotal) bool { return s.Method == method })
	if i < 0 {
		i, r.Methods = len(r.Methods), append(r.Methods, Subtotal{Method: method})
	}
	r.Methods[i].add(cents)
}

// maxSubtotals is more lots than a valid file can have.
const maxSubtotals = 10_000

// Items streams a stored batch's items, as they are read today.
func Items(file io.Reader, b *payment.Batch) iter.Seq2[splitter.Item, error] {
	return splitter.Split(b.Batch, Inputs(file, b.Format, b.Debit.Of(b.Payer)))
}

// Inputs streams the payments and instructions of a file that has been accepted for a payer.
func Inputs(r io.Reader, f payment.Format, payer splitter.Payer) iter.Seq2[splitter.Input, error] {
	return func(yield func(splitter.Input, error) bool) {
		reader := newReader(r, f, format.Options{TakeTests: true})
		for row, err := range reader.Rows() {
			if err != nil {
				yield(splitter.Input{}, err)
				return
			}
			if f == payment.JSON {
				row.Payer = payer // The file may name it only after the payments.
			}
			if !yield(row.Input, nil) {
				return
			}
		}
		if len(reader.Summary().Rejections) > 0 {
			yield(splitter.Input{}, errors.New("the file is no longer the one that was verified"))
		}
	}
}
