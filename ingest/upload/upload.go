// Package upload is the door for HTTP: POST /remittances, and the console's upload.
package upload

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/remessa/remessa/ingest"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/sync/semaphore"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/httpx"
)

const (
	// MaxUploads is how many bodies are read at once.
	MaxUploads = 64
	// slotWait lets a burst of small posts through without refusing any.
	slotWait = 2 * time.Second
	// confirmWait is how long a 202 waits for the items to be confirmed.
	confirmWait = 5 * time.Second
	pollEvery   = 100 * time.Millisecond
)

// A Receipt is the answer to an accepted batch.
type Receipt struct {
	BatchID   string `json:"batchId"`
	Total     int    `json:"total"`
	Published int    `json:"published"`
	Replayed  bool   `json:"replayed"`
	// Notice says what became of a batch that is replayed.
	Notice string `json:"notice,omitzero"`
}

// Door takes batches over HTTP. A nil Door turns them away.
type Door struct {
	*ingest.Acceptor
	uploads *semaphore.Weighted
}

// NewDoor returns a Door in front of an acceptor.
func NewDoor(a *ingest.Acceptor) *Door {
	return &Door{Acceptor: a, uploads: semaphore.NewWeighted(MaxUploads)}
}

// Receive verifies an upload, within the limit on uploads at once, and lends
// the copy to use.
func (d *Door) Receive(ctx context.Context, body io.Reader, use func(*ingest.Copy) error) error {
	if d == nil {
		return httpx.Fail(fiber.StatusServiceUnavailable, "this process does not have the ingest role; send batches to one that has")
	}
	patience, cancel := context.WithTimeout(ctx, slotWait)
	defer cancel()
	if d.uploads.Acquire(patience, 1) != nil {
		return httpx.Fail(fiber.StatusServiceUnavailable, "64 uploads are already under way; nothing was stored, try again")
	}
	defer d.uploads.Release(1)
	c, err := d.Verify(body)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}

// Submit accepts an upload. What is wrong with it comes as an [httpx.Problem].
func (d *Door) Submit(ctx context.Context, body io.Reader, origin ingest.Origin) (batch *payment.Batch, replayed bool, err error) {
	err = d.Receive(ctx, body, func(c *ingest.Copy) (err error) {
		if !c.Accepted {
			return problemOf(c.Report)
		}
		batch, replayed, err = d.Accept(ctx, c, origin)
		return err
	})
	if errors.Is(err, ingest.ErrConflict) {
		conflict := httpx.Fail(fiber.StatusConflict, err.Error())
		conflict.Errors = []httpx.Fault{{Pointer: "/batchId", Detail: "give this batch an id of its own"}}
		err = conflict
	}
	return batch, replayed, err
}

// Post handles POST /remittances.
func (d *Door) Post(c *fiber.Ctx, origin ingest.Origin) error {
	ctx := c.UserContext()
	batch, replayed, err := d.Submit(ctx, httpx.Body(c, ingest.MaxBytes), origin)
	if err != nil {
		return err
	}
	c.Location("/remittances/" + batch.ID)
	batch = d.awaitConfirms(ctx, batch)
	receipt := Receipt{BatchID: batch.ID, Total: batch.Total, Published: batch.Published, Replayed: replayed}
	if replayed {
		receipt.Notice = origin.ReplayNotice(batch)
	}
	return httpx.JSON(c.Status(fiber.StatusAccepted), receipt)
}

// awaitConfirms returns the batch once its items are confirmed. It is safe
// already, so an error here only ends the wait.
func (d *Door) awaitConfirms(ctx context.Context, batch *payment.Batch) *payment.Batch {
	ctx, cancel := context.WithTimeout(ctx, confirmWait)
	defer cancel()
	for {
		published := d.Journal.Published()
		now, err := d.Journal.Batch(ctx, batch.ID)
		if err != nil {
			return batch
		}
		batch = now
		if batch.Published == batch.Total || batch.SetAside != "" {
			return batch
		}
		select {
		case <-ctx.Done():
		case <-published:
		case <-time.After(pollEvery):
		}
	}
}

func problemOf(r *ingest.Report) *httpx.Problem {
	problem := httpx.Fail(fiber.StatusUnprocessableEntity, "the batch was rejected, and nothing was stored: "+r.Problems[0].String())
	problem.MoreErrors = r.MoreProblems
	for _, p := range r.Problems {
		problem.Errors = append(problem.Errors, httpx.Fault{
			Detail: p.Message, Pointer: p.Pointer, Line: p.Line, Columns: p.Columns, Field: p.Field, Code: string(p.Code),
		})
	}
	return problem
}
