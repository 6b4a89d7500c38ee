package ingest

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Policy is what a service asks of a file beyond its being sound.
type Policy struct {
	// Payers lists the CPFs and CNPJs paid for. If empty, any is taken.
	Payers []string
	// TakeTests accepts a file marked as a test.
	TakeTests bool
	// Screen, if set, says what the rail would refuse.
	Screen func(*splitter.Order) *splitter.Refusal
	// Anonymous spares hashing the content, for a caller with no use for the batch's ids.
	Anonymous bool
}

func (p *Policy) newDigest() hash.Hash {
	if p.Anonymous {
		return nil
	}
	return sha256.New()
}

// A reading is one order as a source read it. It is valid until the next.
type reading struct {
	splitter.Input
	problems []Problem
	lot      int
	forma    string
}

// A source is a file in one of the two formats.
type source interface {
	readings() iter.Seq2[*reading, error]
	// place says where the order last read stands.
	place() Problem
	// conclude adds what is known once the file has been read.
	conclude(*Report)
}

func sourceOf(r io.Reader, format payment.Format, policy *Policy) source {
	if format == payment.JSON {
		return newJSONSource(r, policy)
	}
	return newCNABSource(r, policy)
}

// formatOf goes by content, since extensions mislead.
func formatOf(r *bufio.Reader) payment.Format {
	const marksAndSpace = "\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
	head, _ := r.Peek(r.Size()) // An error comes again on reading.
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
	return rejection("the file is larger than the limit of 256 MiB: send it in parts")
}

// Inspect reads a file to its end, and says what would become of it today.
// An error is one of input; whatever is wrong with the file is in the report.
func Inspect(r io.Reader, policy *Policy, today splitter.Date) (*Report, error) {
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	buffered := bufio.NewReaderSize(limited, 32<<10)
	report := &Report{format: formatOf(buffered)}
	src := sourceOf(buffered, report.format, policy)
	rules := payment.Rules{TakePastDates: true, Screen: policy.Screen}

	var past int
	var firstPast Problem
	var item splitter.Item
	for one, err := range src.readings() {
		if err != nil {
			return nil, err
		}
		report.count(one)
		item.Order, item.Refusal = one.Order, one.Refusal
		switch refusal := rules.Verdict(&item, today); {
		case refusal != nil:
			report.refuse(one, refusal, src)
		case one.Instruction == nil && one.Payment.Date != "" && one.Payment.Date < today:
			if past++; past == 1 {
				firstPast = src.place()
			}
		}
	}
	if limited.N == 0 {
		return TooLarge(), nil
	}
	src.conclude(report)
	if past > 0 {
		firstPast.Message = fmt.Sprintf(
			"payments dated in the past: %d, from this one on; outside a sandbox each is refused (AP)", past)
		report.Notes = append(report.Notes, firstPast)
	}
	report.close()
	return report, nil
}

func (r *Report) refuse(one *reading, refusal *splitter.Refusal, src source) {
	r.Refused++
	for _, p := range one.problems {
		r.keep(&r.refusals, p)
	}
	if len(one.problems) == 0 {
		p := src.place()
		p.Code, p.Message = refusal.Code, refusal.Reason
		r.keep(&r.refusals, p)
	}
}

func (r *Report) count(one *reading) {
	cents, method := one.Payment.AmountCents, one.Payment.Method
	if one.forma != "" {
		if n := len(r.Lots); n == 0 || r.Lots[n-1].Lot != one.lot && n < maxSubtotals {
			r.Lots = append(r.Lots, Subtotal{Lot: one.lot, Forma: one.forma})
		}
		r.Lots[len(r.Lots)-1].add(cents)
	}
	i := slices.IndexFunc(r.Methods, func(s Subtotal) bool { return s.Method == method })
	if i < 0 {
		i, r.Methods = len(r.Methods), append(r.Methods, Subtotal{Method: method})
	}
	r.Methods[i].add(cents)
}

// maxSubtotals is more lots than a sound file can have.
const maxSubtotals = 10_000

// Items streams a stored batch's items, as they are read today.
func Items(file io.Reader, b *payment.Batch) iter.Seq2[splitter.Item, error] {
	return splitter.Split(b.Batch, Inputs(file, b.Format, b.Payer))
}

// Inputs streams the orders of a file that has been accepted for a payer.
func Inputs(r io.Reader, format payment.Format, payer string) iter.Seq2[splitter.Input, error] {
	return func(yield func(splitter.Input, error) bool) {
		src := sourceOf(r, format, &Policy{TakeTests: true, Anonymous: true})
		for one, err := range src.readings() {
			if err != nil {
				yield(splitter.Input{}, err)
				return
			}
			if format == payment.JSON {
				one.Payer.TaxID = payer
			}
			if !yield(one.Input, nil) {
				return
			}
		}
		var report Report
		if src.conclude(&report); len(report.rejections) > 0 {
			yield(splitter.Input{}, errors.New("the file is no longer the one that was verified"))
		}
	}
}
