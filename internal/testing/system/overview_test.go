package system

import (
	"net/http"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestOverview_SuggestsTheFirstAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile")
	rig.Contains(t, w.Get("/"), "no bank account to pay from", "/console/new-account")
	w.expect(0, "status", "remessa accounts save")
	w.Do(http.StatusCreated, http.MethodPut, "/accounts/itau",
		[]byte(`{"payer": "11222333000181", "payerName": "ACME LTDA", "bank": "341", "branch": "1234", "account": "12345-6", "nextNsa": 1}`))
	w.expect(0, "status", "Nothing needs a person")
}

func TestOverview_FollowsABatchToItsDecline(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), twoApprovers, "REMESSA_APPROVAL_ABOVE_CENTS=1", "REMESSA_APPROVAL_SIGNATURES=2")
	id := w.as("erp").Submit(rig.Remessa(t, 1, rig.Pix(1, tomorrow)))
	w.AwaitCounts(id, "held=1")

	w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/approve")
	for name, signed := range map[string]bool{"bia": true, "cid": false} {
		page := w.as(name).Get("/")
		rig.Equal(t, name+" has signed", strings.Contains(page, "You have signed"), signed)
		rig.Equal(t, name+" is asked to review", strings.Contains(page, ">Review<"), !signed)
		output, _ := w.commandAs(name, "status", id)
		rig.Equal(t, name+" is asked to approve", strings.Contains(output, "remessa approve"), !signed)
	}

	w.commandAs("cid", "decline", id, "--reason", "<b>a zero too many")
	for _, page := range []string{w.as("erp").Get("/"), w.as("ana").Get("/")} {
		rig.Contains(t, page, "was declined by cid", "&lt;b&gt;a zero too many", "1 declined")
		rig.Equal(t, "all is well", strings.Contains(page, "Nothing needs a person"), false)
	}
	w.expect(0, "status", "was declined by cid: <b>a zero too many")
	w.expect(0, "payments --unpaid", "None.")
	w.expect(0, "payments --unpaid "+id, "None.")
}
