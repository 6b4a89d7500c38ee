package cnab

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/remessa/remessa/message"
)

// An Answer is one payment in a retorno, with what the bank says of it.
type Answer struct {
	// Order is as much of the payment as the bank echoed. Its Problems are
	// empty, since the bank is the judge. BankReference is the nosso número.
	*Order

	// Occurrences are the payment's own codes, from its A, J, N or O.
	// LotOccurrences are those on its lot's header.
	Occurrences, LotOccurrences []Occurrence
	// Class sums up the payment's codes, its movement, and its lot's and
	// file's headers. Outcome follows from it.
	Class   Class
	Outcome Outcome

	// ActualDate and ActualAmountCents are set only if the outcome is paid or
	// returned, since banks also fill them in for payments that they never make.
	ActualDate        Date
	ActualAmountCents int64
	// Authentication is the receipt in segment Z.
	Authentication string
}

// Clone returns a copy that stays valid after the reader has moved on.
func (a *Answer) Clone() *Answer {
	if a == nil {
		return nil
	}
	c := *a
	if a.Order != nil {
		c.Order = a.Order.Clone()
	}
	c.Occurrences = slices.Clone(a.Occurrences)
	return &c
}

// RetornoSummary is what is known of a retorno once it has been read to the end.
type RetornoSummary struct {
	// Summary has, as Problems, what makes the file unfit to act on, such as a sum that disagrees.
	Summary
	// Agreement is the convênio, as the file header has it.
	Agreement string
	// Preview is set if the bank marks the file as provisional.
	Preview bool
	// Occurrences are the codes on the file header.
	Occurrences []Occurrence
	// Lots lists the lots that have codes on their header or trailer.
	Lots []LotOccurrences
}

// NotARemessa is the problem that a [Reader] finds with this file, for a
// caller that was given it to pay.
func (s *RetornoSummary) NotARemessa() Problem {
	if s.Header.record.columns == "" {
		return problemAt(1, CodeFile, aRetorno.why())
	}
	return s.Header.record.problem(dialectOf(s.Header.Payer.Bank).fileHeader.direction, CodeFile, aRetorno.why())
}

// LotOccurrences are the codes on a lot's header and trailer. They pay nobody:
// Caixa writes 00 on a lot whose payments it refused.
type LotOccurrences struct {
	// Lot is the lot's number, and Line is its header's.
	Lot, Line   int
	Occurrences []Occurrence
}

// A RetornoReader reads one bank's retorno, once, and keeps one payment in
// memory. The trailers come last, so read to the end before acting on any.
type RetornoReader struct {
	reader  Reader
	summary RetornoSummary
	table   occurrenceTable
	style   retornoStyle
	answer  Answer

	lot LotOccurrences
	// headers sums up the codes on the file's header and on the open lot's.
	headers Class
}

// NewRetornoReader returns a RetornoReader of r.
func NewRetornoReader(r io.Reader) *RetornoReader {
	rr := &RetornoReader{reader: *NewReader(r)}
	rr.reader.Policy.TakeTests = true
	rr.reader.answers, rr.reader.decoder.lenient = rr, true
	return rr
}

// Answers yields each payment in turn. An answer is valid until the next is
// asked for; [Answer.Clone] keeps it. An error always means that reading
// failed: faults in the file itself are in the [RetornoReader.Summary].
func (r *RetornoReader) Answers() iter.Seq2[*Answer, error] {
	return func(yield func(*Answer, error) bool) {
		for o, err := range r.reader.Orders() {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(r.answerTo(o), nil) {
				return
			}
		}
	}
}

// Summary describes the file. What its header says is there from the first
// answer on, and the rest once Answers has run to its end.
func (r *RetornoReader) Summary() *RetornoSummary {
	r.summary.Summary = r.reader.summary
	return &r.summary
}

// KindOf says what a file is from its start, which must reach past the first
// lot's header. Four kilobytes do.
func KindOf(start []byte) Kind {
	r := NewReader(bytes.NewReader(start))
	for _, err := range r.Orders() {
		if err != nil {
			return Unknown
		}
		break
	}
	return r.summary.Kind
}

// previewStage is how Banco do Brasil marks a retorno that a later one may contradict.
const previewStage = "PREVIA"

