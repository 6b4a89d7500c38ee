package ingest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// Recognize looks for the batch that an earlier release made of this very spreadsheet. If there is
// one, the copy gets that batch's ids, so that accepting the copy is a replay.
//
// A spreadsheet's ids come from its rows as they are read, and today's reader may read other rows
// or reject them. So the file is recognized by its bytes, whatever a person has answered about its columns.
//
// A file that is no replay is rejected here if it is not clear which bank account pays it, or if it was made for the bank.
func (a *Acceptor) Recognize(ctx context.Context, c *Copy, origin Origin) error {
	return a.recognize(ctx, c, func(*payment.Batch) bool { return origin.Resubmits == nil })
}

// RecognizeForPreview is [Acceptor.Recognize] among the batches that a submitter may see, so that
// a preview confirms no guess at another's content.
func (a *Acceptor) RecognizeForPreview(ctx context.Context, c *Copy, origin Origin) error {
	return a.recognize(ctx, c, func(b *payment.Batch) bool {
		return origin.Resubmits == nil && b.Customer == a.Customer && origin.MaySee(b)
	})
}

func (a *Acceptor) recognize(ctx context.Context, c *Copy, counts func(*payment.Batch) bool) error {
	if err := a.recognizeSheet(ctx, c, counts); err != nil {
		return err
	}
	if err := a.requireAccount(ctx, c, counts); err != nil {
		return err
	}
	return a.rejectOwnBankFile(ctx, c)
}

func (a *Acceptor) recognizeSheet(ctx context.Context, c *Copy, counts func(*payment.Batch) bool) error {
	if !c.format.IsSheet() || c.Truncated() || c.Missing.Payer {
		return nil
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, c.Content()); err != nil {
		return err
	}
	batches, err := a.Journal.EarlierSheets(ctx, a.Customer, c.Payer, hash.Sum(nil))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	for _, b := range batches {
		same, err := a.isGivenTheSame(c, b)
		if err != nil {
			return err
		}
		if same && counts(b) {
			c.Report = &Report{
				Kind: sheet.Kind, Accepted: true, BatchID: b.ID, Payer: b.Payer, Total: b.Total, AmountCents: b.AmountCents,
				format: b.Format, key: b.Key, given: format.Given{Date: b.GivenDate}, readerNotes: c.readerNotes, account: b.Account,
			}
			return nil
		}
	}
	return nil
}

// isGivenTheSame tells a replay from one file that is used again, for another payer or for next month's date.
func (a *Acceptor) isGivenTheSame(c *Copy, b *payment.Batch) (bool, error) {
	switch given := a.Policy.Given; {
	case given.Payer != "" && given.Payer != b.Payer:
		return false, nil
	case b.GivenDate == "" || b.GivenDate == given.Date:
		return true, nil
	}
	// The dates that were given make no difference to a file in which every row has its own.
	undated := a.Policy
	undated.Given.Date, undated.SkipDigest = "", true
	report, err := Inspect(c.Content(), &undated, calendar.DateOf(a.Now()))
	return err == nil && report.Accepted, err
}
