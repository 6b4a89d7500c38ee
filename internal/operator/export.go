package operator

import (
	"context"
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"time"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// ExportBatch writes a batch's payments as CSV.
func (s *Service) ExportBatch(ctx context.Context, w io.Writer, b *payment.Batch) error {
	return s.exportPayments(w, s.journal.Entries(ctx, &b.Identity, "", 0))
}

// ExportPayments writes, as CSV, the payments dated or settled in a range of days.
func (s *Service) ExportPayments(ctx context.Context, actor Actor, w io.Writer, days Days) error {
	from, to := days.span()
	return s.exportPayments(w, s.visible(actor).EntriesInDays(ctx, days.From, days.To, from, to))
}

// ExportActions writes, as CSV, who did what in a range of days.
func (s *Service) ExportActions(ctx context.Context, actor Actor, w io.Writer, days Days) error {
	from, to := days.span()
	return writeCSV(w, []string{"at", "actor", "action", "batchId", "paymentId", "reason", "customer", "payer"},
		s.visible(actor).Actions(ctx, from, to), func(e payment.Event) []string {
			return []string{timestamp(e.At), e.Actor, string(e.Verb), e.BatchID, e.PaymentID, e.Reason, string(e.Customer), e.Payer}
		})
}

func (s *Service) exportPayments(w io.Writer, entries iter.Seq2[*payment.Entry, error]) error {
	return writeCSV(w, []string{
		"batchId", "sequence", "paymentId", "state", "code", "reason", "method", "amountCents", "date",
		"reference", "bankReference", "payeeName", "payeeTaxId", "railId", "settledAt", "sandbox", "customer", "payer",
	}, entries, func(e *payment.Entry) []string {
		details, _ := e.Details() // After retention there are none, and the name stays empty.
		return []string{
			e.Batch.ID, strconv.Itoa(e.Sequence()), e.ID().String(), string(e.State), string(e.OutcomeCode()), e.Explanation(),
			string(e.Method), strconv.FormatInt(e.AmountCents, 10), string(e.Date),
			e.Reference, e.BankReference(), details.Payment.Payee.Name, e.Document, e.RailID, timestamp(e.SettledAt),
			strconv.FormatBool(s.Sandbox), string(e.Batch.Customer), e.Batch.Payer,
		}
	})
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(calendar.SaoPaulo).Format(time.RFC3339)
}

func writeCSV[T any](w io.Writer, header []string, items iter.Seq2[T, error], cells func(T) []string) error {
	// Without the byte order mark, Excel garbles the accents.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	if err := out.Write(header); err != nil {
		return err
	}
	for item, err := range items {
		if err != nil {
			return err
		}
		row := cells(item)
		for i := range row {
			row[i] = safe.Cell(row[i])
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
