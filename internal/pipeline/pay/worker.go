package pay

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/pipeline/fair"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// WorkerJournal is the journal, as a worker uses it.
type WorkerJournal interface {
	BatchOf(ctx context.Context, id splitter.PaymentID) (*payment.BatchHeader, error)
	Change(ctx context.Context, number int64, edit func(*payment.Entry, *account.Controls) error) (*payment.Entry, error)
}

// A Consumer delivers messages.
type Consumer interface {
	Consume(ctx context.Context, lane broker.Lane, prefetch int) <-chan broker.Delivery
}

// A Worker settles each item independently of the others.
type Worker struct {
	Journal WorkerJournal
	Queue   Consumer
	Rail    settlement.Rail
	Rules   *payment.Rules
	// Concurrency is how many calls to the rail may be under way.
	Concurrency int
	Now         func() time.Time
	Log         *slog.Logger

	held     atomic.Int64
	streakMu sync.Mutex
	streaks  streaks
	failures loop.Throttle
}

const retryJournalEvery = 500 * time.Millisecond

// Run works until ctx ends, and returns once the payments being processed are recorded.
func (w *Worker) Run(ctx context.Context) {
	graceCtx, cancel := withGrace(ctx)
	defer cancel()
	jobs := fair.NewQueue[job]()
	var receivers, workers sync.WaitGroup
	for _, lane := range broker.Lanes {
		receivers.Go(func() { w.receive(ctx, lane, jobs) })
	}
	for range w.Concurrency {
		workers.Go(func() { w.work(ctx, graceCtx, jobs) })
	}
	receivers.Wait()
	jobs.Close()
	workers.Wait()
}

// work calls the rail about one payment at a time. It records each response
// while it claims the next payment, so that the two share a commit. If the
// journal is down, it waits for it until ctx ends; a delivery that is then left
// unsettled comes again.
func (w *Worker) work(ctx, graceCtx context.Context, jobs *fair.Queue[job]) {
	// One goroutine records every response, since a goroutine for each would have to grow its stack anew.
	var recording sync.WaitGroup
	defer recording.Wait()
	responses := make(chan responded, 1)
	defer close(responses)
	go func() {
		for r := range responses {
			w.finish(ctx, graceCtx, &r)
			recording.Done()
		}
	}()
	for {
		next, done, ok := jobs.Take()
		if !ok || ctx.Err() != nil {
			return
		}
		next.taken()
		claim, err := w.claim(ctx, &next)
		recording.Wait()
		switch {
		case err != nil:
		case claim.Call == nil:
			ackOrDeadLetter(next.Delivery, claim.DeadLetter)
		default:
			response := w.call(ctx, claim.Call)
			crashpoint.Reach(crashpoint.RailResponded)
			recording.Add(1)
			responses <- responded{next.Delivery, claim.Call, response}
		}
		done()
	}
}

func ackOrDeadLetter(d broker.Delivery, deadLetter bool) {
	crashpoint.Reach(crashpoint.Recorded)
	// If these fail, the message comes again and finds its outcome recorded.
	if deadLetter {
		_ = d.DeadLetter()
	} else {
		_ = d.Ack()
	}
}

// claim marks the job's payment as sent, if it is to go to the rail now.
func (w *Worker) claim(ctx context.Context, j *job) (claim payment.Claim, err error) {
	err = w.retryJournal(ctx, func() error {
		// An earlier try may have been committed, and only its confirmation lost.
		redelivered := j.Redelivered || claim.DeadLetter
		_, err := w.Journal.Change(ctx, j.number, func(e *payment.Entry, c *account.Controls) error {
			claim = w.Rules.Claim(e, c, redelivered, w.Now().Round(0))
			return nil
		})
		return err
	})
	if errors.Is(err, payment.ErrNotFound) {
		return payment.Claim{}, nil // Its batch is not sealed yet, and will publish it.
	}
	return claim, err
}

func (w *Worker) call(ctx context.Context, call *payment.Call) payment.Response {
	// By the wall clock, which also counts the time that a machine was suspended.
	left := call.Deadline.Sub(w.Now().Round(0))
	if left <= 0 {
		call.Probe = false // A call that was never made does not show that the rail has recovered.
		return payment.Response{Attempt: call.Attempt, NothingSent: true}
	}
	item, err := call.Item()
	if err != nil {
		call.Probe = false
		return payment.Response{Status: payment.RailHeld, Attempt: call.Attempt, Reason: reason.Unreadable.With(err), NothingSent: true}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), left)
	defer cancel()
	response := w.Rail.Settle(ctx, &settlement.Request{
		Item: item, MayHaveBeenSent: call.MayHaveBeenSent, Waited: call.Waited, RailID: call.RailID, AnyOwner: call.AnyOwner,
	})
	return ResponseOf(&response, call.Attempt)
}

// retryJournal tries until the journal responds or ctx ends. All the workers together log one error a minute.
func (w *Worker) retryJournal(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil || errors.Is(err, payment.ErrNotFound) || ctx.Err() != nil {
			return err
		}
		w.failures.Do(func() { w.Log.Error("a worker cannot use the journal; trying again", "error", err) })
		if !loop.Sleep(ctx, retryJournalEvery) {
			return err
		}
	}
}
