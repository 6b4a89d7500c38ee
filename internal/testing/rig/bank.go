package rig

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/splitter"
)

// A Bank is a gateway for the http rail. It pays once for each key, and counts
// what it pays by the payer's own reference, so a payment that comes again
// under another key or id is seen to be paid twice.
type Bank struct {
	URL string
	// LookUpURL reports a key's status without paying.
	LookUpURL string

	mu          sync.Mutex
	calls       map[string]int
	responses   map[string]string
	paid        map[string][]int64
	intercept   Intercept
	lookUpsFail bool
}

// A Call is one request to the bank.
type Call struct {
	Item splitter.Item
	Key  string
	// Nth counts the calls under this key, from 1.
	Nth int
	// Pay pays, unless this key was seen before, and returns the response.
	Pay func() string
}

// An Intercept responds to a call in place of the bank, or reports false.
type Intercept func(w http.ResponseWriter, call *Call) bool

// NewBank starts a bank.
func NewBank(t testing.TB) *Bank {
	t.Helper()
	b := &Bank{calls: map[string]int{}, responses: map[string]string{}, paid: map[string][]int64{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /", b.serve)
	routes.HandleFunc("GET /keys/{key}", b.lookUp)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	b.URL, b.LookUpURL = server.URL, server.URL+"/keys"
	return b
}

// Env is the settings that point a daemon at the bank.
func (b *Bank) Env() []string { return []string{"REMESSA_RAIL=http", "REMESSA_RAIL_URL=" + b.URL} }

// Intercept sets, or with nil removes, the bank's misbehaviour.
func (b *Bank) Intercept(intercept Intercept) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.intercept = intercept
}

// LookUpEnv is the setting that lets a daemon ask the bank without paying.
func (b *Bank) LookUpEnv() string { return "REMESSA_RAIL_LOOKUP_URL=" + b.LookUpURL }

// FailLookUps makes look-ups return 404, or work again.
func (b *Bank) FailLookUps(fail bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lookUpsFail = fail
}

// SetResponse makes the bank give this response about a key from now on, and pay nothing under it.
func (b *Bank) SetResponse(key, response string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.responses[key] = response
}

func (b *Bank) lookUp(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lookUpsFail {
		http.NotFound(w, r)
		return
	}
	_, _ = fmt.Fprint(w, cmp.Or(b.responses[r.PathValue("key")], `{"status": "absent"}`))
}

func (b *Bank) serve(w http.ResponseWriter, r *http.Request) {
	call := &Call{Key: r.Header.Get("Idempotency-Key")}
	if json.UnmarshalRead(r.Body, &call.Item) != nil || call.Key == "" {
		http.Error(w, "not an item with a key", http.StatusBadRequest)
		return
	}
	call.Pay = func() string { return b.pay(call) }
	b.mu.Lock()
	b.calls[call.Key]++
	call.Nth = b.calls[call.Key]
	intercept := b.intercept
	b.mu.Unlock()
	if intercept == nil || !intercept(w, call) {
		_, _ = fmt.Fprint(w, call.Pay())
	}
}

func (b *Bank) pay(call *Call) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	payment := &call.Item.Payment
	switch {
	case b.responses[call.Key] != "":
	case payment.Payee.Account == Closed:
		b.responses[call.Key] = `{"status": "refused", "code": "PC", "reason": "closed"}`
	default:
		b.paid[payment.Reference] = append(b.paid[payment.Reference], payment.AmountCents)
		b.responses[call.Key] = fmt.Sprintf(`{"status": "settled", "railId": "bank-%d"}`, len(b.responses))
	}
	return b.responses[call.Key]
}

// Paid returns the amounts paid for each reference.
func (b *Bank) Paid() map[string][]int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.paid)
}

// Calls returns how many calls came under each key.
func (b *Bank) Calls() map[string]int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.calls)
}

// RequirePaidOnce fails unless exactly n references were paid, each once.
func (b *Bank) RequirePaidOnce(t testing.TB, n int) {
	t.Helper()
	paid := b.Paid()
	for reference, amounts := range paid {
		Equal(t, "times that "+reference+" was paid", len(amounts), 1)
	}
	Equal(t, "payments made", len(paid), n)
}

// DropReply ends a request with no reply.
func DropReply() { panic(http.ErrAbortHandler) }
