package wire

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func post(t *testing.T, url string) *http.Request {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader("{}"))
	rig.Must(t, err)
	return request
}

func TestDo_AReusedConnectionThatBreaksRepeatsNothing(t *testing.T) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if calls.Add(1) == 2 {
			rig.DropReply()
		}
	}))
	defer server.Close()
	client := NewClient(1, 0)
	_, _, _ = client.Do(post(t, server.URL))
	_, _, failure := client.Do(post(t, server.URL))
	rig.Equal(t, "maybe sent", failure != nil && !failure.NotSent, true)
	rig.Equal(t, "calls", calls.Load(), 2)
}

func TestDo_AHandshakeThatFailsSendsNothing(t *testing.T) {
	server := httptest.NewServer(nil)
	defer server.Close()
	_, _, failure := NewClient(1, 0).Do(post(t, strings.Replace(server.URL, "http:", "https:", 1)))
	rig.Equal(t, "not sent", failure.NotSent, true)
}

func TestDoOnNewConnection(t *testing.T) {
	peers := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { peers <- r.RemoteAddr }))
	defer server.Close()
	client, seen := NewClient(1, 0), map[string]bool{}
	for range 3 {
		status, _, _ := client.DoOnNewConnection(post(t, server.URL))
		rig.Equal(t, "status", status, http.StatusOK)
		seen[<-peers] = true
	}
	rig.Equal(t, "connections", len(seen), 3)
}
