package export

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// A CSVForm is how an export is written: [ForPrograms] or [ForExcel].
type CSVForm interface {
	payments(sandbox bool) table[line]
	actions() table[audit.Line]
}

// A table says how things become the rows of a CSV file.
type table[T any] struct {
	// name starts the file's name.
	name      string
	separator rune
	headings  []string
	// row gives cells that are already safe for a spreadsheet.
	row func(T) []string
}

// BatchCSV returns, as CSV, those of a batch's payments that match a filter.
func (s *Exporter) BatchCSV(b *payment.Batch, f payment.Filter, form CSVForm) Download {
	return csvDownload(s.FileName(b.ID, "csv"), form.payments(s.Sandbox), func(ctx context.Context) iter.Seq2[line, error] {
		if len(b.Copied) == 0 {
			return s.lines(ctx, matching(f, s.Journal.Stream(ctx, &b.BatchHeader, f.State)))
		}
		return s.lines(ctx, func(yield func(*payment.Entry, error) bool) {
			for line, err := range s.Journal.Lines(ctx, b, f, 0) {
				if !yield(line.Shown(), err) {
					return
				}
			}
		})
	})
}

// PaymentsCSV returns, as CSV, the payments dated or settled in a range of days that match a filter.
func (s *Exporter) PaymentsCSV(actor auth.Actor, days calendar.Days, f payment.Filter, form CSVForm) Download {
	t := form.payments(s.Sandbox)
	return csvDownload(s.FileName(fileStem(t.name, days), "csv"), t, func(ctx context.Context) iter.Seq2[line, error] {
		return s.lines(ctx, matching(f, s.Journal.Within(actor.Scope()).EntriesInDays(ctx, days)))
	})
}

// ActionsCSV returns, as CSV, who did what in a range of days.
func (s *Exporter) ActionsCSV(actor auth.Actor, days calendar.Days, form CSVForm) Download {
	t := form.actions()
	return csvDownload(s.FileName(fileStem(t.name, days), "csv"), t, func(ctx context.Context) iter.Seq2[audit.Line, error] {
		from, to := days.Span()
		return s.Journal.Within(actor.Scope()).Actions(ctx, from, to)
	})
}

func matching(f payment.Filter, entries iter.Seq2[*payment.Entry, error]) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		for e, err := range entries {
			wanted := err != nil || f.Matches(e.Group()) && (f.Attention == "" || f.Attention == e.Attention)
			if wanted && !yield(e, err) {
				return
			}
		}
	}
}

func fileStem(name string, r calendar.Days) string {
	return fmt.Sprintf("%s-%s-%s", name, r.From, r.To)
}

func csvDownload[T any](name string, t table[T], items func(context.Context) iter.Seq2[T, error]) Download {
	return Download{Name: name, ContentType: "text/csv; charset=utf-8", Write: func(ctx context.Context, w io.Writer) error {
		return t.write(w, items(ctx))
	}}
}

func (t table[T]) write(w io.Writer, items iter.Seq2[T, error]) error {
	// Without the byte order mark, Excel garbles the accents.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.Comma = t.separator
	if err := out.Write(t.headings); err != nil {
		return err
	}
	for item, err := range items {
		if err != nil {
			return err
		}
		if err := out.Write(t.row(item)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// ForPrograms is the API's CSV: commas, cents, ISO dates and English.
type ForPrograms struct{}

func (ForPrograms) payments(sandbox bool) table[line] {
	return table[line]{name: "payments", separator: ',', headings: []string{
		"batchId", "sequence", "paymentId", "state", "code", "reason", "method", "amountCents", "date",
		"reference", "bankReference", "payeeName", "payeeTaxId", "railId", "settledAt", "sandbox", "customer", "payer",
		"account", "debitAccount", "destination", "authentication", "endToEndId", "seuNumero", "nossoNumero",
		"bankFileId", "submittedAt", "submitter", "submitterName", "signers", "signerNames",
	}, row: func(e line) []string {
		return safeCells(
			e.Batch.ID, strconv.Itoa(e.Sequence()), e.ID().String(), string(e.State), string(e.OutcomeCode()), e.Explanation().String(),
			string(e.Method), strconv.FormatInt(e.AmountCents, 10), string(e.Date),
			e.Reference, e.BankReference(), e.PayeeName, e.Document, e.RailID, timestamp(e.SettledAt),
			strconv.FormatBool(sandbox), string(e.Batch.Customer), e.Batch.Payer,
			string(e.Batch.Account), e.debit, e.destination, e.BankOrder.Authentication, e.EndToEndID, e.seuNumero, e.BankOrder.NossoNumero,
			string(e.BankOrder.File), timestamp(e.Batch.AcceptedAt), e.submitter, e.submitterName, strings.Join(e.signers, " | "), strings.Join(e.signerNames, " | "),
		)
	}}
}

func (ForPrograms) actions() table[audit.Line] {
	return table[audit.Line]{name: "actions", separator: ',', headings: []string{
		"at", "actor", "action", "batchId", "paymentId", "reason", "customer", "payer", "actorName", "subject", "changes",
	}, row: func(e audit.Line) []string {
		var changes []byte
		if len(e.Changes) > 0 {
			changes, _ = json.Marshal(e.Changes) // They were read from JSON.
		}
		return safeCells(timestamp(e.At), e.Actor, string(e.Verb), e.BatchID, e.PaymentID, e.Reason.String(), string(e.Customer), e.Payer,
			e.ActorName, e.Subject, string(changes))
	}}
}

func safeCells(cells ...string) []string {
	for i := range cells {
		cells[i] = safe.Cell(cells[i])
	}
	return cells
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(calendar.SaoPaulo).Format(time.RFC3339)
}
