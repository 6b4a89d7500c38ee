// Package cnabfile reads a CNAB 240 remessa as a batch of payments.
package cnabfile

import (
	"cmp"
	"encoding/hex"
	"io"
	"iter"
	"slices"

	"github.com/remessa/remessa/ingest/format"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

// A Reader reads one remessa.
type Reader struct {
	reader *cnab.Reader
	last   *cnab.Order
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader, options format.Options) *Reader {
	reader := cnab.NewReader(r)
	reader.Policy.TakeTests, reader.Digest = options.TakeTests, options.Digest
	if len(options.Payers) > 0 {
		reader.Policy.KnowsPayer = func(taxID string) bool { return slices.Contains(options.Payers, taxID) }
	}
	return &Reader{reader: reader}
}

// Rows implements [format.Reader].
func (r *Reader) Rows() iter.Seq2[*format.Row, error] {
	return func(yield func(*format.Row, error) bool) {
		var row format.Row
		for o, err := range r.reader.Orders() {
			if err != nil {
				yield(nil, err)
				return
			}
			r.last = o
			row = format.Row{Input: splitter.Input{Details: DetailsOf(o), Line: o.Line}, Lot: o.Lot.Number, Forma: o.Lot.Forma, Problems: ProblemsOf(o.Problems)}
			if len(o.Problems) > 0 {
				row.Refusal = splitter.Refuse(row.Problems[0].Code, row.Problems[0].Placed())
			}
			if !yield(&row, nil) {
				return
			}
		}
	}
}

// Place implements [format.Reader].
func (r *Reader) Place() format.Problem {
	return format.Problem{Line: r.last.Line, Sequence: r.last.Sequence}
}

// Summary implements [format.Reader].
func (r *Reader) Summary() format.Summary {
	read := r.reader.Summary()
	summary := format.Summary{
		Kind: read.Kind, Bank: read.Header.Payer.Bank, Dialect: read.Dialect, NSA: read.Header.NSA,
		Total: read.Orders, AmountCents: read.AmountCents, Truncated: read.Truncated,
		Rejections: ProblemsOf(read.Problems.List), MoreRejections: read.Problems.More, Notes: ProblemsOf(read.Notes.List),
	}
	if read.Accepted() {
		summary.Payer, summary.PayerName = read.Header.Payer.TaxID, read.Header.Payer.Name
	}
	if read.Accepted() && r.reader.Digest != nil {
		summary.BatchID = "cnab-" + hex.EncodeToString(r.reader.Digest.Sum(nil)[:10])
	}
	return summary
}

// ProblemsOf gives a CNAB file's problems as those of any format.
func ProblemsOf(list []cnab.Problem) []format.Problem {
	var problems []format.Problem
	for _, p := range list {
		problems = append(problems, problemOf(p))
	}
	return problems
}

func problemOf(p cnab.Problem) format.Problem {
	return format.Problem{
		Line: p.Line, Columns: p.Field.Columns(), Field: p.Field.Name, Sequence: p.Sequence,
		Code: splitter.Code(p.Code), Message: p.Message, Why: p.Why,
		Record: p.Record, From: p.Field.From, To: p.Field.To,
	}
}

// DetailsOf returns an order in the shape that every format shares.
func DetailsOf(o *cnab.Order) splitter.Details {
	payer, payee := &o.Lot.Payer, &o.Payee
	details := splitter.Details{
		Payer: splitter.Payer{TaxID: payer.TaxID, Bank: payer.Bank, Branch: payer.Branch, Account: payer.Account},
		Payment: splitter.Payment{
			Method:      cmp.Or(splitter.Method(o.Method), format.UnknownMethod),
			AmountCents: o.AmountCents,
			Date:        splitter.Date(o.Date),
			DueDate:     splitter.Date(o.DueDate),
			Reference:   o.Reference,
			Payee: splitter.Payee{
				Name: payee.Name, TaxID: payee.TaxID, PixKey: payee.PixKey,
				Bank: payee.Bank, ISPB: payee.ISPB, Branch: payee.Branch, Account: payee.Account,
				AccountType: splitter.AccountType(payee.AccountType),
			},
			Barcode: o.Barcode,
			QRCode:  o.QRCode,
			TxID:    o.TxID,
			Purpose: o.Purpose,
			Tax:     taxOf(o.Tax),
		},
		Blocked: o.Action == cnab.IncludeBlocked,
		Payroll: o.Payroll,
	}
	if !o.Action.Includes() {
		details.Instruction = &splitter.Instruction{Action: splitter.Action(o.Action), BankReference: o.BankReference}
	}
	return details
}

func taxOf(t *cnab.Tax) *splitter.Tax {
	if t == nil {
		return nil
	}
	return &splitter.Tax{
		Kind: splitter.TaxKind(t.Kind), RevenueCode: t.RevenueCode, TaxpayerID: t.TaxpayerID,
		Period: t.Period, ReferenceNumber: t.ReferenceNumber,
		PrincipalCents: t.PrincipalCents, FineCents: t.FineCents, InterestCents: t.InterestCents,
		OtherEntitiesCents: t.OtherEntitiesCents, MonetaryUpdateCents: t.MonetaryUpdateCents,
		GrossRevenueCents: t.GrossRevenueCents, PercentageHundredths: t.PercentageHundredths,
		StateRegistration: t.StateRegistration, DebtNumber: t.DebtNumber, Instalment: t.Instalment,
		Renavam: t.Renavam, Plate: t.Plate, State: t.State, Municipality: t.Municipality,
		PaymentOption: t.PaymentOption,
	}
}
