package pay

import (
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment"
)

func TestAProbeThatIsNeverMadeDoesNotResumeSending(t *testing.T) {
	now := time.Now()
	w := &Worker{Now: func() time.Time { return now }}
	call := &payment.Call{Probe: true, Deadline: now.Add(-time.Second)}
	response := w.call(t.Context(), call)

	var controls payment.Controls
	controls.Fault = "the rail is down"
	controls.Observe(payment.Fault{}, &payment.Entry{}, call, &response, now)
	if controls.Open() {
		t.Fatal("sending resumed, and the rail was not called")
	}
}
