package pay

import (
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

func TestAProbeThatIsNeverMadeDoesNotResumeSending(t *testing.T) {
	now := time.Now()
	w := &Worker{Now: func() time.Time { return now }}
	call := &payment.Call{Probe: true, Deadline: now.Add(-time.Second)}
	response := w.call(t.Context(), call)

	var controls account.Controls
	controls.Fault = reason.CallFailed.With("the rail is down")
	controls.Observe(account.Fault{}, account.Caller{}, call.Probe, response.RailWorks(), now)
	if controls.Open() {
		t.Fatal("sending resumed, and the rail was not called")
	}
}
