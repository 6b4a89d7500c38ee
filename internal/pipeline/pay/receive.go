package pay

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/fair"
	"github.com/remessa/remessa/splitter"
)

// prefetchPerWorker is one delivery being recorded, one being claimed, and one ready for when those commit.
const prefetchPerWorker = 3

// A job is a delivery that waits for a free worker.
type job struct {
	broker.Delivery
	// number is that of the payment that the delivery names.
	number int64
	// taken makes room for its lane's next delivery.
	taken func()
}

// receive adds a lane's deliveries to jobs, until the lane's channel closes or ctx ends.
func (w *Worker) receive(ctx context.Context, lane broker.Lane, jobs *fair.Queue[job]) {
	prefetch := prefetchPerWorker * w.Concurrency
	held := make(chan struct{}, prefetch)
	taken := func() {
		<-held
		w.held.Add(-1)
	}
	for d := range w.Queue.Consume(ctx, lane, prefetch) {
		batch, number, err := w.locate(ctx, d.Message)
		if errors.Is(err, payment.ErrNotFound) {
			ackOrDeadLetter(d, true)
			continue
		}
		if err != nil {
			return // Only shutdown ends the wait for the journal, and the delivery comes again.
		}
		select {
		case <-ctx.Done():
			return
		case held <- struct{}{}:
			w.held.Add(1)
			jobs.Add(batch, job{d, number, taken})
		}
	}
}

// Held counts the messages that have left the broker's queues, and wait here for a free worker.
func (w *Worker) Held() int { return int(w.held.Load()) }

// locate finds the batch and the number of the payment that a message names.
func (w *Worker) locate(ctx context.Context, m broker.Message) (*splitter.Batch, int64, error) {
	var batch *payment.BatchHeader
	id, err := paymentNamedBy(m)
	if err != nil {
		err = payment.ErrNotFound
	} else {
		err = w.retryJournal(ctx, func() (err error) {
			batch, err = w.Journal.BatchOf(ctx, id)
			return err
		})
	}
	if errors.Is(err, payment.ErrNotFound) {
		w.Log.Warn("a message names no payment in the journal; dead-lettered", "paymentId", id)
	}
	if err != nil {
		return nil, 0, err
	}
	return &batch.Batch, batch.NumberOf(id), nil
}

// paymentNamedBy returns all that a worker takes from a message: the journal says what to pay.
// A message of the embedded queue has no body, and names the payment by its own id.
func paymentNamedBy(m broker.Message) (splitter.PaymentID, error) {
	if len(m.Body) == 0 {
		return splitter.ParsePaymentID(m.ID)
	}
	var item struct {
		PaymentID splitter.PaymentID `json:"paymentId"`
	}
	err := json.Unmarshal(m.Body, &item)
	return item.PaymentID, err
}
