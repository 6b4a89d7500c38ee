package upload

import (
	"context"
	"errors"
	"io"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Previewer says what would become of a batch. Each call to open reads its file from the start.
type Previewer interface {
	Preview(ctx context.Context, b *payment.Batch, open func() io.Reader) (*view.Preview, error)
}

// Preview is [Receiver.Submit] with nothing stored. The report is there for any file
// that could be read, also with an error that says why it would not be accepted.
func (r *Receiver) Preview(ctx context.Context, body io.Reader, origin ingest.Origin) (report *ingest.Report, preview *view.Preview, err error) {
	err = r.Receive(ctx, origin, body, func(acceptor *ingest.Acceptor, c *ingest.Copy) error {
		if err := acceptor.RecognizeForPreview(ctx, c, origin); err != nil {
			return err
		}
		if report = c.Report; !c.Accepted {
			return problemOf(report)
		}
		preview, err = r.previewCopy(ctx, acceptor, c, origin)
		if errors.Is(err, payment.ErrOthersPayer) {
			report = ingest.Rejection(message.Of(err))
			return problemOf(report)
		}
		return err
	})
	return report, preview, err
}

func (r *Receiver) previewCopy(ctx context.Context, acceptor *ingest.Acceptor, c *ingest.Copy, origin ingest.Origin) (*view.Preview, error) {
	batch, err := acceptor.BatchOf(ctx, c, origin)
	if err != nil {
		return nil, err
	}
	existing, err := r.Journal.Batch(ctx, batch.Customer, batch.ID)
	switch {
	// To report a replay of another submitter's batch would confirm a guess at its content.
	case errors.Is(err, payment.ErrNotFound), err == nil && !batch.MaySee(&existing.BatchHeader):
		preview, err := r.previewer.Preview(ctx, batch, c.Content)
		if err == nil && origin.Resubmits != nil {
			err = r.requireOnlyCancelledGo(ctx, origin.Resubmits, preview)
		}
		if err != nil {
			return nil, err
		}
		return preview, nil
	case err != nil:
		return nil, err
	case existing.Key != batch.Key:
		return nil, conflictProblem()
	}
	preview := view.NewPreview(batch)
	preview.Replayed, preview.Notice, preview.Notes = true, origin.ReplayNotice(existing), origin.ReplayNotes(existing, c)
	preview.CanResubmit = existing.OffersResubmit()
	return preview, nil
}

// Keep stores an upload as it is, to be previewed and submitted later. It expires by itself,
// and counts against the customer's quota meanwhile.
func (r *Receiver) Keep(ctx context.Context, customer splitter.CustomerName, body io.Reader) (id payment.BlobID, err error) {
	err = r.withSlot(ctx, customer, func() error {
		if err := r.Space.Check(customer); err != nil {
			return err
		}
		id, err = r.Journal.StoreBlob(ctx, func(w io.Writer) error {
			size, err := r.Space.Copy(w, body)
			r.Space.Charge(customer, size)
			return err
		})
		return err
	})
	return id, err
}
