package ingest

import (
	"context"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// requireNotSentAsFormerPayer refuses a spreadsheet that names no payer, and was accepted when the
// customer's only payer was another. A spreadsheet's id depends on its payer, so it is read again as each former one.
func (a *Acceptor) requireNotSentAsFormerPayer(ctx context.Context, c *Copy) error {
	if !c.format.IsSheet() || len(a.Policy.UsualPayers()) != 1 {
		return nil
	}
	batches, err := a.Journal.SheetsOfOtherPayers(ctx, a.Customer, c.Payer)
	if err != nil {
		return err
	}
	for payer, ids := range batches {
		policy := a.Policy
		policy.Payers = []string{payer}
		report, err := Inspect(c.Content(), &policy, calendar.DateOf(a.Now()))
		if err != nil {
			return err
		}
		if report.Accepted && ids[report.BatchID] {
			return payment.ErrBatchMoved
		}
	}
	return nil
}
