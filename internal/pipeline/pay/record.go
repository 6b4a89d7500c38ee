package pay

import (
	"context"
	"log/slog"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
)

// recordGrace is how long, at shutdown, a response waits for a journal that is down.
const recordGrace = 5 * time.Second

// withGrace returns a context that ends recordGrace after ctx has, counted from now at the earliest.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(recordGrace, cancel) })
	return graceCtx, func() {
		stop()
		cancel()
	}
}

// responded is a delivery about which the rail has responded.
type responded struct {
	delivery broker.Delivery
	call     *payment.Call
	response payment.Response
}

// finish records a response, and then settles its delivery. The responses that
// come before shutdown share graceCtx, and a later one has a whole grace of its own.
func (w *Worker) finish(ctx, graceCtx context.Context, r *responded) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		graceCtx, cancel = withGrace(ctx)
		defer cancel()
	}
	if deadLetter, err := w.record(graceCtx, r.call, &r.response); err == nil {
		ackOrDeadLetter(r.delivery, deadLetter)
	}
}

// record writes the rail's response, and reports whether the message is to be dead-lettered.
func (w *Worker) record(ctx context.Context, call *payment.Call, response *payment.Response) (deadLetter bool, err error) {
	w.streakMu.Lock()
	fault := w.streaks.Fault(call.PayerID, call, response, w.Now())
	w.streakMu.Unlock()

	var (
		entry         *payment.Entry
		was           standing
		before, after faults
	)
	err = w.retryJournal(ctx, func() error {
		// An earlier try may have been committed, and only its confirmation lost.
		mayBeAcked := entry != nil && entry.NeedsDeadLetter
		_, err := w.Journal.Change(ctx, call.Number, func(e *payment.Entry, controls *account.Controls) error {
			now := w.Now()
			entry, was, before = e, standingOf(e), faultsOf(controls)
			controls.Observe(fault, e.Caller(), call.Probe, response.RailWorks(), now)
			deadLetter, after = e.Record(call, response, mayBeAcked, now), faultsOf(controls)
			return nil
		})
		return err
	})
	if err != nil {
		return false, err
	}
	if !response.CallError.IsZero() {
		w.Log.Warn("outcome unknown; will ask again", "paymentId", call.PaymentID, "error", response.CallError.String())
	}
	logChange(w.Log, entry, was)
	logControls(w.Log, entry.Batch, before, after)
	return deadLetter, nil
}

// standing and faults are snapshots of a payment and of the controls. A change in either is logged.
type (
	standing struct {
		state     payment.State
		attention payment.Attention
	}
	faults struct{ all, payer string }
)

func standingOf(e *payment.Entry) standing { return standing{e.State, e.Attention} }

func faultsOf(c *account.Controls) faults { return faults{c.Fault.String(), c.Payer.Fault.String()} }

// logChange is silent about the usual outcome, an open payment that settles.
func logChange(log *slog.Logger, e *payment.Entry, was standing) {
	switch {
	case e.Attention != "" && e.Attention != was.attention:
		log.Error("a payment needs a person: check at the bank", "paymentId", e.ID(), "batchId", e.Batch.ID, "attention", e.Attention)
	case e.State != was.state && e.State != payment.Pending && (e.State != payment.Settled || !was.state.Open()):
		log.Warn("payment "+string(e.State), "paymentId", e.ID(), "batchId", e.Batch.ID, "code", e.Code, "was", was.state)
	}
}

func logControls(log *slog.Logger, b *payment.BatchHeader, before, after faults) {
	// The batch stands for its payer, whose document may be a person's.
	switch {
	case before.payer == "" && after.payer != "":
		log.Error("sending is paused for the payer of a batch", "customer", b.Customer, "batchId", b.ID, "fault", after.payer)
	case before.payer != "" && after.payer == "":
		log.Info("sending resumes for the payer of a batch", "customer", b.Customer, "batchId", b.ID)
	}
	switch {
	case before.all == "" && after.all != "":
		log.Error("sending is paused until the rail recovers", "fault", after.all)
	case before.all != "" && after.all == "":
		log.Info("the rail has recovered; sending resumes")
	}
}
