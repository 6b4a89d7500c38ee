package rig

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// A Client calls a daemon's API.
type Client struct {
	T          testing.TB
	URL, Token string
	// Cookie is a person's session, as a browser sends it.
	Cookie string
	// Inspect, if set, sees every exchange.
	Inspect func(*http.Request, Reply)
}

// A Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Try sends a request with the given header names and values.
func (c Client) Try(method, path string, body []byte, header ...string) (Reply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), WaitTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	request.Close = true
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Cookie != "" {
		request.Header.Set("Cookie", c.Cookie)
	}
	for i := 0; i+1 < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
		if header[i] == "Host" {
			request.Host = header[i+1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	reply := Reply{response.StatusCode, response.Header, string(content)}
	if c.Inspect != nil {
		c.Inspect(request, reply)
	}
	return reply, err
}

// Do sends a request, and requires a status.
func (c Client) Do(want int, method, path string, body []byte, header ...string) Reply {
	c.T.Helper()
	reply, err := c.Try(method, path, body, header...)
	Must(c.T, err)
	if reply.Status != want {
		c.T.Fatalf("%s %s: got %d, want %d: %.2000s", method, path, reply.Status, want, reply.Body)
	}
	return reply
}

// Get returns the body of a 200.
func (c Client) Get(path string) string {
	c.T.Helper()
	return c.Do(http.StatusOK, http.MethodGet, path, nil).Body
}

// Decode reads JSON.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

// Submit posts a batch, and returns its id.
func (c Client) Submit(batch []byte) string {
	c.T.Helper()
	return Decode[view.Batch](c.T, c.Do(http.StatusAccepted, http.MethodPost, "/remittances", batch).Body).BatchID
}

// Act posts an operator's action, with any further JSON members, and requires a status.
func (c Client) Act(want int, path string, members ...string) string {
	c.T.Helper()
	return c.Do(want, http.MethodPost, path, []byte("{"+strings.Join(append(members, `"reason":"a test"`), ",")+"}")).Body
}

// Batch returns a batch, and requires that its counts and amounts by state add up to its totals.
func (c Client) Batch(id string) view.Batch {
	c.T.Helper()
	b := Decode[view.Batch](c.T, c.Get("/remittances/"+id))
	var sum payment.Tally
	for state, count := range b.Counts {
		sum = sum.Plus(payment.Tally{Count: count, Cents: b.Cents[state]})
	}
	Equal(c.T, "the sum of the states", sum, payment.Tally{Count: b.Total, Cents: b.AmountCents})
	return b
}

// Counts formats a batch's counts, as "settled=4 refused=1".
func Counts(b view.Batch) string {
	var parts []string
	for _, state := range payment.States {
		if b.Counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", state, b.Counts[state]))
		}
	}
	return strings.Join(parts, " ")
}

// AwaitCounts waits until a batch is published and has these counts.
func (c Client) AwaitCounts(id, counts string) view.Batch {
	c.T.Helper()
	return Await(c.T, "batch "+id+" to be "+counts, func() (view.Batch, bool) {
		b := c.Batch(id)
		return b, b.Published == b.Total && Counts(b) == counts
	})
}

// AwaitStatus waits until a path responds with a status.
func (c Client) AwaitStatus(path string, status int) string {
	c.T.Helper()
	return Await(c.T, fmt.Sprintf("%d from %s", status, path), func() (string, bool) {
		reply, _ := c.Try(http.MethodGet, path, nil)
		return reply.Body, reply.Status == status
	})
}

type page struct {
	Remittances []view.Batch   `json:"remittances"`
	Payments    []view.Payment `json:"payments"`
	Next        string         `json:"next"`
}

func (c Client) all(path string) (all page) {
	c.T.Helper()
	for {
		p := Decode[page](c.T, c.Get(path+"?limit=1000&after="+all.Next))
		all.Remittances = append(all.Remittances, p.Remittances...)
		all.Payments = append(all.Payments, p.Payments...)
		all.Next = p.Next
		if p.Next == "" {
			return all
		}
	}
}

// Batches returns every batch, newest first.
func (c Client) Batches() []view.Batch {
	c.T.Helper()
	return c.all("/remittances").Remittances
}

// Payments returns all of a batch's payments.
func (c Client) Payments(id string) []view.Payment {
	c.T.Helper()
	return c.all("/remittances/" + id + "/payments").Payments
}

// AwaitFile returns the id of the batch that came in a file.
func (c Client) AwaitFile(name string) string {
	c.T.Helper()
	return Await(c.T, "the batch of "+name, func() (string, bool) {
		for _, b := range c.Batches() {
			if b.FileName == name {
				return b.BatchID, true
			}
		}
		return "", false
	})
}
