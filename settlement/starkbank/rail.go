// Package starkbank pays through Stark Bank's API. It has its own client, since
// the official SDK takes no context and turns time-outs, 429s and responses that
// it cannot read into one error or none, where each must be told apart.
//
// Only transfers have a duplicate guard there, and a repeat does not replay the
// first response. So every order carries the payment's id as a tag, and every
// call starts by searching for that tag.
package starkbank

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/settlement/internal/wire"
)

// The two environments, which have separate credentials.
const (
	ProductionURL = "https://api.starkbank.com/v2"
	SandboxURL    = "https://sandbox.api.starkbank.com/v2"
)

// UnlistedTimeout is how long a search may find nothing before a payment with no
// duplicate guard is left to a person.
const UnlistedTimeout = 2 * time.Minute

// Config holds one credential, which pays for one payer.
type Config struct {
	URL string
	// AccessID is "project/{id}" or "organization/{id}/workspace/{id}".
	AccessID string
	Key      Key
	// Concurrency is how many calls may be under way, and PerSecond, if set, caps their rate.
	Concurrency int
	PerSecond   float64
	Now         func() time.Time
}

// Rail is safe for concurrent use.
type Rail struct {
	config Config
	client *wire.Client
	funds  *funds
	key    atomic.Pointer[Key]
	// ispbs caches each bank code's ISPB.
	ispbs sync.Map
}

// New returns a rail. It makes no call.
func New(config Config) *Rail {
	r := &Rail{config: config, client: wire.NewClient(config.Concurrency, config.PerSecond), funds: newFunds()}
	r.SetKey(config.Key)
	return r
}

// SetKey replaces the private key, for the calls that start afterwards.
func (r *Rail) SetKey(key Key) { r.key.Store(&key) }

// Close drops the idle connections.
func (r *Rail) Close() { r.client.Close() }

// Settle implements [settlement.Rail].
func (r *Rail) Settle(ctx context.Context, request *settlement.Request) settlement.Response {
	if refusal := Screen(&request.Details); refusal != nil {
		return refused(refusal.Code, refusal.Message())
	}
	response, found, err := r.search(ctx, request, false)
	guarded := resourcesFor(&request.Payment)[0] == transfers
	switch {
	case err != nil:
		return settlement.Response{PausesSending: err.halts, NothingSent: true}.WithCallError(err.trouble)
	case found:
		return response
	case !request.MayHaveBeenSent:
		return r.send(ctx, request)
	case guarded && request.RailID == "":
		return r.resend(ctx, request)
	case guarded || request.Waited < UnlistedTimeout:
		return settlement.Response{}.WithReason(message.New("it was sent, and Stark Bank does not list it yet"))
	}
	// An empty list does not prove that the order was lost.
	return settlement.Response{Status: settlement.Held, Hold: settlement.HoldUnknown}.WithReason(message.New("it was sent, but Stark Bank does not list it: check there, then record whether it was paid"))
}

// LookUp implements [settlement.LookUpRail]. Lists lag, so it is never sure that an order is absent.
func (r *Rail) LookUp(ctx context.Context, request *settlement.Request) settlement.Response {
	response, found, err := r.search(ctx, request, true)
	switch {
	case err != nil:
		return settlement.Response{}.WithCallError(err.trouble)
	case !found:
		return settlement.Response{Status: settlement.Absent}
	}
	return response
}

// resend relies on the externalId to stop a second payment. Whatever stops it
// from being sent says nothing of the first call, so only a person may end it.
func (r *Rail) resend(ctx context.Context, request *settlement.Request) settlement.Response {
	response := r.send(ctx, request)
	stopped := response.Status == settlement.Refused || response.Status == settlement.Held
	switch {
	case response.Status == settlement.Settled || response.Status == settlement.Returned:
		return response
	case !stopped || request.Waited < UnlistedTimeout:
		// What was created may be a duplicate, whose status is not the payment's. The next search decides.
		return settlement.Response{PausesSending: response.PausesSending}.WithReason(response.ReasonMessage()).WithCallError(response.CallErrorMessage())
	}
	return settlement.Response{Status: settlement.Held, Hold: settlement.HoldUnknown}.WithReason(message.New("it was sent, Stark Bank does not list it, and it cannot be sent again: %s", response.ReasonMessage()))
}
