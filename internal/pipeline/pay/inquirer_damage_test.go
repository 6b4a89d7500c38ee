package pay

import (
	"context"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/settlement"
)

// A fixedLookUp gives the same response about every payment.
type fixedLookUp struct {
	settlement.LookUpRail
	response settlement.Response
}

func (r fixedLookUp) LookUp(context.Context, *settlement.Request) settlement.Response {
	return r.response
}

func TestALookUpCannotShowThatADamagedPaymentWasNotPaid(t *testing.T) {
	for status, want := range map[settlement.Status]payment.Response{
		settlement.Absent:   {Status: payment.RailUnknown},
		settlement.Refused:  {Status: payment.RailUnknown},
		settlement.Unfunded: {Status: payment.RailUnknown},
		settlement.Accepted: {Status: payment.RailAccepted},
		settlement.Settled:  {Status: payment.RailSettled},
	} {
		e := &payment.Entry{}
		e.Batch, e.Number, e.Attempt = &payment.BatchHeader{First: 1}, 1, 3
		e.MarkDamaged()
		rail := fixedLookUp{response: settlement.Response{Status: status}}
		q := Inquirer{Rail: rail, Concurrency: 1, CallTimeout: time.Minute, Now: time.Now}
		if got := q.CurrentAttempt(t.Context(), []*payment.Entry{e})[1]; got.Status != want.Status {
			t.Errorf("the rail answered %v, which was taken as %v, not %v", status, got.Status, want.Status)
		}
	}
}
