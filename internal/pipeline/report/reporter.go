// Package report gathers what became of a batch into its report and, for
// CNAB, its retorno.
package report

import (
	"context"
	"errors"
	"fmt"
	"io"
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
func (r *Reporter) report(ctx context.Context, b *payment.Batch) (err error) {
	defer panics.Recover(&err)
	now := r.Now()
	stem, tag := outbox.StemAndTag(b)
	var answers []*outbound.Answer
	store := func(kind outbound.AnswerKind, number int, write func(io.Writer) error) error {
		content, err := r.Journal.StoreBlob(ctx, write)
		answers = append(answers, &outbound.Answer{
			Name: outbox.Name(stem, now, fmt.Sprintf("%s.%03d", tag, number), kind, r.Sandbox),
			Kind: kind, Batch: b.First, Number: number, About: b.FileName, Content: content, CreatedAt: now,
		})
		return err
	}

	// A purged batch has no remessa left to build a retorno from.
	if b.Format == payment.CNAB && !b.Purged {
		orders := r.newUnreportedOrders(ctx, b, false)
		defer orders.stop()
		for number := b.Retornos + 1; orders.more(); number++ {
			nsa, err := r.Journal.NextNSA(ctx, b.Payer, b.Bank)
			if err != nil {
				return err
			}
			if err := store(outbound.AnswerRetorno, number, func(w io.Writer) error { return orders.write(w, now, nsa) }); err != nil {
				return err
			}
		}
		if orders.err != nil {
			return orders.err
		}
	}
	reported := *b
	reported.Retornos += len(answers)
	if err := store(outbound.AnswerReport, b.Rounds+1, func(w io.Writer) error { return r.writeReport(ctx, w, &reported, now) }); err != nil {
		return err
	}
	if err := r.Journal.Report(ctx, b, answers, now); err != nil {
		return err
	}
	r.Log.Info("batch reported", "batchId", b.ID, "state", b.State(), "round", b.Rounds+1)
	return nil
}

// WriteInterim writes a retorno of every payment as it stands now. It is not
// kept or numbered, and the numbered ones still report every outcome.
func (r *Reporter) WriteInterim(ctx context.Context, w io.Writer, b *payment.Batch) error {
	orders := r.newUnreportedOrders(ctx, b, true)
	defer orders.stop()
	for orders.more() {
		if err := orders.write(w, r.Now(), 0); err != nil {
			return err
		}
	}
	return orders.err
}
