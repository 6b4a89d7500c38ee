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
	"net/url"
	"slices"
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
	// LookUpURL is where [Rail.LookUp] asks, with the key as a further segment of its path.
	LookUpURL string
	// Token, if set, is sent as a bearer token.
	Token string
	// Concurrency is how many calls may be under way, and PerSecond, if set, caps their rate.
	Concurrency int
	PerSecond   float64
}

// Rail is safe for concurrent use.
type Rail struct {
	config Config
	client *wire.Client
}

// New returns a rail. It makes no call.
func New(config Config) *Rail {
	return &Rail{config: config, client: wire.NewClient(config.Concurrency, config.PerSecond)}
}

// Close drops the idle connections.
func (r *Rail) Close() { r.client.Close() }

// Settle implements [settlement.Rail]. It never claims that nothing was sent:
// net/http itself may repeat a request that has an Idempotency-Key.
func (r *Rail) Settle(ctx context.Context, request *settlement.Request) settlement.Response {
	body, err := json.Marshal(&request.Item)
	if err != nil {
		return settlement.Response{Trouble: "the item cannot be encoded"}
	}
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, r.config.URL, bytes.NewReader(body))
	if err != nil {
		return settlement.Response{Trouble: "the rail's URL is not valid", Halts: true}
	}
	call.Header.Set("Content-Type", "application/json")
	call.Header.Set("Idempotency-Key", request.Key())
	status, reply, failure := r.do(call)
	switch {
	case failure != nil:
		return settlement.Response{Trouble: failure.Cause}
	case status == http.StatusOK:
		outcome := outcomeOf(reply)
		if outcome.Status == settlement.Absent {
			return settlement.Response{Trouble: notUnderstood}
		}
		return outcome
	}
	return settlement.Response{Trouble: answered(status), Halts: slices.Contains(halting, status), Isolated: slices.Contains(isolated, status)}
}

var (
	// halting are the statuses that every other payment would get too.
	halting = []int{http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusTooManyRequests}
	// isolated are those of a gateway that is well, and objects to one payment.
	isolated = []int{http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}
)

// LookUp implements [settlement.LookUpRail], for a rail that has a LookUpURL.
func (r *Rail) LookUp(ctx context.Context, request *settlement.Request) settlement.Response {
	target, err := url.JoinPath(r.config.LookUpURL, request.Key())
	var call *http.Request
	if err == nil {
		call, err = http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	}
	if err != nil {
		return settlement.Response{Trouble: "the rail's look-up URL is not valid"}
	}
	status, reply, failure := r.do(call)
	switch {
	case failure != nil:
		return settlement.Response{Trouble: failure.Cause}
	case status != http.StatusOK: // A 404 may as well come from a wrong URL.
		return settlement.Response{Trouble: answered(status)}
	}
	return outcomeOf(reply)
}

func (r *Rail) do(request *http.Request) (status int, reply []byte, failure *wire.Error) {
	if r.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.config.Token)
	}
	return r.client.Do(request)
}

func answered(status int) string {
	return fmt.Sprintf("the rail answered %d %s", status, http.StatusText(status))
}

const notUnderstood = "the rail answered 200, but not settled, refused or pending"

func outcomeOf(reply []byte) settlement.Response {
	// Only the status decides, so no other member's type may keep it from being read.
	var body struct {
		Status string         `json:"status"`
		RailID jsontext.Value `json:"railId"`
		Code   jsontext.Value `json:"code"`
		Reason jsontext.Value `json:"reason"`
	}
	if json.Unmarshal(reply, &body, jsontext.AllowInvalidUTF8(true)) != nil {
		return settlement.Response{Trouble: notUnderstood}
	}
	outcome, reason := settlement.Response{RailID: textOf(body.RailID)}, textOf(body.Reason)
	switch body.Status {
	case "settled":
		outcome.Status = settlement.Settled
	case "refused":
		outcome.Status, outcome.Code, outcome.Reason = settlement.Refused, codeOf(body.Code), cmp.Or(reason, "refused by the rail")
	case "pending":
		outcome.Status = settlement.Accepted
	case "returned":
		outcome.Status, outcome.Reason = settlement.Returned, cmp.Or(reason, "the money came back")
	case "absent":
		outcome.Status, outcome.NothingSent = settlement.Absent, true
	default:
		return settlement.Response{Trouble: notUnderstood}
	}
	return outcome
}

// textOf keeps a number digit for digit, since an id may be too long for a float.
func textOf(value jsontext.Value) string {
	text := string(value)
	switch value.Kind() {
	case 'n':
		text = ""
	case '"':
		_ = json.Unmarshal(value, &text, jsontext.AllowInvalidUTF8(true)) // It was read as a string just now.
	}
	return shortened(text)
}

// codeOf gives back the zero that a number has lost: 1 is the code 01.
func codeOf(value jsontext.Value) splitter.Code {
	code := textOf(value)
	if value.Kind() == '0' && len(code) == 1 {
		code = "0" + code
	}
	return splitter.Code(code)
}

func shortened(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxTextBytes)], "") }
