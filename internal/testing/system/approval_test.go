package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// commandAs runs the command line with a named token.
func (w *world) commandAs(name string, args ...string) (output string, status int) {
	other := world{Site: &rig.Site{Env: append(slices.Clone(w.Env), "REMESSA_TOKEN="+w.as(name).Token)}, Client: w.Client, t: w.t}
	return other.command(args...)
}

func TestApproval_HasItsOwnRoutes(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	id, _ := w.send("held=1", rig.Pix(1, today))
	w.as("ana").Act(http.StatusForbidden, "/remittances/"+id+"/approve")
	w.as("ana").Do(http.StatusForbidden, http.MethodGet, "/console/batches/"+id+"/approve", nil)
	w.as("bia").Do(http.StatusForbidden, http.MethodPost, "/console/batches/"+id+"/cancel", []byte("reason=go"))
	w.as("bia").Act(http.StatusForbidden, "/remittances")
}

func TestApproval_ShowsWhatWillGoOut(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	id, payments := w.send("held=3 refused=1", withAmount(100, rig.Pix(1, today)), withAmount(2_000, rig.Pix(2, "2027-01-04")),
		withAmount(30_000, rig.Pix(3, today)), withAmount(40_000, instruction(cnab.IncludeBlocked, rig.Pix(4, today))))
	w.Act(http.StatusOK, pathOf(payments[2])+"/cancel")

	bia := w.as("bia")
	want := payment.ToApprove{GoesOut: payment.Tally{Count: 1, Cents: 100}, StillHeld: payment.Tally{Count: 1, Cents: 40_000}}
	rig.Equal(t, "the batch", *bia.Batch(id).ToApprove, want)
	rig.Equal(t, "the list", *bia.Batches()[0].ToApprove, want)
	rig.Equal(t, "the overview", *rig.Decode[operator.Overview](t, bia.Get("/status")).AwaitingApproval[0].ToApprove, want)
	plan := rig.Decode[operator.Result](t, bia.Act(http.StatusOK, "/remittances/"+id+"/approve", `"dryRun":true`))
	rig.Equal(t, "the dry run", payment.ToApprove{GoesOut: *plan.GoesOut, StillHeld: plan.StillHeld}, want)

	overview, _ := w.commandAs("bia", "status")
	status, _ := w.commandAs("bia", "status", id)
	for _, text := range []string{overview, status, bia.Get("/"), bia.Get("/console/batches/" + id)} {
		rig.Contains(t, text, "1,00 will go out, in 1 payment", "400,00, in 1 payment, stays held")
	}
	confirmation := bia.Get("/console/batches/" + id + "/approve")
	rig.Contains(t, confirmation, "1 payment will go out, for R$ 1,00", "1 payment still held")
	rig.Equal(t, "the confirmation has the total", strings.Contains(confirmation, "721,00"), false)

	output, _ := w.commandAs("bia", "approve", id, "--reason", "go")
	rig.Contains(t, output, "Goes out: 1 payment, R$ 1,00")
	rig.Equal(t, "left to approve", w.AwaitCounts(id, "settled=1 held=1 refused=1 cancelled=1").ToApprove, nil)
	bank.RequirePaidOnce(t, 1)
}

func TestApproval_ACustomerNeedsAnApprover(t *testing.T) {
	t.Parallel()
	const threshold = `"approvalAboveCents": 1`
	w, _ := withBank(t)
	refusal := w.Do(http.StatusUnprocessableEntity, http.MethodPut, "/customers/acme", fmt.Appendf(nil, `{"payers": [%q], %s}`, rig.CNPJ(1), threshold))
	rig.Contains(t, refusal.Body, "too few could approve", "with the role approve")
	w.Do(http.StatusNotFound, http.MethodGet, "/customers/acme", nil)

	acme := w.AddCustomer("acme", rig.CNPJ(1))
	w.AddCustomer("beta", rig.CNPJ(2))
	own, others := w.AddToken("acme", "cfo", "approve"), w.AddToken("beta", "cfo", "approve")
	w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1), threshold)
	w.Do(http.StatusConflict, http.MethodDelete, "/customers/acme/tokens/cfo", nil)

	acme.AwaitCounts(acme.Submit(rig.JSONBatch("one", 1, 1)), "held=1")
	acme.Act(http.StatusForbidden, "/remittances/one/release")
	others.Act(http.StatusNotFound, "/remittances/one/approve")
	others.Act(http.StatusNotFound, "/remittances/one/approve?customer=acme")
	own.Act(http.StatusOK, "/remittances/one/release")
	rig.Equal(t, "approved by", acme.AwaitCounts("one", "settled=1").ApprovedBy, "acme/cfo")

	// The institution's approver will do, and is then needed.
	without := slices.Clone(w.Env)
	w.restart(namedTokens)
	acme.URL = w.URL
	w.Do(http.StatusNoContent, http.MethodDelete, "/customers/acme/tokens/cfo", nil)
	acme.AwaitCounts(acme.Submit(rig.JSONBatch("two", 2, 1)), "held=1")
	w.as("bia").Act(http.StatusOK, "/remittances/two/approve?customer=acme")
	acme.AwaitCounts("two", "settled=1")

	// A node that lacks that approver boots, holds, and says so.
	w.Env = slices.Clone(without)
	w.restart()
	acme.URL = w.URL
	w.log.Await(t, `stay held" customer=acme`)
	rig.Contains(t, w.Get("/health"), `"approval":"too few can approve`)
	acme.AwaitCounts(acme.Submit(rig.JSONBatch("three", 3, 1)), "held=1")
	w.Act(http.StatusForbidden, "/remittances/three/approve?customer=acme")
	w.restart(namedTokens)
	acme.URL = w.URL
	rig.Equal(t, "health still warns", strings.Contains(w.Get("/health"), "approval"), false)
	w.as("bia").Act(http.StatusOK, "/remittances/three/approve?customer=acme")
	acme.AwaitCounts("three", "settled=1")
}
