package pay

import (
	"context"
	"time"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
)

// NoRail stands in when every payer pays by file. It is called only for a batch that was accepted
// under another rail, whose payments then wait for that rail, or for a person to cancel them.
type NoRail struct{}

// Settle implements [settlement.Rail], and sends nothing.
func (NoRail) Settle(context.Context, *settlement.Request) settlement.Response {
	response := settlement.Response{NothingSent: true, Isolated: true, AskAfter: time.Hour}
	return response.WithCallError(message.New("its batch has no bank account, and there is no other rail: cancel it, and resubmit the batch"))
}
