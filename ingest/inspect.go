package ingest

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"io"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Policy is what a service requires of a file, in addition to being well-formed.
type Policy struct {
	// Payers lists the CPFs and CNPJs paid for. If empty, any is taken.
	Payers []string
	// Accounts are the sender's bank accounts. Each allows its payer. NeedsAccount rejects a payer that has none.
	Accounts     account.Accounts
	NeedsAccount bool
	// OnePayerPerFile rejects a CNAB file with a lot that is not its header's payer's. A
	// batch is paused, and moves between customers, with that one payer.
	OnePayerPerFile bool
	// TakeTests accepts a file marked as a test.
	TakeTests bool
	// Screen, if set, says what the rail would refuse.
	Screen func(*splitter.Details) *splitter.Refusal
	// SkipDigest skips hashing the content, for a caller that does not need the batch's ids.
	SkipDigest bool
	// NeedsTotal rejects a CSV that does not end in a Total row.
	NeedsTotal bool
	// Given is for one upload alone.
	Given format.Given
}

// openWorkbooks bounds the memory of uploads that arrive together: a workbook cannot be read as a stream.
var openWorkbooks = make(chan struct{}, 2)

// TooLarge is the report on a file of more than [MaxBytes].
func TooLarge() *Report {
	return Rejection(message.New("the file is larger than the limit of 256 MiB: send it in parts"))
}

// Inspect reads a file to its end, and says what would become of it today.
// An error means that reading failed; whatever is wrong with the file is in the report.
func Inspect(r io.Reader, policy *Policy, today splitter.Date) (_ *Report, err error) {
	defer panics.Recover(&err)
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	buffered := bufio.NewReaderSize(limited, 32<<10)
	report := &Report{format: FormatOf(buffered), given: policy.Given}
	if head, _ := buffered.Peek(buffered.Size()); report.format == payment.CNAB && cnab.KindOf(head) == cnab.PaymentRetorno {
		if report, err = inspectRetorno(buffered); limited.N == 0 {
			return TooLarge(), nil
		}
		return report, err
	}
	if report.format == payment.XLSX {
		openWorkbooks <- struct{}{}
		defer func() { <-openWorkbooks }()
	}
	options := format.Options{
		Given: policy.Given, Payers: policy.allowedPayers(), UsualPayers: policy.UsualPayers(), TakeTests: policy.TakeTests, NeedsTotal: policy.NeedsTotal,
	}
	if !policy.SkipDigest {
		options.Digest = sha256.New()
	}
	reader := newReader(buffered, report.format, options)
	rules := payment.Rules{TakePastDates: true, Screen: policy.Screen}

	var past int
	var firstPast format.Problem
	var item splitter.Item
	var doubts typos
	lotPayers := map[string]format.Problem{}
	for row, err := range reader.Rows() {
		if err != nil {
			return nil, err
		}
		report.count(row)
		report.noteAccount(row.Payer)
		// Of two payers, one at least is not the header's.
		if policy.OnePayerPerFile && report.format == payment.CNAB && len(lotPayers) < 2 {
			if _, seen := lotPayers[row.Payer.TaxID]; !seen {
				lotPayers[row.Payer.TaxID] = reader.Place()
			}
		}
		item.Details, item.Refusal = row.Details, row.Refusal
		if refusal := rules.RefusalFor(&item, today); refusal != nil {
			report.refuse(row, refusal, reader)
			continue
		}
		doubts.add(row, reader, today)
		if row.Instruction == nil && row.Payment.Date != "" && row.Payment.Date < today {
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
			summary.Rejections = append(summary.Rejections, place.Because(cnab.CodePayer, message.New("this lot's payer is not the file header's: send a file for each payer")))
		}
	}
	if len(summary.Rejections) == 0 {
		summary.Rejections = policy.contradictions(report.format, summary.Payer)
	}
	for i, q := range summary.Questions {
		summary.Rejections = slices.Insert(summary.Rejections, i, q.Problem)
		summary.BatchID, summary.Payer = "", ""
	}
	report.summarize(&summary)
	if report.Accepted {
		doubts.addTo(report)
		report.account, report.noAccount = policy.chooseAccount(report)
	}
	if options.Digest != nil {
		report.key = splitter.NewKey(report.Payer, report.BatchID, [sha256.Size]byte(options.Digest.Sum(nil)))
	}
	if past > 0 {
		why := message.New(
			"payments dated in the past: %d, from this one on; outside a sandbox each is refused (AP)", past)
		report.Notes = append(report.Notes, firstPast.Because("", why))
	}
	return report, nil
}

// contradictions rejects what an upload gives and the file cannot take, since to ignore it
// would pay on another day, or from another account, than the sender meant.
func (p *Policy) contradictions(f payment.Format, payer string) []format.Problem {
	rejection := func(code cnab.Code, why message.Message) []format.Problem {
		return []format.Problem{format.Problem{}.Because(code, why)}
	}
	switch given := p.Given; {
	case given.Date != "" && (f == payment.CNAB || f == payment.JSON):
		return rejection(cnab.CodeDate, message.New("only a spreadsheet can be given a date: this file has its own"))
	case !given.Answers.IsZero() && (f == payment.CNAB || f == payment.JSON):
		return rejection(cnab.CodeFile, message.New("only a spreadsheet has columns to answer about"))
	case given.Payer != "" && given.Payer != payer:
		return rejection(cnab.CodePayer, message.New("the payer was given as %s, but the file's payer is %s", given.Payer, payer))
	case given.Payer != "" && len(p.Payers) > 0 && !slices.Contains(p.allowedPayers(), payer):
		return rejection(cnab.CodePayer, message.New("found %q, expected one of the payers that this service pays for", payer))
	}
	return nil
}

func (r *Report) refuse(row *format.Row, refusal *splitter.Refusal, reader format.Reader) {
	r.Refused++
	for _, p := range row.Problems {
		r.addProblem(p)
	}
	if len(row.Problems) == 0 {
		r.addProblem(reader.Place().Because(cnab.Code(refusal.Code), refusal.Message()))
	}
}

func (r *Report) count(row *format.Row) {
	cents, method := row.Payment.AmountCents, row.Payment.Method
	r.payroll = r.payroll || mayBeSalary(&row.Details)
	r.firstReference = cmp.Or(r.firstReference, row.Payment.Reference)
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
