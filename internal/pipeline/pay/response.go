// Package pay takes payments to the rail, one at a time. The [Worker] takes
// a message from the queue and calls the rail, the [Scheduler] publishes
// payments again when they are due, the [Watcher] applies a provider's status
// updates, and the [Inquirer] asks about payments without paying them.
package pay

import (
	"cmp"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/settlement"
)

// A status that is not listed maps to zero, which is payment.RailUnknown.
var statuses = map[settlement.Status]payment.RailStatus{
	settlement.Accepted: payment.RailAccepted,
	settlement.Settled:  payment.RailSettled,
	settlement.Refused:  payment.RailRefused,
	settlement.Unfunded: payment.RailUnfunded,
	settlement.Returned: payment.RailReturned,
	settlement.Held:     payment.RailHeld,
	settlement.Absent:   payment.RailAbsent,
}

var holds = map[settlement.Hold]payment.Holds{
	settlement.HoldOwner:   payment.HoldOwner,
	settlement.HoldUnknown: payment.HoldUnknown,
}

// ResponseOf converts a rail's response about an attempt to the type that the payment rules use.
func ResponseOf(r *settlement.Response, attempt int) payment.Response {
	return payment.Response{
		Status: statuses[r.Status], Attempt: cmp.Or(r.Attempt, attempt), RailID: r.RailID, EndToEndID: r.EndToEndID,
		Code: r.Code, Reason: reason.Rail.Saying(r.ReasonMessage()), Hold: holds[r.Hold], At: r.At, AskAfter: r.AskAfter,
		PartlyRefunded: r.PartlyRefunded, Order: r.Order,
		NothingSent: r.NothingSent, CallError: reason.CallFailed.Saying(r.CallErrorMessage()),
		PausesSending: r.PausesSending, PausesPayer: r.PausesPayer, RateLimited: r.RateLimited, Isolated: r.Isolated,
	}
}
