package report

import (
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
)

// 68 is a gateway's own code, which at Sicoob means "being scheduled".
func TestResultOf_TakesARefusalFromTheState(t *testing.T) {
	n := &unreportedOrders{Reporter: &Reporter{}, batch: &payment.Batch{Revision: 1}}
	refused := &payment.Entry{Status: payment.Status{State: payment.Refused, Code: "68", Revision: 1}}
	if result, _ := n.resultOf(refused); !result.Refused || result.Code != "68" {
		t.Errorf("a refusal: got %+v", result)
	}
	refused.Revision = 2
	if result, _ := n.resultOf(refused); result.Refused || result.Code != cnab.CodeScheduled {
		t.Errorf("a refusal that the next retorno brings: got %+v", result)
	}
}
