package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/message"
)

const (
	requestTimeout = 15 * time.Second
	// maxResponseBytes bounds a response's headers, and what is read of its body to keep the connection.
	maxResponseBytes = 64 << 10
)

// An Endpoint is where events go, and the secret that signs them.
type Endpoint struct {
	URL, Secret string
	// FormerSecret, if set, signs too.
	FormerSecret string
	// Trusted means that the URL may lead to a private address.
	Trusted bool
}

// ParseSecret returns the key in a secret, and whether the secret is "whsec_" and the base64 of 24 to 64 bytes.
func ParseSecret(secret string) (key []byte, ok bool) {
	encoded, prefixed := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	return key, prefixed && err == nil && len(key) >= 24 && len(key) <= 64
}

// A proxyFunc returns the proxy for a request, or nil.
type proxyFunc func(*http.Request) (*url.URL, error)

// A client keeps two pools of connections, so that one made to a private address is
// never reused for an endpoint that is not trusted.
type client struct {
	anywhere, publicOnly *http.Client
	proxy                proxyFunc
}

func newClient(timeout time.Duration, proxy proxyFunc) *client {
	return &client{
		anywhere:   newHTTPClient(&net.Dialer{Timeout: timeout}, proxy),
		publicOnly: newHTTPClient(&net.Dialer{Timeout: timeout, Control: refusePrivate}, nil),
		proxy:      proxy,
	}
}

func (c *client) close() {
	c.anywhere.CloseIdleConnections()
	c.publicOnly.CloseIdleConnections()
}

func newHTTPClient(dialer *net.Dialer, proxy proxyFunc) *http.Client {
	return &http.Client{
		Timeout: dialer.Timeout,
		// Only the institution chooses where events go, and a redirect would let the endpoint choose.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: proxy, MaxIdleConns: 100, IdleConnTimeout: 30 * time.Second,
			// The client's time-out ends the request, but not the dial or the handshake that it began.
			DialContext: dialer.DialContext, TLSHandshakeTimeout: dialer.Timeout,
			MaxResponseHeaderBytes: maxResponseBytes, DisableCompression: true,
		},
	}
}

func (c *client) post(ctx context.Context, to Endpoint, event *outbound.Webhook) response {
	request, err := signedRequest(ctx, to, event)
	if err != nil {
		return response{cause: message.New("the URL or the secret is not valid")}
	}
	sender := c.publicOnly
	// A proxy resolves the name itself, so its own rules decide where a request may go.
	if proxy, err := c.proxy(request); to.Trusted || proxy != nil || err != nil {
		sender = c.anywhere
	}
	reply, err := sender.Do(request)
	if err != nil {
		return response{cause: causeOf(err)}
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxResponseBytes)
	return response{
		status: reply.StatusCode, cause: message.New("it responded with %d", reply.StatusCode), retryAfter: reply.Header.Get("Retry-After"),
	}
}

func signedRequest(ctx context.Context, to Endpoint, event *outbound.Webhook) (*http.Request, error) {
	now := time.Now() // The receiver holds it against its own clock.
	var signatures []string
	for _, secret := range strings.Fields(to.Secret + " " + to.FormerSecret) {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		signature, err := signer.Sign(event.ID, now, event.Body)
		if err != nil {
			return nil, err
		}
		signatures = append(signatures, signature)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(event.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "remessa")
	request.Header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

// causeOf words an error anew, since its own text quotes the URL.
func causeOf(err error) message.Message {
	var network net.Error
	switch {
	case errors.Is(err, errPrivate):
		return message.Of(errPrivate)
	case errors.As(err, new(*net.DNSError)):
		return message.New("its host name cannot be resolved")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return message.New("its certificate is not trusted")
	case errors.As(err, &network) && network.Timeout():
		return message.New("it did not respond in time")
	}
	return message.New("the connection failed")
}
