package operator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
)

const (
	// requestAbandonedAfter is how long an action may have no result before its process is presumed dead.
	requestAbandonedAfter = 2 * time.Minute
	requestPoll           = 25 * time.Millisecond
)

// Digest names a request by all that it says.
func (r *ActionInput) Digest() (string, error) {
	content, err := json.Marshal(r, view.Lenient)
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

func requestID(actor auth.Actor, subject, digest string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", actor.Name, subject, digest)))
}

func batchSubject(action payment.Action, b *payment.Batch) string {
	return fmt.Sprint(action, " batch ", b.First)
}

// ResultOf returns what came of the actor's own request, which had a request id, for as long as that is kept.
func (s *Service) ResultOf(ctx context.Context, actor auth.Actor, b *payment.Batch, action payment.Action, digest string) (*Result, error) {
	result, err := s.storedResult(ctx, requestID(actor, batchSubject(action, b), digest))
	return result.shownTo(actor, b), err
}

func (s *Service) storedResult(ctx context.Context, id string) (*Result, error) {
	stored, err := s.journal.RequestResult(ctx, id)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	return result, json.Unmarshal([]byte(stored), result)
}

// actOnce makes a request with an id idempotent. A repeated request waits for the
// first, on whichever node that runs, and returns the first's result. A request
// that failed has no result, and may come again.
func (s *Service) actOnce(ctx context.Context, actor auth.Actor, subject string, r *ActionInput, act func() (*Result, error)) (*Result, error) {
	if r.DryRun {
		return act()
	}
	if r.RequestID == "" {
		// An action that finds its work done commits nothing, and the commit that did the work may
		// have timed out before the standby had it. With a request id, BeginRequest is such a wait.
		if err := s.journal.AwaitStandby(ctx); err != nil {
			return nil, err
		}
		return act()
	}
	digest, err := r.Digest()
	if err != nil {
		return nil, err
	}
	id := requestID(actor, subject, digest)
	for {
		begun, err := s.journal.BeginRequest(ctx, id, time.Now().Add(-requestAbandonedAfter))
		if err != nil {
			return nil, err
		}
		if begun {
			return s.actAndStoreResult(ctx, id, act)
		}
		result, err := s.storedResult(ctx, id)
		if err == nil {
			return result, nil
		}
		if !errors.Is(err, payment.ErrNotFound) || !loop.Sleep(ctx, requestPoll) {
			return nil, errors.Join(err, ctx.Err())
		}
	}
}

// keepValues stores a result's messages so that a repeated request can show them in any language.
var keepValues = json.WithMarshalers(json.MarshalFunc(func(m message.Message) ([]byte, error) {
	return []byte(cmp.Or(m.Stored(), `""`)), nil
}))

func (s *Service) actAndStoreResult(ctx context.Context, id string, act func() (*Result, error)) (*Result, error) {
	var stored []byte
	result, err := act()
	if err == nil {
		stored, err = json.Marshal(result, view.Lenient, keepValues)
	}
	// The action stands even if its result cannot be kept.
	if keepErr := s.journal.EndRequest(ctx, id, string(stored)); keepErr != nil {
		s.Log.Warn("cannot keep an action's result", "error", keepErr)
	}
	return result, err
}
