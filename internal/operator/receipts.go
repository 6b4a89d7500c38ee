package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/export/receipt"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
)

// ErrDetailsRemoved means that retention has removed what a receipt would state.
var ErrDetailsRemoved = errors.New("there is no receipt any more: the batch is past the retention period, and its payments' details have been removed")

// Receipt returns the receipt of a settled payment.
func (s *Service) Receipt(ctx context.Context, actor auth.Actor, e *payment.Entry, l locale.Locale) (*receipt.Receipt, error) {
	if e.State != payment.Settled {
		return nil, s.whyNoReceipt(ctx, actor, e)
	}
	b, err := s.journal.Reload(ctx, e.Batch)
	if err != nil {
		return nil, err
	}
	source, err := s.receiptSource(ctx, b, e.Number, e.Number, l)
	if err != nil {
		return nil, err
	}
	return source.receiptOf(e)
}

func (s *Service) whyNoReceipt(ctx context.Context, actor auth.Actor, e *payment.Entry) error {
	if e.IsInstruction {
		return payment.MoveError("there is no receipt: this is an instruction, which pays nothing")
	}
	if e.IsCopy() {
		original, err := s.journal.Entry(ctx, e.Original)
		if err != nil {
			return err
		}
		if actor.MayOn(auth.See, original.Batch) && original.State == payment.Settled {
			return payment.MoveError(fmt.Sprintf("there is no receipt for a copy: ask for that of payment %s, which was paid", original.ID()))
		}
	}
	return payment.MoveError(fmt.Sprintf("there is no receipt: the payment is %s, and only a settled one has a receipt", e.State))
}

// Receipts returns a zip with the receipt of each settled payment of a batch.
func (s *Service) Receipts(ctx context.Context, b *payment.Batch, l locale.Locale) (Download, error) {
	count := b.Tallies[payment.Settled].Count
	if count == 0 {
		return Download{}, payment.MoveError("there are no receipts: none of the batch's payments is settled")
	}
	source, err := s.receiptSource(ctx, b, b.First, b.Last(), l)
	if err != nil {
		return Download{}, err
	}
	// More may settle while the zip is written.
	count += b.Tallies[payment.Pending].Count
	name := s.DownloadName(l.Text("receipts")+"-"+cmp.Or(outbox.Stem(b.FileName), b.ID), "zip")
	return Download{Name: name, ContentType: "application/zip", Write: func(ctx context.Context, w io.Writer) error {
		return receipt.WriteArchive(w, func(yield func(*receipt.Receipt, error) bool) {
			for e, err := range s.journal.Entries(ctx, &b.BatchHeader, payment.Settled, 0) {
				if err == nil && e.Damaged() {
					continue // Asking for its own receipt says why it has none.
				}
				var r *receipt.Receipt
				if err == nil {
					r, err = source.receiptOf(e)
				}
				if !yield(r, err) {
					return
				}
			}
		}, count)
	}}, nil
}

// A receiptSource has what is read once for all the receipts of a download.
type receiptSource struct {
	issuer receipt.Issuer
	// filePayer is the payer in a CNAB file's header.
	filePayer cnab.Payer
	// foundPaid lists, in order, the payments that a person recorded as paid.
	foundPaid []int64
}

func (s *Service) receiptSource(ctx context.Context, b *payment.Batch, first, last int64, l locale.Locale) (*receiptSource, error) {
	if b.Purged {
		return nil, ErrDetailsRemoved
	}
	source := &receiptSource{issuer: receipt.Issuer{Institution: s.Institution, PayingBank: s.PayingBank, Sandbox: s.Sandbox, Locale: l, At: s.Now()}}
	var err error
	if b.Format == payment.CNAB {
		if source.filePayer, err = payerIn(s.OpenFile(ctx, b.Source)); err != nil {
			return nil, err
		}
	}
	source.foundPaid, err = s.journal.FoundPaid(ctx, &b.BatchHeader, first, last)
	return source, err
}

// payerIn reads no further than a file's first order.
func payerIn(file io.Reader) (cnab.Payer, error) {
	reader := cnab.NewReader(file)
	reader.Policy.TakeTests = true
	for _, err := range reader.Orders() {
		return reader.Summary().Header.Payer, err
	}
	return cnab.Payer{}, nil
}

func (source *receiptSource) receiptOf(e *payment.Entry) (*receipt.Receipt, error) {
	if e.Body == "" {
		return nil, ErrDetailsRemoved
	}
	details, err := e.Details()
	if err != nil {
		return nil, err
	}
	// The time stays a guess even after the rail has confirmed the finding, and so cleared ByFinding.
	_, found := slices.BinarySearch(source.foundPaid, e.Number)
	r := &receipt.Receipt{Issuer: source.issuer, Entry: e, Details: details, DayOnly: found || e.ByFinding}
	if details.Payer.TaxID == source.filePayer.TaxID {
		r.PayerName = source.filePayer.Name
	}
	return r, nil
}
