package export

import (
	"context"
	"iter"

	"github.com/remessa/remessa/internal/payment"
)

// PayeeCSV returns one payee's payments as CSV. The file's name does not say who that is, since the trail records it.
func (s *Exporter) PayeeCSV(payments func(context.Context) iter.Seq2[*payment.Entry, error], form CSVForm) Download {
	t := form.payments(s.Sandbox)
	return csvDownload(s.FileName(t.name, "csv"), t, func(ctx context.Context) iter.Seq2[line, error] { return s.lines(ctx, payments(ctx)) })
}
