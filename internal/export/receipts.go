package export

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/export/receipt"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
	"github.com/remessa/remessa/message"
)

// ErrDetailsRemoved means that retention has removed what a receipt would state.
var ErrDetailsRemoved = message.Errorf("there is no receipt any more: the batch is past the retention period, and its payments' details have been removed")

// Receipt returns the receipt of a settled payment.
func (s *Exporter) Receipt(ctx context.Context, actor auth.Actor, e *payment.Entry, l locale.Locale) (*receipt.Receipt, error) {
	if e.StandsFor() != 0 {
		original, err := s.Journal.Entry(ctx, e.StandsFor())
		if err != nil {
			return nil, err
		}
		e = original
	}
	if e.State != payment.Settled {
		return nil, s.whyNoReceipt(ctx, actor, e)
	}
	b, err := s.Journal.Reload(ctx, e.Batch)
	if err != nil {
		return nil, err
	}
	source, err := s.receiptSource(ctx, b, e.Number, e.Number, l)
	if err != nil {
		return nil, err
	}
	return source.receiptOf(e)
}

func (s *Exporter) whyNoReceipt(ctx context.Context, actor auth.Actor, e *payment.Entry) error {
	if e.IsInstruction {
		return payment.StateError("there is no receipt: this is an instruction, which pays nothing")
	}
	if e.IsCopy() {
		original, err := s.Journal.Entry(ctx, e.Original())
		if err != nil {
			return err
		}
		if actor.MayOn(auth.See, original.Batch) && original.State == payment.Settled {
			return payment.StateErrorf("there is no receipt for a copy: ask for that of payment %s, which was paid", original.ID())
		}
	}
	return payment.StateErrorf("there is no receipt: the payment is %s, and only a settled one has a receipt", message.Term(e.State))
}

// Receipts returns a zip with the receipt of each settled payment in a range of a batch.
func (s *Exporter) Receipts(ctx context.Context, b *payment.Batch, within Range, l locale.Locale) (Download, error) {
	switch {
	case b.Run().Tallies[payment.Settled].Count == 0:
		return Download{}, payment.StateError("there are no receipts: none of the batch's payments is settled")
	case !within.fits(b):
		return Download{}, payment.StateError("a zip holds up to 10,000 receipts: ask for a range of the batch's payments, such as ?range=1-10000 (--range)")
	}
	source, err := s.receiptSource(ctx, b, b.First+int64(within.From-1), b.First+int64(within.To-1), l)
	if err != nil {
		return Download{}, err
	}
	stem := l.Text("receipts") + "-" + cmp.Or(outbox.Stem(b.FileName), b.ID)
	if within != (Range{1, b.Total}) {
		stem += "-" + within.String()
	}
	for _, err := range s.receiptsIn(ctx, b, within, source) { // Only the first is read: a range with none gets no empty zip.
		return Download{Name: s.FileName(stem, "zip"), ContentType: "application/zip", Write: func(ctx context.Context, w io.Writer) error {
			return receipt.WriteArchive(w, s.receiptsIn(ctx, b, within, source))
		}}, err
	}
	return Download{}, payment.StateError("there are no receipts: no payment in that range is settled")
}

func (s *Exporter) receiptsIn(ctx context.Context, b *payment.Batch, within Range, own *receiptSource) iter.Seq2[*receipt.Receipt, error] {
	return func(yield func(*receipt.Receipt, error) bool) {
		sources := map[payment.BatchNo]*receiptSource{b.No(): own}
		for line, err := range s.Journal.Lines(ctx, b, payment.Filter{State: payment.Settled}, within.From-1) {
			e := line.Shows
			if err == nil && e != line.Own && e.Body == "" {
				continue // The earlier batch passed the retention period first.
			}
			if err == nil && sources[e.Batch.No()] == nil {
				sources[e.Batch.No()], err = s.earlierSource(ctx, e.Batch, own.issuer.Locale)
			}
			switch {
			case err != nil:
				yield(nil, err)
				return
			case line.Own.Sequence() > within.To:
				return
			case e.Damaged(), e.State != payment.Settled: // Asking for its own receipt says why it has none.
			case !yield(sources[e.Batch.No()].receiptOf(e)):
				return
			}
		}
	}
}

// earlierSource is for the batch that pays the unchanged lines of a corrected run.
func (s *Exporter) earlierSource(ctx context.Context, header *payment.BatchHeader, l locale.Locale) (*receiptSource, error) {
	b, err := s.Journal.Reload(ctx, header)
	if err != nil {
		return nil, err
	}
	return s.receiptSource(ctx, b, b.First, b.Last(), l)
}

// A receiptSource has what is read once for all the receipts of a download.
type receiptSource struct {
	issuer receipt.Issuer
	// filePayer is the payer in a CNAB file's header.
	filePayer cnab.Payer
	// from is the account that paid the batch, or nil.
	from *account.Saved
	// foundPaid lists, in order, the payments that a person recorded as paid.
	foundPaid []int64
}

func (s *Exporter) receiptSource(ctx context.Context, b *payment.Batch, first, last int64, l locale.Locale) (*receiptSource, error) {
	if b.Purged {
		return nil, ErrDetailsRemoved
	}
	source := &receiptSource{issuer: receipt.Issuer{Institution: s.Institution, PayingBank: s.PayingBank, Sandbox: s.Sandbox, Locale: l, At: s.Now()}}
	var err error
	if b.Account != "" {
		source.issuer.PayingBank = ""
		if source.from, err = s.Journal.BankAccount(ctx, b.Account); err != nil {
			return nil, err
		}
	} else if b.Format == payment.CNAB {
		if source.filePayer, err = payerIn(s.Journal.OpenBlob(ctx, b.Source)); err != nil {
			return nil, err
		}
	}
	source.foundPaid, err = s.Journal.FoundPaid(ctx, &b.BatchHeader, first, last)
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
	r := &receipt.Receipt{Issuer: source.issuer, Entry: e, Details: details, DayOnly: found || e.ByFinding()}
	if from := source.from; from != nil {
		// A retorno gives the day alone.
		r.PayerName, r.Details.Payer, r.DayOnly = from.PayerName, from.Debit().Of(from.Payer), true
	} else if details.Payer.TaxID == source.filePayer.TaxID {
		r.PayerName = source.filePayer.Name
	}
	return r, nil
}
