package pay

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// An Inquirer asks the rail about payments, several concurrently, and pays nothing.
type Inquirer struct {
	// Rail is nil if it cannot be asked.
	Rail settlement.LookUpRail
	// Names tells which payments were sent to that rail. It is not asked about the others.
	Names       payment.Rail
	Concurrency int
	CallTimeout time.Duration
	Now         func() time.Time
}

// CanAsk reports whether the rail has a look-up.
func (q *Inquirer) CanAsk() bool { return q.Rail != nil }

// EveryAttempt returns, for each payment, the responses about its attempts
// from the first, and about a few that the journal may not know of.
func (q *Inquirer) EveryAttempt(ctx context.Context, entries []*payment.Entry) [][]payment.Response {
	responses := make([][]payment.Response, len(entries))
	q.each(entries, func(i int, e *payment.Entry) {
		for e.AsksAbout(responses[i]) {
			responses[i] = append(responses[i], q.ask(ctx, e, len(responses[i])+1))
		}
	})
	return responses
}

// CurrentAttempt returns the response about each payment's current attempt, by its number.
func (q *Inquirer) CurrentAttempt(ctx context.Context, entries []*payment.Entry) map[int64]payment.LookUp {
	if !q.CanAsk() {
		return nil
	}
	found := make([]payment.LookUp, len(entries))
	q.each(entries, func(i int, e *payment.Entry) {
		found[i] = payment.LookUp{Calls: e.Calls, AskedAt: q.Now()}
		found[i].Response = q.ask(ctx, e, e.Attempt)
	})
	lookUps := map[int64]payment.LookUp{}
	for i, e := range entries {
		lookUps[e.Number] = found[i]
	}
	return lookUps
}

func (q *Inquirer) each(entries []*payment.Entry, ask func(int, *payment.Entry)) {
	if !q.CanAsk() {
		return
	}
	var calls errgroup.Group
	calls.SetLimit(q.Concurrency)
	for i, e := range entries {
		calls.Go(func() (err error) {
			defer panics.Recover(&err)
			ask(i, e)
			return nil
		})
	}
	if err := calls.Wait(); err != nil {
		panic(err) // Only a panic fails a call. It moves to this goroutine, where the request or the batch recovers it.
	}
}

// ask tries twice, since a payment that the rail cannot tell about is left to a person.
func (q *Inquirer) ask(ctx context.Context, e *payment.Entry, attempt int) payment.Response {
	if !q.Names.Reaches(e.SentTo) {
		return payment.Response{Attempt: attempt, CallError: e.SentTo.Unreachable()}
	}
	request := &settlement.Request{Item: splitter.Item{Envelope: e.Envelope()}, MayHaveBeenSent: true}
	request.Attempt = attempt
	request.Details, _ = e.Details() // After retention there are none, and the rail has only the key.
	var response settlement.Response
	for range 2 {
		callCtx, cancel := context.WithTimeout(ctx, q.CallTimeout)
		response = q.Rail.LookUp(callCtx, request)
		cancel()
		if response.CallError == "" {
			break
		}
	}
	// Damage may have changed the key, and the rail may have paid under the real one.
	if e.Damaged() && (response.Status == settlement.Absent || response.Status == settlement.Refused || response.Status == settlement.Unfunded) {
		return payment.Response{Attempt: attempt, CallError: reason.Unreadable.With(message.New("the payment's stored details are damaged"))}
	}
	return ResponseOf(&response, attempt)
}
