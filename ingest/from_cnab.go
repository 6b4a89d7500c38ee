package ingest

import (
	"cmp"
	"encoding/hex"
	"io"
	"iter"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

// unknownMethod stands for a method that is not understood, and so is refused.
const unknownMethod splitter.Method = "unknown"

type cnabSource struct {
	reader *cnab.Reader
	last   *cnab.Order
}

func newCNABSource(r io.Reader, policy *Policy) *cnabSource {
	reader := cnab.NewReader(r)
	reader.Policy.TakeTests, reader.Digest = policy.TakeTests, policy.newDigest()
	if len(policy.Payers) > 0 {
		reader.Policy.KnowsPayer = func(taxID string) bool { return slices.Contains(policy.Payers, taxID) }
	}
	return &cnabSource{reader: reader}
}

func (s *cnabSource) readings() iter.Seq2[*reading, error] {
	return func(yield func(*reading, error) bool) {
		var one reading
		for o, err := range s.reader.Orders() {
			if err != nil {
				yield(nil, err)
				return
			}
			s.last = o
			one = reading{Input: splitter.Input{Order: orderOf(o), Line: o.Line}, lot: o.Lot.Number, forma: o.Lot.Forma}
			for _, p := range o.Problems {
				one.problems = append(one.problems, problemOf(p))
			}
			if len(o.Problems) > 0 {
				one.Refusal = &splitter.Refusal{Code: splitter.Code(o.Problems[0].Code), Reason: o.Problems[0].String()}
			}
			if !yield(&one, nil) {
				return
			}
		}
	}
}

func (s *cnabSource) place() Problem { return Problem{Line: s.last.Line, Sequence: s.last.Sequence} }

func (s *cnabSource) conclude(r *Report) {
	summary := s.reader.Summary()
	r.Kind, r.Bank, r.Dialect = summary.Kind, summary.Header.Payer.Bank, summary.Dialect
	r.Total, r.AmountCents = summary.Orders, summary.AmountCents
	r.nsa, r.truncated = summary.Header.NSA, summary.Truncated
	for _, p := range summary.Problems.List {
		r.reject(problemOf(p))
	}
	r.MoreProblems += summary.Problems.More
	for _, p := range summary.Notes.List {
		r.Notes = append(r.Notes, problemOf(p))
	}
	if summary.Accepted() {
		r.Payer = summary.Header.Payer.TaxID
	}
	if summary.Accepted() && s.reader.Digest != nil {
		s.reader.Digest.Sum(r.digest[:0])
		r.BatchID = "cnab-" + hex.EncodeToString(r.digest[:10])
	}
}

func problemOf(p cnab.Problem) Problem {
	return Problem{
		Line: p.Line, Columns: p.Field.Columns(), Field: p.Field.Name, Sequence: p.Sequence,
		Code: splitter.Code(p.Code), Message: p.Message,
		record: p.Record, from: p.Field.From, to: p.Field.To,
	}
}

func orderOf(o *cnab.Order) splitter.Order {
	payer, payee := &o.Lot.Payer, &o.Payee
	order := splitter.Order{
		Payer: splitter.Payer{TaxID: payer.TaxID, Bank: payer.Bank, Branch: payer.Branch, Account: payer.Account},
		Payment: splitter.Payment{
			Method:      cmp.Or(splitter.Method(o.Method), unknownMethod),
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
	}
	if !o.Action.Includes() {
		order.Instruction = &splitter.Instruction{Action: splitter.Action(o.Action), BankReference: o.BankReference}
	}
	return order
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
