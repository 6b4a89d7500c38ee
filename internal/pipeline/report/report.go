package report

import (
	"bufio"
	"fmt"
	"io"
	"iter"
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

// A reportWriter lists every payment, one to a line. The summary comes last,
// since it is counted from the lines written and so always agrees with them.
type reportWriter struct {
	out       *bufio.Writer // It keeps its first error for Flush.
	separator string
	tallies   map[payment.State]payment.Tally
	sum       payment.Tally
}

func newReportWriter(w io.Writer) *reportWriter {
	return &reportWriter{
		out: bufio.NewWriterSize(w, 32<<10), separator: "{\n  \"payments\": [\n    ", tallies: map[payment.State]payment.Tally{},
	}
}

// listing passes entries on, and writes the line of each on the way.
func (w *reportWriter) listing(entries iter.Seq2[*payment.Entry, error]) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		for e, err := range entries {
			if err == nil {
				err = w.add(e)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

func (w *reportWriter) add(e *payment.Entry) error {
	w.tallies[e.State], w.sum = w.tallies[e.State].Plus(e.Tally()), w.sum.Plus(e.Tally())
	line, err := json.Marshal(new(view.OfOutcome(e)), view.Lenient)
	if err != nil {
		return err
	}
	_, _ = w.out.WriteString(w.separator)
	_, _ = w.out.Write(line)
	w.separator = ",\n    "
	return nil
}

// finish writes the summary of a batch whose round has so many new retornos.
func (w *reportWriter) finish(b *payment.Batch, retornos int, sandbox bool, now time.Time) error {
	if w.sum != (payment.Tally{Count: b.Total, Cents: b.AmountCents}) {
		return fmt.Errorf("the journal does not add up to the batch: %d payments of %d, %d cents of %d", w.sum.Count, b.Total, w.sum.Cents, b.AmountCents)
	}
	counted := *b
	counted.Tallies, counted.Breakdown, counted.Retornos = w.tallies, nil, b.Retornos+retornos
	summary, err := json.Marshal(reportSummary{view.OfBatch(&counted, sandbox), b.Rounds + 1, now.In(calendar.SaoPaulo).Truncate(time.Second)},
		view.Lenient, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w.out, "\n  ],%s\n", summary[len("{"):])
	return w.out.Flush()
}
