// Package httprail is the rail "http": it posts each item to the user's own
// core banking system or gateway, which must pay at most once for each
// Idempotency-Key.
package httprail

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/message"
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
	token  atomic.Pointer[string]
}

// New returns a rail. It makes no call.
func New(config Config) *Rail {
	r := &Rail{config: config, client: wire.NewClient(config.Concurrency, config.PerSecond)}
	r.SetToken(config.Token)
	return r
}

// SetToken replaces the bearer token, for the calls that start afterwards.
func (r *Rail) SetToken(token string) { r.token.Store(&token) }

// Close drops the idle connections.
func (r *Rail) Close() { r.client.Close() }

// Settle implements [settlement.Rail]. It never claims that nothing was sent:
// net/http itself may repeat a request that has an Idempotency-Key.
func (r *Rail) Settle(ctx context.Context, request *settlement.Request) settlement.Response {
	body, err := json.Marshal(&request.Item)
	if err != nil {
		return settlement.Response{}.WithCallError(message.New("the item cannot be encoded"))
	}
	httpRequest, err := http.NewRequestWithContext(ctx, http.MethodPost, r.config.URL, bytes.NewReader(body))
	if err != nil {
		return settlement.Response{PausesSending: true}.WithCallError(message.New("the rail's URL is not valid"))
	}
	httpRequest.Header.Set("Content-Type", "application/json")
	httpRequest.Header.Set("Idempotency-Key", request.Key())
	status, responseBody, failure := r.do(httpRequest)
	switch {
	case failure != nil:
		return settlement.Response{}.WithCallError(failure.Cause)
	case status == http.StatusOK:
		response := parseResponse(responseBody)
		if response.Status == settlement.Absent {
			return settlement.Response{}.WithCallError(message.New(notUnderstood))
		}
		return response
	}
	return settlement.Response{
		PausesSending: status == http.StatusUnauthorized,
		PausesPayer:   slices.Contains(payersStatuses, status),
		RateLimited:   status == http.StatusTooManyRequests,
		Isolated:      slices.Contains(isolatedStatuses, status),
	}.WithCallError(statusTrouble(status))
}

var (
	// payersStatuses may be about one payer alone, so they must not stop the others.
	payersStatuses = []int{http.StatusPaymentRequired, http.StatusForbidden, http.StatusTooManyRequests}
	// isolatedStatuses are those of a gateway that is healthy, and objects to one payment.
	isolatedStatuses = []int{http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}
)

// LookUp implements [settlement.LookUpRail], for a rail that has a LookUpURL.
func (r *Rail) LookUp(ctx context.Context, request *settlement.Request) settlement.Response {
	target, err := url.JoinPath(r.config.LookUpURL, request.Key())
	var httpRequest *http.Request
	if err == nil {
		httpRequest, err = http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	}
	if err != nil {
		return settlement.Response{}.WithCallError(message.New("the rail's look-up URL is not valid"))
	}
	status, responseBody, failure := r.do(httpRequest)
	switch {
	case failure != nil:
		return settlement.Response{}.WithCallError(failure.Cause)
	case status != http.StatusOK: // A 404 may as well come from a wrong URL.
		return settlement.Response{}.WithCallError(statusTrouble(status))
	}
	response := parseResponse(responseBody)
	response.Order = orderOf(responseBody)
	return response
}

// orderOf reads the amount and the destination, which a look-up's response may have.
func orderOf(responseBody []byte) *splitter.Payment {
	var order struct {
		AmountCents int64          `json:"amountCents"`
		Payee       splitter.Payee `json:"payee"`
		Barcode     string         `json:"barcode"`
	}
	if json.Unmarshal(responseBody, &order, jsontext.AllowInvalidUTF8(true)) != nil {
		return nil
	}
	return &splitter.Payment{AmountCents: order.AmountCents, Payee: order.Payee, Barcode: order.Barcode}
}

func (r *Rail) do(request *http.Request) (status int, responseBody []byte, failure *wire.Error) {
	if token := *r.token.Load(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return r.client.Do(request)
}

func statusTrouble(status int) message.Message {
	return message.New("the rail answered %d %s", status, http.StatusText(status))
}

const notUnderstood = "the rail answered 200, but not settled, refused or pending"

func parseResponse(responseBody []byte) settlement.Response {
	// Only the status decides, so no other member's type may keep it from being read.
	var body struct {
		Status     string         `json:"status"`
		RailID     jsontext.Value `json:"railId"`
		EndToEndID jsontext.Value `json:"endToEndId"`
		Code       jsontext.Value `json:"code"`
		Reason     jsontext.Value `json:"reason"`
	}
	if json.Unmarshal(responseBody, &body, jsontext.AllowInvalidUTF8(true)) != nil {
		return settlement.Response{}.WithCallError(message.New(notUnderstood))
	}
	response, reason := settlement.Response{RailID: textOf(body.RailID), EndToEndID: textOf(body.EndToEndID)}, textOf(body.Reason)
	switch body.Status {
	case "settled":
		response.Status = settlement.Settled
	case "refused":
		response.Status, response.Code = settlement.Refused, codeOf(body.Code)
		response = response.WithReason(message.Or(reason, message.New("refused by the rail")))
	case "pending":
		response.Status = settlement.Accepted
	case "returned":
		response.Status = settlement.Returned
		response = response.WithReason(message.Or(reason, message.New("the money came back")))
	case "absent":
		response.Status, response.NothingSent = settlement.Absent, true
	default:
		return settlement.Response{}.WithCallError(message.New(notUnderstood))
	}
	return response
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
	return truncate(text)
}

// codeOf gives back the zero that a number has lost: 1 is the code 01.
func codeOf(value jsontext.Value) splitter.Code {
	code := textOf(value)
	if value.Kind() == '0' && len(code) == 1 {
		code = "0" + code
	}
	return splitter.Code(code)
}

func truncate(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxTextBytes)], "") }
