// Package upload accepts batches over HTTP: POST /remittances, and the console's upload.
package upload

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/splitter"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
)

const (
	// confirmWait is how long a 202 waits for the items to be confirmed.
	confirmWait = 5 * time.Second
	pollEvery   = 100 * time.Millisecond
)

// A Receipt is the response to an accepted batch.
type Receipt struct {
	Customer  splitter.CustomerName `json:"customer,omitzero"`
	BatchID   string                `json:"batchId"`
	Total     int                   `json:"total"`
	Published int                   `json:"published"`
	Replayed  bool                  `json:"replayed"`
	// Notice says what became of a batch that is replayed.
	Notice message.Message `json:"notice,omitzero"`
	// Notes say what is unusual about the file, such as a column that is not read.
	Notes []message.Message `json:"notes,omitempty"`
}

// A Resubmission asks for a new batch to be made of an earlier one's file.
type Resubmission struct {
	DryRun bool `json:"dryRun,omitzero"`
	// Version, if set, is that of the dry run that was decided on.
	Version etag.Tag `json:"version,omitzero"`
}

// Receiver takes batches over HTTP. A nil Receiver responds with 503.
type Receiver struct {
	*ingest.Acceptor
	previewer Previewer
	slots     *slots
}

// NewReceiver returns a Receiver that passes batches to an acceptor.
func NewReceiver(a *ingest.Acceptor, previewer Previewer) *Receiver {
	return &Receiver{Acceptor: a, previewer: previewer, slots: newSlots()}
}

// withSlot runs a function within the limit on a customer's concurrent uploads.
func (r *Receiver) withSlot(ctx context.Context, customer splitter.CustomerName, run func() error) error {
	if r == nil {
		return httpx.Fail(fiber.StatusServiceUnavailable, "this process does not have the ingest role; send batches to one that has")
	}
	free, ok := r.slots.take(ctx, customer)
	if !ok {
		return httpx.Fail(fiber.StatusServiceUnavailable, "too many of your uploads are already under way; nothing was stored, try again")
	}
	defer free()
	return run()
}

// Receive verifies an upload, and calls use with the copy. The copy is closed when use returns.
func (r *Receiver) Receive(ctx context.Context, origin ingest.Origin, body io.Reader, use func(*ingest.Acceptor, *ingest.Copy) error) error {
	return r.withSlot(ctx, origin.Customer, func() error {
		acceptor, err := r.ForOrigin(ctx, origin)
		if err != nil {
			return err
		}
		acceptor = acceptor.With(origin.Given)
		c, err := acceptor.Verify(body)
		if err != nil {
			return err
		}
		defer c.Close()
		return use(acceptor, c)
	})
}

// Reopen is [ingest.Acceptor.Reopen], which a nil Receiver refuses.
func (r *Receiver) Reopen(ctx context.Context, earlier *payment.Batch, by ingest.Origin) (file io.Reader, origin ingest.Origin, err error) {
	err = r.withSlot(ctx, earlier.Customer, func() error {
		file, origin, err = r.Acceptor.Reopen(ctx, earlier, by)
		return err
	})
	return file, origin, err
}

// Submit accepts an upload. What is wrong with it comes as an [httpx.Problem].
func (r *Receiver) Submit(ctx context.Context, body io.Reader, origin ingest.Origin) (batch *payment.Batch, replayed bool, err error) {
	err = r.Receive(ctx, origin, body, func(acceptor *ingest.Acceptor, c *ingest.Copy) (err error) {
		if err := acceptor.Recognize(ctx, c, origin); err != nil {
			return err
		}
		if !c.Accepted {
			return reject(ctx, acceptor, c.Report, problemOf(c.Report))
		}
		if err := r.requireAsMeant(ctx, acceptor, c, origin); err != nil {
			return err
		}
		batch, replayed, err = acceptor.Accept(ctx, c, origin)
		if errors.Is(err, payment.ErrOthersPayer) {
			return reject(ctx, acceptor, c.Report, problemOf(ingest.Rejection(message.Of(err))))
		}
		if errors.Is(err, ingest.ErrConflict) {
			return reject(ctx, acceptor, c.Report, conflictProblem())
		}
		return err
	})
	return batch, replayed, err
}

// Post submits a file, and responds with its [Receipt].
func (r *Receiver) Post(c *fiber.Ctx, file io.Reader, origin ingest.Origin) error {
	ctx := c.UserContext()
	batch, replayed, err := r.Submit(ctx, file, origin)
	if err != nil {
		return err
	}
	c.Location("/remittances/" + batch.ID + view.CustomerQuery(batch.Customer))
	receipt := Receipt{Customer: batch.Customer, BatchID: batch.ID, Total: batch.Total, Replayed: replayed, Notes: batch.Notes}
	batch = r.AwaitConfirms(ctx, batch)
	receipt.Published = batch.Published
	if replayed {
		receipt.Notice = origin.ReplayNotice(batch)
	}
	return httpx.JSON(c.Status(fiber.StatusAccepted), receipt)
}

// AwaitConfirms returns the batch once its items are confirmed. The batch is already
// durable, so an error here only ends the wait.
func (r *Receiver) AwaitConfirms(ctx context.Context, batch *payment.Batch) *payment.Batch {
	ctx, cancel := context.WithTimeout(ctx, confirmWait)
	defer cancel()
	for {
		published := r.Journal.Published()
		current, err := r.Journal.Batch(ctx, batch.Customer, batch.ID)
		if err != nil {
			return batch
		}
		batch = current
		if batch.Published == batch.Total || !batch.SetAside.IsZero() {
			return batch
		}
		select {
		case <-ctx.Done():
		case <-published:
		case <-time.After(pollEvery):
		}
	}
}

// reject returns why, once the rejection is recorded for the webhook.
func reject(ctx context.Context, acceptor *ingest.Acceptor, r *ingest.Report, why error) error {
	if err := acceptor.AnnounceRejection(ctx, r); err != nil {
		return err
	}
	return why
}

func conflictProblem() *httpx.Problem {
	problem := httpx.Fail(fiber.StatusConflict, "%s", ingest.ErrConflict)
	problem.Errors = []httpx.Fault{{Pointer: "/batchId", Detail: "give this batch an id of its own"}}
	return problem
}

func problemOf(r *ingest.Report) *httpx.Problem {
	problem := httpx.Fail(fiber.StatusUnprocessableEntity, "the batch was rejected, and nothing was stored: %s", r.Problems[0].Placed())
	problem.MoreErrors, problem.Notes = r.MoreProblems, r.NoteMessages()
	for _, p := range r.Problems {
		problem.Errors = append(problem.Errors, httpx.Fault{
			Detail: p.Message, Pointer: p.Pointer, Cell: p.Cell, Line: p.Line, Columns: p.Columns, Field: p.Field, Code: string(p.Code),
		})
	}
	return problem
}
