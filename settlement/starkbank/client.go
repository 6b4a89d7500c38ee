package starkbank

import (
	"bytes"
	"context"
	"iter"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/message"
)

// requestTimeout bounds a request that has no payment's deadline to bound it.
const requestTimeout = 30 * time.Second

// A callError is a call that gave no usable response. Its text has no personal data.
type callError struct {
	trouble message.Message
	// notTaken means that the request surely created nothing.
	notTaken bool
	// halts marks a fault that is ours or the rail's, not one payment's.
	halts bool
	// objections are those of a 400.
	objections []objection
}

func (e *callError) Error() string { return e.trouble.String() }

func (e *callError) Message() message.Message { return e.trouble }

// An objection is an element of "errors": an object, or a bare string.
type objection struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (o *objection) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '"' {
		return json.Unmarshal(data, &o.Message)
	}
	type plain objection
	return json.Unmarshal(data, (*plain)(o))
}

func objectionText(objections []objection) string {
	var words []string
	for _, o := range objections {
		words = append(words, strings.TrimPrefix(o.Code+": "+o.Message, ": "))
	}
	return strings.Join(words, "; ")
}

var (
	credentialCodes = []string{"invalidCredentials", "invalidSignature", "invalidAccessId", "invalidAccessTime"}
	// A lack of funds is "invalidBalance" in a 400, and "invalidbalance" in a
	// log. The other wordings are a precaution, since no list is published.
	noFundsPattern = regexp.MustCompile(`(?i)invalid.?balance|insufficient.?(balance|funds)|not enough (balance|funds)|saldo insuficiente`)
)

func isDuplicate(objections []objection) bool {
	return strings.Contains(strings.ToLower(objectionText(objections)), "duplicated transfer")
}

// call signs and sends a request, and decodes a 200. It sends no
// Idempotency-Key, with which net/http would repeat a POST by itself.
func call[Decoded any](ctx context.Context, r *Rail, method, path string, body []byte) (Decoded, *callError) {
	var decoded Decoded
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, r.config.URL+path, bytes.NewReader(body))
	if err != nil {
		return decoded, &callError{trouble: message.New("the request cannot be made"), notTaken: true}
	}
	now := strconv.FormatInt(r.config.Now().Unix(), 10)
	request.Header.Set("Access-Id", r.config.AccessID)
	request.Header.Set("Access-Time", now)
	request.Header.Set("Access-Signature", r.key.Load().sign(r.config.AccessID+":"+now+":"+string(body)))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept-Language", "en-US") // Reasons are prose, and are matched as such.

	do := r.client.Do
	if method == http.MethodPost && isUnguarded(path) {
		do = r.client.DoOnNewConnection
	}
	status, data, failure := do(request)
	switch {
	case failure != nil:
		return decoded, &callError{trouble: failure.Cause, notTaken: failure.NotSent}
	case status != http.StatusOK:
		return decoded, errorOf(status, data)
	case json.Unmarshal(data, &decoded) != nil:
		return decoded, &callError{trouble: message.New("Stark Bank's reply is not understood")}
	}
	return decoded, nil
}

// isUnguarded reports whether a path creates payments that have no duplicate guard.
func isUnguarded(path string) bool { return strings.HasSuffix(path, "-payment") }

func errorOf(status int, data []byte) *callError {
	var decoded struct {
		Errors []objection `json:"errors"`
	}
	if status != http.StatusBadRequest || json.Unmarshal(data, &decoded) != nil || len(decoded.Errors) == 0 {
		return &callError{
			trouble: message.New("Stark Bank answered %d %s", status, http.StatusText(status)),
			halts:   status == http.StatusTooManyRequests || status == http.StatusUnauthorized || status == http.StatusForbidden,
		}
	}
	switch {
	case slices.ContainsFunc(decoded.Errors, func(o objection) bool { return slices.Contains(credentialCodes, o.Code) }):
		return &callError{trouble: message.New("Stark Bank does not accept our credentials"), notTaken: true, halts: true}
	case noFundsPattern.MatchString(objectionText(decoded.Errors)):
		return errNoFunds
	}
	return &callError{trouble: message.New("Stark Bank answered %d %s", status, http.StatusText(status)), notTaken: true, objections: decoded.Errors}
}

var errNoFunds = &callError{trouble: message.New("the account's balance is too low"), notTaken: true, halts: true}

func get[Decoded any](ctx context.Context, r *Rail, path string) (Decoded, *callError) {
	return call[Decoded](ctx, r, http.MethodGet, path, nil)
}

// post sends one element in its envelope. Whether one bad element would fail
// others in the same request is not documented.
func post[Decoded, Element any](ctx context.Context, r *Rail, path, envelope string, element Element) (Decoded, *callError) {
	body, err := json.Marshal(map[string][]Element{envelope: {element}})
	if err != nil {
		var none Decoded
		return none, &callError{trouble: message.New("the request cannot be encoded"), notTaken: true}
	}
	return call[Decoded](ctx, r, http.MethodPost, path, body)
}

// A page is any list's response, or a create's. One of its lists is filled.
type page struct {
	Cursor    string   `json:"cursor"`
	Transfers []entity `json:"transfers"`
	Payments  []entity `json:"payments"`
	Logs      []log    `json:"logs"`
}

func (p *page) entities() []entity { return slices.Concat(p.Transfers, p.Payments) }

func (r *Rail) pages(ctx context.Context, path string, filter url.Values) iter.Seq2[*page, *callError] {
	return func(yield func(*page, *callError) bool) {
		filter.Set("limit", "100")
		for {
			p, err := get[page](ctx, r, path+"?"+filter.Encode())
			if !yield(&p, err) || err != nil || p.Cursor == "" {
				return
			}
			filter.Set("cursor", p.Cursor)
		}
	}
}
