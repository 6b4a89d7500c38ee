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
)

const maxReplyBytes = 4 << 20

// Client sends requests at a bounded rate, and follows no redirect: one could
// send a payment, or a credential, somewhere else.
type Client struct {
	http    http.Client
	limiter *rate.Limiter
}

// NewClient keeps up to atOnce connections open. A perSecond of zero is no limit.
func NewClient(atOnce int, perSecond float64) *Client {
	limit := rate.Inf
	if perSecond > 0 {
		limit = rate.Limit(perSecond)
	}
	return &Client{limiter: rate.NewLimiter(limit, 1), http: http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: atOnce,
			IdleConnTimeout:     30 * time.Second,
			TLSHandshakeTimeout: 10 * time.Second,
		},
	}}
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// An Error is a request that got no whole reply. Unlike net/http's errors it
// has no URL in it, since a URL may hold a PIX key or a secret.
type Error struct {
	Cause string
	// NotSent means that the request surely never left.
	NotSent bool
}

func (e *Error) Error() string { return e.Cause }

// Do returns the status and body of the reply.
func (c *Client) Do(request *http.Request) (status int, body []byte, failure *Error) {
	ctx := request.Context()
	err := c.limiter.Wait(ctx)
	// A process that has just thawed may get here before its timers fire.
	if deadline, ok := ctx.Deadline(); err != nil || ok && !time.Now().Before(deadline) {
		return 0, nil, &Error{Cause: "the deadline passed before the request could be sent", NotSent: true}
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return 0, nil, describe(err)
	}
	defer reply.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes)); err != nil {
		return 0, nil, &Error{Cause: "the rail's reply was cut off"}
	}
	return reply.StatusCode, body, nil
}

func describe(err error) *Error {
	var op *net.OpError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &certificate):
		return &Error{Cause: "the rail's certificate is not trusted", NotSent: true}
	case errors.Is(err, syscall.ECONNREFUSED):
		return &Error{Cause: "the rail refused the connection", NotSent: true}
	case errors.As(err, &op) && op.Op == "dial":
		return &Error{Cause: "the rail cannot be reached", NotSent: true}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Cause: "the rail did not answer in time"}
	}
	return &Error{Cause: "the connection to the rail broke"}
}
