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
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/report/outbox"
)

const (
	// newsWait is how long news may go unreported while a batch is still in flight.
	newsWait      = 5 * time.Minute
	batchesAtOnce = 4
	pollEvery     = 500 * time.Millisecond
)

// An Reporter writes a round of answers whenever a batch has news and
// nothing in flight, or news that has waited five minutes.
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
func (a *Reporter) Run(ctx context.Context) {
	pool := loop.Pool[int64]{Size: batchesAtOnce}
	defer pool.Wait()
	loop.Loop{
		Name: "report", Every: pollEvery, Rest: 2 * time.Millisecond,
		Wake: a.Journal.Reportable, AlsoWake: pool.Freed.Wait, Log: a.Log,
	}.Run(ctx, func(ctx context.Context) error {
		now := a.Now()
		batches, err := a.Journal.Unreported(ctx, now, now.Add(-newsWait), 4*batchesAtOnce)
		for _, b := range batches {
			pool.Go(b.First, func() { a.lead(ctx, b) })
		}
		return err
	})
}

func (a *Reporter) lead(ctx context.Context, seen *payment.Batch) {
	done := false
	err := a.WithLease(ctx, "report "+seen.ID, func() error {
		b, err := a.Journal.Batch(ctx, seen.ID)
		if err == nil && b.Rounds == seen.Rounds {
			err = a.report(ctx, b)
		}
		done = err == nil
		return err
	})
	if err != nil && ctx.Err() == nil && !errors.Is(err, journal.ErrOvertaken) {
		a.Log.Error("cannot report; trying again", "batchId", seen.ID, "error", err)
	}
	if !done {
		loop.Sleep(ctx, 2*pollEvery)
	}
}

// report keeps a whole round or nothing, so a crash neither loses news nor repeats it.
func (a *Reporter) report(ctx context.Context, b *payment.Batch) error {
	now := a.Now()
	var answers []*payment.Answer
	keep := func(kind payment.AnswerKind, number int, write func(io.Writer) error) error {
		content, err := a.Journal.StoreBlob(ctx, write)
		stem := b.ID
		if b.FileName != "" {
			stem = outbox.Stem(b.FileName)
		}
		answers = append(answers, &payment.Answer{
			Name: outbox.Name(stem, now, fmt.Sprintf("%.8s.%03d", b.Key, number), kind, a.Sandbox),
			Kind: kind, Batch: b.First, Number: number, About: b.FileName, Content: content, CreatedAt: now,
		})
		return err
	}

	// A purged batch has no file left to echo.
	if b.Format == payment.CNAB && !b.Purged {
		news := a.unreportedOf(ctx, b, false)
		defer news.stop()
		for number := b.Retornos + 1; news.more(); number++ {
			nsa, err := a.Journal.NextNSA(ctx, b.Payer, b.Bank)
			if err != nil {
				return err
			}
			if err := keep(payment.AnswerRetorno, number, func(w io.Writer) error { return news.write(w, now, nsa) }); err != nil {
				return err
			}
		}
		if news.err != nil {
			return news.err
		}
	}
	reported := *b
	reported.Retornos += len(answers)
	if err := keep(payment.AnswerReport, b.Rounds+1, func(w io.Writer) error { return a.writeReport(ctx, w, &reported, now) }); err != nil {
		return err
	}
	if err := a.Journal.Report(ctx, b, answers, now); err != nil {
		return err
	}
	a.Log.Info("batch reported", "batchId", b.ID, "state", b.State(), "round", b.Rounds+1)
	return nil
}

// WriteInterim writes a retorno of every payment as it stands now. It is not
// kept or numbered, and the numbered ones still bring all the news.
func (a *Reporter) WriteInterim(ctx context.Context, w io.Writer, b *payment.Batch) error {
	news := a.unreportedOf(ctx, b, true)
	defer news.stop()
	for news.more() {
		if err := news.write(w, a.Now(), 0); err != nil {
			return err
		}
	}
	return news.err
}
