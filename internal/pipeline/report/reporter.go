// Package report gathers what became of a batch into its report and, for
// CNAB, its retorno.
package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
)

const (
	// maxReportDelay is how long an outcome may go unreported while a batch is still in flight.
	maxReportDelay   = 5 * time.Minute
	batchConcurrency = 4
	pollEvery        = 500 * time.Millisecond
)

// A Reporter writes a round of answers whenever a batch has unreported outcomes
// and either nothing is in flight or they have waited five minutes.
type Reporter struct {
	Journal *journal.Journal
	Sandbox bool
	// Receipts adds a segment Z, with the rail's id, to each paid order.
	Receipts  bool
	WithLease loop.WithLease
	Now       func() time.Time
	Log       *slog.Logger
}

// Run reports until ctx ends.
func (r *Reporter) Run(ctx context.Context) {
	pool := loop.Pool[payment.BatchNo]{Size: batchConcurrency}
	defer pool.Wait()
	loop.Loop{
		Name: "report", Every: pollEvery, Rest: 2 * time.Millisecond,
		Wake: r.Journal.Reportable, AlsoWake: pool.Freed.Wait, Log: r.Log,
	}.Run(ctx, func(ctx context.Context) error {
		now := r.Now()
		batches, err := r.Journal.Unreported(ctx, now, now.Add(-maxReportDelay), 4*batchConcurrency)
		for _, b := range batches {
			pool.Go(b.No(), func() { r.reportWithLease(ctx, b) })
		}
		return err
	})
}

func (r *Reporter) reportWithLease(ctx context.Context, seen *payment.Batch) {
	done := false
	err := r.WithLease(ctx, fmt.Sprint("report ", seen.No()), func(ctx context.Context) error {
		b, err := r.Journal.Reload(ctx, &seen.BatchHeader)
		if err == nil && b.Rounds == seen.Rounds {
			err = r.report(ctx, b)
		}
		done = err == nil
		return err
	})
	if err != nil && ctx.Err() == nil && !errors.Is(err, journal.ErrAlreadyDone) {
		r.Log.Error("cannot report; trying again", "batchId", seen.ID, "error", err)
	}
	if !done {
		loop.Sleep(ctx, 2*pollEvery)
	}
}

// report stores a whole round or nothing, so a crash neither loses an outcome nor reports it twice.
// It reads the payments once, for the retornos and the report together.
func (r *Reporter) report(ctx context.Context, b *payment.Batch) (err error) {
	defer panics.Recover(&err)
	now := r.Now()
	var answers []*outbound.Answer
	content, err := r.Journal.StoreBlob(ctx, func(w io.Writer) (err error) {
		report := newReportWriter(w)
		answers, err = r.storeRetornos(ctx, b, report.listing(r.Journal.Stream(ctx, &b.BatchHeader, "")), now)
		if err != nil {
			return err
		}
		return report.finish(b, len(answers), r.Sandbox, now)
	})
	if err != nil {
		return err
	}
	answers = append(answers, r.answer(b, outbound.AnswerReport, b.Rounds+1, content, now))
	if err := r.Journal.Report(ctx, b, answers, now); err != nil {
		return err
	}
	r.Log.Info("batch reported", "batchId", b.ID, "state", b.State(), "round", b.Rounds+1)
	return nil
}

// storeRetornos reads the entries to their end, even for a batch that gets no retorno.
func (r *Reporter) storeRetornos(
	ctx context.Context, b *payment.Batch, entries iter.Seq2[*payment.Entry, error], now time.Time,
) (retornos []*outbound.Answer, err error) {
	// A purged batch has no remessa left to build a retorno from.
	if b.Format != payment.CNAB || b.Purged {
		for _, err := range entries {
			if err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	orders := r.newUnreportedOrders(ctx, b, entries, false)
	defer orders.stop()
	for number := b.Retornos + 1; orders.more(); number++ {
		nsa, err := r.Journal.NextNSA(ctx, b.Payer, b.Bank)
		if err != nil {
			return nil, err
		}
		content, err := r.Journal.StoreBlob(ctx, func(w io.Writer) error { return orders.write(w, now, nsa) })
		if err != nil {
			return nil, err
		}
		retornos = append(retornos, r.answer(b, outbound.AnswerRetorno, number, content, now))
	}
	return retornos, orders.err
}

func (r *Reporter) answer(b *payment.Batch, kind outbound.AnswerKind, number int, content payment.BlobID, now time.Time) *outbound.Answer {
	stem, tag := outbox.StemAndTag(b)
	return &outbound.Answer{
		Name: outbox.Name(stem, now, fmt.Sprintf("%s.%03d", tag, number), kind, r.Sandbox),
		Kind: kind, Batch: b.First, Number: number, About: b.FileName, Content: content, CreatedAt: now,
	}
}

// WriteInterim writes a retorno of every payment as it stands now. It is not
// kept or numbered, and the numbered ones still report every outcome.
func (r *Reporter) WriteInterim(ctx context.Context, w io.Writer, b *payment.Batch) error {
	orders := r.newUnreportedOrders(ctx, b, r.Journal.Stream(ctx, &b.BatchHeader, ""), true)
	defer orders.stop()
	for orders.more() {
		if err := orders.write(w, r.Now(), 0); err != nil {
			return err
		}
	}
	return orders.err
}
