package upload

import (
	"context"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// ErrStale refuses a file that would no longer do what its preview showed.
const ErrStale = payment.StateError("this file would no longer do what its preview showed, so nothing was submitted: look at the new preview")

const errPaysAgain = payment.StateError("part of this batch has been paid, and resubmitting it could pay that again: " +
	"send those that are still owed in a new batch")

// requireAsMeant previews a file once more, if a person has seen a preview of it or is resubmitting it.
func (r *Receiver) requireAsMeant(ctx context.Context, acceptor *ingest.Acceptor, c *ingest.Copy, origin ingest.Origin) error {
	if origin.Shown == "" && origin.Resubmits == nil {
		return nil
	}
	now, err := r.previewCopy(ctx, acceptor, c, origin)
	if err == nil && origin.Shown != "" && !now.Replayed && now.Version != origin.Shown {
		return ErrStale
	}
	return err
}

// requireOnlyCancelledGo keeps a resubmitted file from paying its paid lines again. The rule for repeats
// stops those, but only for some days, and a line with no date is dated anew each time it is submitted.
func (r *Receiver) requireOnlyCancelledGo(ctx context.Context, earlier *payment.Batch, preview *view.Preview) error {
	versions, err := r.Journal.Family(ctx, &earlier.BatchHeader)
	var paid, cancelled int
	for _, version := range versions {
		paid += version.Tallies[payment.Settled].Count
		cancelled += version.Breakdown.Sum(payment.Filter{State: payment.Cancelled, Kind: payment.KindPayment}).Count
	}
	if paid > 0 && preview.GoesOut().Count > cancelled {
		return errPaysAgain
	}
	return err
}
