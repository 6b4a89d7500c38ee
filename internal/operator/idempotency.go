package operator

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
)

const (
	// requestAbandonedAfter is how long an action may have no result before its process is presumed dead.
	requestAbandonedAfter = 2 * time.Minute
	requestPoll           = 25 * time.Millisecond
)

// actOnce acts unless the very same request has come before. Then it waits for
// that one, on whichever machine it runs, and returns its result. A request
// that failed has no result, and may come again.
func (s *Service) actOnce(ctx context.Context, actor Actor, subject string, r *ActionInput, act func() (*Result, error)) (*Result, error) {
	if r.RequestID == "" || r.DryRun {
		return act()
	}
	content, err := json.Marshal(r, view.Lenient)
	if err != nil {
		return nil, err
	}
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", actor.Name, subject, content)))
	for {
		begun, err := s.journal.BeginRequest(ctx, id, time.Now().Add(-requestAbandonedAfter))
		if err != nil {
			return nil, err
		}
		if begun {
			return s.actAndStoreResult(ctx, id, act)
		}
		stored, err := s.journal.RequestResult(ctx, id)
		if err == nil {
			var result Result
			return &result, json.Unmarshal([]byte(stored), &result)
		}
		if !errors.Is(err, payment.ErrNotFound) || !loop.Sleep(ctx, requestPoll) {
			return nil, errors.Join(err, ctx.Err())
		}
	}
}

func (s *Service) actAndStoreResult(ctx context.Context, id string, act func() (*Result, error)) (*Result, error) {
	var stored []byte
	result, err := act()
	if err == nil {
		stored, err = json.Marshal(result, view.Lenient)
	}
	// The action stands even if its result cannot be kept.
	if keepErr := s.journal.EndRequest(ctx, id, string(stored)); keepErr != nil {
		s.Log.Warn("cannot keep an action's result", "error", keepErr)
	}
	return result, err
}
