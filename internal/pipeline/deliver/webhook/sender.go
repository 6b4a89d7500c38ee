// Package webhook sends the journal's events to each customer's endpoint, and to the
// institution's, as Standard Webhooks (https://www.standardwebhooks.com) describes.
package webhook

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

const (
	// maxEndpoints is how many are called at once. Each has one request under way,
	// and there is room for them all, so that none waits for another's time-out.
	maxEndpoints = 4096
	pollEvery    = time.Second
)

// Journal is where events wait.
type Journal interface {
	DueEndpoints(ctx context.Context, now time.Time) ([]splitter.CustomerName, error)
	NextWebhook(ctx context.Context, customer splitter.CustomerName, now time.Time) (*outbound.WebhookTry, error)
	SetWebhookDelivered(ctx context.Context, try *outbound.WebhookTry) error
	SetWebhookFailed(ctx context.Context, try *outbound.WebhookTry, f *outbound.WebhookFailure) error
	WebhookDue() <-chan struct{}
}

// A Sender delivers each event at least once.
type Sender struct {
	Journal Journal
	// Own returns the institution's endpoint, if it has one.
	Own func() Endpoint
	// AllowPrivate lets customers' endpoints be at private addresses.
	AllowPrivate bool
	WithLease    loop.WithLease
	Now          func() time.Time
	Log          *slog.Logger
}

// Run sends until ctx ends. A request that is then under way is dropped, and sent again later.
func (s *Sender) Run(ctx context.Context) {
	client := newClient(requestTimeout, http.ProxyFromEnvironment)
	defer client.close()
	pool := loop.Pool[splitter.CustomerName]{Size: maxEndpoints}
	defer pool.Wait()
	loop.Loop{
		Name: "send webhooks", Every: pollEvery, Rest: 20 * time.Millisecond,
		Wake: s.Journal.WebhookDue, AlsoWake: pool.Freed.Wait, Log: s.Log,
	}.Run(ctx, func(ctx context.Context) error {
		customers, err := s.Journal.DueEndpoints(ctx, s.Now())
		for _, customer := range customers {
			pool.Go(customer, func() { s.sendWithLease(ctx, client, customer) })
		}
		return err
	})
}

func (s *Sender) sendWithLease(ctx context.Context, client *client, customer splitter.CustomerName) {
	tried := false
	err := s.WithLease(ctx, "webhooks "+string(customer), func(ctx context.Context) error {
		for {
			more, err := s.sendNext(ctx, client, customer)
			if !more || err != nil {
				return err
			}
			tried = true
		}
	})
	if err != nil && ctx.Err() == nil {
		s.Log.Error("cannot send webhooks; trying again", "customer", customer, "error", err)
	}
	if !tried || err != nil {
		loop.Sleep(ctx, pollEvery) // The endpoint may still be due, as when another node has it.
	}
}

// sendNext tries one event, and reports false if none is due.
func (s *Sender) sendNext(ctx context.Context, client *client, customer splitter.CustomerName) (bool, error) {
	try, err := s.Journal.NextWebhook(ctx, customer, s.Now())
	if errors.Is(err, payment.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	endpoint := Endpoint{URL: try.URL, Secret: try.Secret, FormerSecret: try.FormerSecret, Trusted: s.AllowPrivate}
	if customer == account.Institution {
		endpoint = s.Own()
	}
	response := client.post(ctx, endpoint, &try.Webhook)
	if response.delivered() {
		crashpoint.Reach(crashpoint.WebhookSent)
		return true, s.Journal.SetWebhookDelivered(context.WithoutCancel(ctx), try)
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	failure := response.failure(try.Tries, try.Failures, s.Now())
	s.Log.Warn("a webhook was not delivered", "customer", customer, "eventId", try.ID, "cause", failure.Cause.String())
	return true, s.Journal.SetWebhookFailed(ctx, try, failure)
}
