package settle

import (
	"context"
	"log/slog"
	"time"

	"github.com/remessa/remessa/broker"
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
		was           payment.Status
		before, after payment.Controls
		mayBeAcked    bool
	)
	err = w.change(ctx, call.Number, func(e *payment.Entry, controls *payment.Controls) {
		now := w.Now()
		entry, was, before = e, e.Status, *controls
		controls.Observe(fault, e, call, response, now)
		deadLetter = e.Record(call, response, mayBeAcked, now)
		mayBeAcked, after = e.NeedsDeadLetter, *controls
	})
	if err != nil {
		return false, err
	}
	if response.CallError != "" {
		w.Log.Warn("outcome unknown; will ask again", "paymentId", call.PaymentID, "error", response.CallError)
	}
	logChange(w.Log, entry, &was)
	logControls(w.Log, entry.Batch, &before, &after)
	return deadLetter, nil
}

// logChange is silent about the usual outcome, an open payment that settles.
func logChange(log *slog.Logger, e *payment.Entry, was *payment.Status) {
	switch {
	case e.Attention != "" && e.Attention != was.Attention:
		log.Error("a payment needs a person: check at the bank", "paymentId", e.ID(), "batchId", e.Batch.ID, "attention", e.Attention)
	case e.State != was.State && e.State != payment.Pending && (e.State != payment.Settled || !was.State.Open()):
		log.Warn("payment "+string(e.State), "paymentId", e.ID(), "batchId", e.Batch.ID, "code", e.Code, "was", was.State)
	}
}

func logControls(log *slog.Logger, b *payment.Identity, before, after *payment.Controls) {
	// The batch stands for its payer, whose document may be a person's.
	switch {
	case before.Payer.Fault == "" && after.Payer.Fault != "":
		log.Error("sending is paused for the payer of a batch", "customer", b.Customer, "batchId", b.ID, "fault", after.Payer.Fault)
	case before.Payer.Fault != "" && after.Payer.Fault == "":
		log.Info("sending resumes for the payer of a batch", "customer", b.Customer, "batchId", b.ID)
	}
	switch {
	case before.Fault == "" && after.Fault != "":
		log.Error("sending is paused until the rail recovers", "fault", after.Fault)
	case before.Fault != "" && after.Fault == "":
		log.Info("the rail has recovered; sending resumes")
	}
}
