// Package wire is the HTTP client that rails share.
package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"github.com/remessa/remessa/message"
)

const maxResponseBytes = 4 << 20

// Client sends requests at a bounded rate, and follows no redirect: one could
// send a payment, or a credential, somewhere else. It repeats no request, other
// than a GET or one that has an Idempotency-Key.
type Client struct {
	pooled, unpooled *http.Client
	limiter          *rate.Limiter
}

// NewClient keeps up to concurrency connections open. A perSecond of zero is no limit.
func NewClient(concurrency int, perSecond float64) *Client {
	limit := rate.Inf
	if perSecond > 0 {
		limit = rate.Limit(perSecond)
	}
	return &Client{limiter: rate.NewLimiter(limit, 1), pooled: newHTTPClient(concurrency), unpooled: newHTTPClient(0)}
}

func newHTTPClient(idleConnections int) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			DisableKeepAlives:   idleConnections == 0,
			MaxIdleConnsPerHost: idleConnections,
			IdleConnTimeout:     30 * time.Second,
			TLSHandshakeTimeout: 10 * time.Second,
		},
	}
}

// Close drops the idle connections.
func (c *Client) Close() {
	c.pooled.CloseIdleConnections()
	c.unpooled.CloseIdleConnections()
}

// An Error is a request that got no whole response. Unlike net/http's errors it
// has no URL in it, since a URL may hold a PIX key or a secret.
type Error struct {
	Cause message.Message
	// NotSent means that the request, or at least all of its body, was certainly not sent.
	NotSent bool
}

func (e *Error) Error() string { return e.Cause.String() }

// Do returns the status and body of the response.
func (c *Client) Do(request *http.Request) (status int, body []byte, failure *Error) {
	return c.do(c.pooled, request)
}

// DoOnNewConnection is Do for a request that is not safe to repeat if it is lost.
// A server may close a connection that it has kept open, or send GOAWAY on it,
// just as a request leaves, and nobody can then tell whether that arrived.
func (c *Client) DoOnNewConnection(request *http.Request) (status int, body []byte, failure *Error) {
	return c.do(c.unpooled, request)
}

func (c *Client) do(client *http.Client, request *http.Request) (status int, body []byte, failure *Error) {
	ctx := request.Context()
	err := c.limiter.Wait(ctx)
	// A process that was suspended and has just resumed may get here before its timers fire.
	if deadline, ok := ctx.Deadline(); err != nil || ok && !time.Now().Before(deadline) {
		return 0, nil, &Error{Cause: message.New("the deadline passed before the request could be sent"), NotSent: true}
	}
	var once *singleUseBody
	if request.Method != http.MethodGet && request.Header.Get("Idempotency-Key") == "" {
		once = forbidRepeats(request)
	}
	response, err := client.Do(request)
	if err != nil {
		// The error proves nothing: a failed dial may be net/http's second try.
		return 0, nil, &Error{Cause: describe(err), NotSent: once != nil && request.ContentLength > 0 && once.withdraw()}
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes)); err != nil {
		return 0, nil, &Error{Cause: message.New("the rail's reply was cut off")}
	}
	return response.StatusCode, body, nil
}

func describe(err error) message.Message {
	var op *net.OpError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &certificate):
		return message.New("the rail's certificate is not trusted")
	case errors.Is(err, syscall.ECONNREFUSED):
		return message.New("the rail refused the connection")
	case errors.As(err, &op) && op.Op == "dial":
		return message.New("the rail cannot be reached")
	case errors.Is(err, context.DeadlineExceeded):
		return message.New("the rail did not answer in time")
	}
	return message.New("the connection to the rail broke")
}
