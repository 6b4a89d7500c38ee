package webhook

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/message"
)

// waits follow each failure in turn, and the last is repeated.
var waits = []time.Duration{5 * time.Second, 30 * time.Second, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour}

const maxRetryAfter = 24 * time.Hour

// A response is what came of one try. Its status is zero if the endpoint gave none.
type response struct {
	status     int
	cause      message.Message
	retryAfter string
}

func (r response) delivered() bool { return r.status >= 200 && r.status < 300 }

// down reports whether the response is about the endpoint. Any other may be about
// the one event, which must then not keep the rest waiting.
func (r response) down() bool {
	switch r.status {
	case 0, http.StatusRequestTimeout, http.StatusGone, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// failure decides on the next try, from the earlier failures of the event and of its endpoint.
func (r response) failure(ofEvent, ofEndpoint int, now time.Time) *outbound.WebhookFailure {
	f := &outbound.WebhookFailure{Cause: r.cause, Down: r.down(), At: now}
	if r.status == http.StatusGone {
		return f
	}
	earlier := ofEvent
	if f.Down {
		earlier = ofEndpoint
	}
	wait := waits[min(earlier, len(waits)-1)]
	wait += rand.N(wait / 5) //nolint:gosec // It only keeps endpoints that failed together from being tried together.
	f.RetryAt = now.Add(max(wait, min(r.askedWait(), maxRetryAfter)))
	return f
}

func (r response) askedWait() time.Duration {
	if seconds, err := strconv.ParseUint(r.retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(r.retryAfter); err == nil {
		return time.Until(at)
	}
	return 0
}
