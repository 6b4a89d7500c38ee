package rig

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/remessa/remessa/internal/outbound"
)

// Hang makes an [Endpoint] give no response until the caller gives up, and HangUp makes it close the connection.
const (
	Hang = -1 - iota
	HangUp
)

// An Endpoint receives webhooks. It fails the test on a wrong signature, on a
// member that it does not know, and on an id that comes again with another body.
type Endpoint struct {
	URL string
	t   testing.TB

	mu      sync.Mutex
	secret  string
	respond func(Event) int
	bodies  map[string]string
	tries   []Event
	taken   []Event
}

// An Event is one webhook, as it came.
type Event struct {
	outbound.WebhookBody
	ID, Body string
}

// NewEndpoint starts an endpoint that takes everything. Start it before the daemon, so that it is stopped after it.
func NewEndpoint(t testing.TB) *Endpoint {
	t.Helper()
	e := &Endpoint{t: t, secret: "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text())), bodies: map[string]string{}}
	e.Respond(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(e.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	e.URL = server.URL + "/" + Name()
	return e
}

// Env is the settings that make it the institution's endpoint.
func (e *Endpoint) Env() []string {
	return []string{"REMESSA_WEBHOOK_URL=" + e.URL, "REMESSA_WEBHOOK_SECRET=" + e.secret}
}

// Member is the member of a customer's settings that names the endpoint.
func (e *Endpoint) Member() string { return fmt.Sprintf(`"webhookUrl": %q`, e.URL) }

// AddCustomer is [Client.AddCustomer] for a customer that has this endpoint.
func (e *Endpoint) AddCustomer(c Client, name, payer string, members ...string) Client {
	c.T.Helper()
	secret := c.SaveCustomer(http.StatusCreated, name, payer, append(members, e.Member())...).WebhookSecret
	e.mu.Lock()
	e.secret = secret
	e.mu.Unlock()
	return c.AddToken(name, "treasury", "operate")
}

// Respond sets the status for every event from now on, or [Hang] or [HangUp].
func (e *Endpoint) Respond(status int) { e.RespondWith(func(Event) int { return status }) }

// RespondWith is [Endpoint.Respond] with a choice for each event.
func (e *Endpoint) RespondWith(respond func(Event) int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.respond = respond
}

func (e *Endpoint) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The daemon was killed while it sent.
	}
	status, err := e.receive(body, r.Header)
	if err != nil {
		e.t.Errorf("the webhook %s: %v", body, err)
		status = http.StatusBadRequest
	}
	switch status {
	case Hang:
		<-r.Context().Done()
		DropReply()
	case HangUp:
		DropReply()
	}
	w.WriteHeader(status)
}

func (e *Endpoint) receive(body []byte, header http.Header) (status int, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	verifier, err := standardwebhooks.NewWebhook(e.secret)
	if err != nil {
		return 0, err
	}
	if err := verifier.Verify(body, header); err != nil {
		return 0, err
	}
	event := Event{ID: header.Get(standardwebhooks.HeaderWebhookID), Body: string(body)}
	if err := json.Unmarshal(body, &event.WebhookBody, json.RejectUnknownMembers(true)); err != nil {
		return 0, err
	}
	if before, seen := e.bodies[event.ID]; seen && before != event.Body {
		return 0, fmt.Errorf("its id came before with %s", before)
	}
	e.bodies[event.ID], e.tries = event.Body, append(e.tries, event)
	status = e.respond(event)
	if status/100 == 2 && !slices.ContainsFunc(e.taken, func(taken Event) bool { return taken.ID == event.ID }) {
		e.taken = append(e.taken, event)
	}
	return status, nil
}

// Tries returns every request, whatever its response, in order.
func (e *Endpoint) Tries() []Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.tries)
}

// Events returns those that it took, once each, in order.
func (e *Endpoint) Events() []Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.taken)
}

// Await returns the nth event, from 1, of a type that it took.
func (e *Endpoint) Await(kind outbound.WebhookType, n int) Event {
	e.t.Helper()
	return Await(e.t, fmt.Sprintf("%d of the webhook %s", n, kind), func() ([]Event, bool) {
		events := slices.DeleteFunc(e.Events(), func(event Event) bool { return event.Type != kind })
		return events, len(events) >= n
	})[n-1]
}

// AwaitTries waits until it has had n requests, and returns them all.
func (e *Endpoint) AwaitTries(n int) []Event {
	e.t.Helper()
	return Await(e.t, fmt.Sprint(n, " tries of a webhook"), func() ([]Event, bool) {
		tries := e.Tries()
		return tries, len(tries) >= n
	})
}
