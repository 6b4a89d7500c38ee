// Package httprail is the rail "http": it posts each item to the user's own
// core banking system or gateway, which must pay at most once for each
// Idempotency-Key.
package httprail

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/settlement/internal/wire"
	"github.com/remessa/remessa/splitter"
)

const maxTextBytes = 500

// Config says where the gateway is.
type Config struct {
	URL string
	// Token, if set, is sent as a bearer token.
	Token string
	// AtOnce is how many calls may be under way, and PerSecond, if set, caps their rate.
	AtOnce    int
	PerSecond float64
}

// Rail is safe for concurrent use.
type Rail struct {
	config Config
	client *wire.Client
}

// New returns a rail. It makes no call.
func New(config Config) *Rail {
	return &Rail{config: config, client: wire.NewClient(config.AtOnce, config.PerSecond)}
}

// Close drops the idle connections.
func (r *Rail) Close() { r.client.Close() }

// Settle implements [settlement.Rail]. It never claims that nothing was sent:
// net/http itself may repeat a request that has an Idempotency-Key.
func (r *Rail) Settle(ctx context.Context, order *settlement.Order) settlement.Outcome {
	body, err := json.Marshal(&order.Item)
	if err != nil {
		return settlement.Outcome{Trouble: "the item cannot be encoded"}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.config.URL, bytes.NewReader(body))
	if err != nil {
		return settlement.Outcome{Trouble: "the rail's URL is not valid", Halts: true}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", order.Key())
	if r.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.config.Token)
	}

	status, reply, failure := r.client.Do(request)
	switch {
	case failure != nil:
		return settlement.Outcome{Trouble: failure.Cause}
	case status == http.StatusOK:
		return outcomeOf(reply)
	}
	halts := status == http.StatusUnauthorized || status == http.StatusPaymentRequired ||
		status == http.StatusForbidden || status == http.StatusTooManyRequests
	return settlement.Outcome{Trouble: fmt.Sprintf("the rail answered %d %s", status, http.StatusText(status)), Halts: halts}
}

func outcomeOf(reply []byte) settlement.Outcome {
	var answer struct {
		Status string `json:"status"`
		RailID string `json:"railId"`
		Code   string `json:"code"`
		Reason string `json:"reason"`
	}
	if json.Unmarshal(reply, &answer, jsontext.AllowInvalidUTF8(true)) != nil {
		answer.Status = ""
	}
	outcome := settlement.Outcome{RailID: shortened(answer.RailID)}
	switch answer.Status {
	case "settled":
		outcome.Status = settlement.Settled
	case "refused":
		outcome.Status, outcome.Code = settlement.Refused, splitter.Code(answer.Code)
		outcome.Reason = cmp.Or(shortened(answer.Reason), "refused by the rail")
	case "pending":
		outcome.Status = settlement.Accepted
	default:
		return settlement.Outcome{Trouble: "the rail answered 200, but not settled, refused or pending"}
	}
	return outcome
}

func shortened(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxTextBytes)], "") }
