package report

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/view"
)

type reportSummary struct {
	view.Batch
	Number    int       `json:"number"`
	WrittenAt time.Time `json:"writtenAt"`
}

// writeReport lists every payment, one to a line. The summary comes last,
// since it is counted from the lines written and so always agrees with them.
func (r *Reporter) writeReport(ctx context.Context, w io.Writer, b *payment.Batch, now time.Time) error {
	out := bufio.NewWriterSize(w, 32<<10) // It keeps its first error for Flush.
	counted := *b
	counted.Tallies, counted.Breakdown = map[payment.State]payment.Tally{}, nil
	var sum payment.Tally

	separator := "{\n  \"payments\": [\n    "
	for e, err := range r.Journal.Stream(ctx, &b.BatchHeader, "") {
		if err != nil {
			return err
		}
		counted.Tallies[e.State], sum = counted.Tallies[e.State].Plus(e.Tally()), sum.Plus(e.Tally())
		line, err := json.Marshal(new(view.OfOutcome(e)), view.Lenient)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		_, _ = out.Write(line)
		separator = ",\n    "
	}
	if sum != (payment.Tally{Count: b.Total, Cents: b.AmountCents}) {
		return fmt.Errorf("the journal does not add up to the batch: %d payments of %d, %d cents of %d", sum.Count, b.Total, sum.Cents, b.AmountCents)
	}

	summary, err := json.Marshal(reportSummary{view.OfBatch(&counted, r.Sandbox), b.Rounds + 1, now.In(calendar.SaoPaulo).Truncate(time.Second)},
		view.Lenient, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(out, "\n  ],%s\n", summary[len("{"):])
	return out.Flush()
}
