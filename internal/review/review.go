// Package review says what is unusual about a batch, against the journal. A preview and an
// approval both use it, so that the sender and the approver are shown the same.
package review

import (
	"context"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/unusual"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// A Review looks at one batch. Call Add for each payment, and then Finish.
type Review struct {
	*unusual.Review
	journal *journal.Journal
	batch   *payment.BatchHeader
}

// Start begins a review on a day. Payees are compared only with the batches that its reader may see.
func Start(
	ctx context.Context, j *journal.Journal, rules *payment.Rules, b *payment.BatchHeader, today splitter.Date, maySee func(*payment.BatchHeader) bool,
) (*Review, error) {
	policy, err := j.PolicyInForce(ctx, b.Customer)
	if err != nil {
		return nil, err
	}
	var banking calendar.Banking
	if rules.Hours != nil {
		banking = rules.Hours.Calendar
	}
	return &Review{unusual.NewReview(today, banking, policy.ChangedAboveCents, j.PayeeHistory(ctx, b, maySee)), j, b}, nil
}

// Finish returns what was found, or nil if no payment that can be paid was added.
func (r *Review) Finish(ctx context.Context) (*view.Unusual, error) {
	findings, err := r.Findings()
	if err != nil || findings.Total.Count == 0 {
		return nil, err
	}
	if r.batch.Account != "" { // That account pays, whichever one the file names.
		from, err := r.journal.BankAccount(ctx, r.batch.Account)
		if err != nil {
			return nil, err
		}
		payer := splitter.Payer{TaxID: from.Payer, Bank: from.Bank, Branch: from.Branch, Account: from.Account}
		findings.Debits = []unusual.Debit{{Payer: payer, Tally: findings.Total}}
	}
	var numbers []int64
	for _, line := range findings.NewDestinations.Lines {
		numbers = append(numbers, line.Other)
	}
	earlier, err := r.journal.EntriesByNumber(ctx, numbers)
	if err != nil {
		return nil, err
	}
	return view.OfUnusual(r.batch, findings, earlier), nil
}
