package bench

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkWebhooks times the delivery of the events that gathered while their endpoint was down.
func BenchmarkWebhooks(b *testing.B) {
	// A batch is announced as accepted, as reported and as completed.
	const eventsEach = 3
	for _, size := range []struct {
		name    string
		batches int
	}{{"small", 3}, {"large", scaled(500)}} {
		endpoint := rig.NewEndpoint(b)
		endpoint.Respond(http.StatusServiceUnavailable)
		d := start(b, endpoint.Env()...)
		for i := range size.batches {
			d.Submit(rig.JSONBatch(fmt.Sprint("b", i), i, 1))
		}
		d.Log.AwaitCount(b, "batch reported", size.batches)
		endpoint.Respond(http.StatusNoContent)
		elapsed := seconds(func() {
			d.Do(http.StatusNoContent, http.MethodPost, "/events/retry", nil)
			awaitCount(b, eventsEach*size.batches, func() int { return len(endpoint.Events()) })
		})
		d.remove()
		reportEach(b, size.name, elapsed, eventsEach*size.batches, "event")
	}
}