func (r *RetornoReader) takeFileHeader(rec *record) {
	l := &r.reader.dialect.fileHeader
	if rec.raw(l.direction) != directionRetorno {
		r.reader.stop(rec.mismatch(l.direction, CodeDirection, message.New("2, for a retorno")))
		return
	}
	bank := rec.raw(bankCode)
	r.table, r.style = occurrencesAt(bank), retornoStyleOf(bank)
	r.reader.summary.Kind = PaymentRetorno
	if nsa, ok := rec.number(r.style.nsa); ok {
		r.reader.summary.Header.NSA = int(nsa)
	}
	r.summary.Agreement = rec.text(l.agreement)
	r.summary.Preview = strings.Contains(rec.text(r.style.stage), previewStage)
	r.summary.Occurrences = r.table.appendCodes(nil, rec)
}

func (r *RetornoReader) takeLotHeader(rec *record, number int) {
	r.lot = LotOccurrences{Lot: number, Line: rec.line, Occurrences: r.table.appendCodes(nil, rec)}
	// Only bad news on a header concerns the payments.
	r.headers = classOf(slices.DeleteFunc(slices.Concat(r.summary.Occurrences, r.lot.Occurrences), func(o Occurrence) bool {
		return !o.Class.refuses() && o.Class != ClassCancelled && o.Class != ClassMaybeCopy && o.Class != ClassTest
	}))
	if r.headers == ClassFault || r.headers == ClassRefused {
		r.headers = ClassFileRefused
	}
}

func (r *RetornoReader) takeLotTrailer(rec *record) {
	lot := r.lot
	for _, o := range r.table.appendCodes(nil, rec) {
		if !slices.Contains(lot.Occurrences, o) {
			lot.Occurrences = append(slices.Clip(lot.Occurrences), o)
		}
	}
	if len(lot.Occurrences) > 0 && len(r.summary.Lots) < maxLots {
		r.summary.Lots = append(r.summary.Lots, lot)
	}
}

func (r *RetornoReader) answerTo(o *Order) *Answer {
	d, head, a := r.reader.dialect, &o.records[0], &r.answer
	*a = Answer{Order: o, Occurrences: r.table.appendCodes(a.Occurrences[:0], head), LotOccurrences: r.lot.Occurrences}
	// The movement's first digit alone says "estorno", whatever instruction follows it.
	reversed := r.style.reversal != "" && head.raw(movement)[0] == r.style.reversal[0]
	if reversed {
		o.Action = Include
	}
	own := classOf(a.Occurrences)
	if r.headers != "" && head.raw(occurrences) == zeroRecord[:occurrences.width()] {
		own = ClassUnknown // The zeros may be the remessa's own filler, echoed.
	}
	a.Class = r.judge(own, o.Action, reversed)
	a.Outcome = a.Class.Outcome()

	if a.Class == ClassPaid || a.Class == ClassReturned {
		// Where a segment has no columns for them, the bank overwrites the date and amount asked for.
		a.ActualDate, a.ActualAmountCents = o.Date, o.AmountCents
		l := d.headOf(head, o.Lot.Forma)
		if l.actualDate.exists() {
			a.ActualDate, _ = r.reader.decoder.date(head, l.actualDate)
		}
		if l.actualAmount.exists() {
			a.ActualAmountCents, _ = head.number(l.actualAmount)
		}
	}
	for i := range o.records {
		if z := &o.records[i]; z.segment() == 'Z' && !z.unused(d.z.authentication) {
			a.Authentication = z.text(d.z.authentication)
		}
	}
	return a
}

// judge weighs the class of a payment's own codes against the rest of the file.
func (r *RetornoReader) judge(own Class, action Action, reversed bool) Class {
	class, headers := own, r.headers
	switch {
	case r.summary.Preview || r.reader.summary.Header.Test || headers == ClassTest:
		return ClassTest
	case own != "" && own.Outcome() == OutcomeUnclear:
		return own
	case reversed || own == ClassReturned:
		return ClassReturned
	case headers == ClassMaybeCopy:
		return headers
	case own == "" && headers != "":
		// Caixa echoes a refused file with codes on its header alone.
		class = headers
	case own == "", headers == ClassFileRefused && (own == ClassPaid || own.Outcome() == OutcomePending):
		return ClassUnknown
	}
	// A refused instruction leaves its payment as it was, and 00 on a
	// cancellation may mean either "cancelled" or "paid all the same".
	isInstruction := !action.Includes() && action != Unsupported
	if isInstruction && class.refuses() && class != ClassNoFunds || action == Cancel && class == ClassPaid {
		return ClassUnknown
	}
	return class
}
