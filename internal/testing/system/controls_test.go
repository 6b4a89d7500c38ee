package system

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

var changeID = regexp.MustCompile(`chg-\w+`)

func (w *world) stateOfChange(id string) pending.State {
	return rig.Decode[controls.Shown](w.t, w.Get("/changes/"+id)).State
}

// tryEveryChangeRoute needs the named tokens.
func (w *world) tryEveryChangeRoute() {
	w.Do(http.StatusOK, http.MethodPut, "/policy", []byte(`{"approvalAboveCents": 1}`))
	w.Get("/policy")
	loosen := func() *pending.Change {
		return rig.Decode[view.Policy](w.t, w.Do(http.StatusAccepted, http.MethodPut, "/policy", []byte(`{}`)).Body).PendingChange
	}
	path := "/changes/" + string(loosen().ID)
	for _, read := range []string{path, "/changes", "/status"} {
		w.Get(read)
	}
	w.as("bia").Act(http.StatusOK, path+"/decline")
	w.Do(http.StatusOK, http.MethodPost, "/changes/"+string(loosen().ID)+"/withdraw", nil)
	w.as("bia").Sign(loosen())
}

func TestControls_ALooserPolicyTakesAnApproverOrTheHost(t *testing.T) {
	t.Parallel()
	onBothJournals(t, loosenByAnApproverAndByTheHost)
}

func loosenByAnApproverAndByTheHost(t *testing.T, env ...string) {
	w := newWorld(t, newClock(), append(env, namedTokens)...)
	w.expect(2, "policy --approval-above-cents 50 --approval-signatures 2", "too few could approve")
	w.expect(0, "policy --approval-above-cents 50", "R$ 0,50")
	id := changeID.FindString(w.expect(3, "policy --approval-above-cents 0", "nothing has changed yet"))
	batch, _ := w.send("held=1", withAmount(60, rig.Pix(1, today)))
	w.expect(0, "changes", id, "approval threshold: R$ 0,50 → —", "signatures missing: 1")
	w.expect(0, "status", "Change "+id+" awaits signatures")
	w.Do(http.StatusForbidden, http.MethodPost, "/changes/"+id+"/approve", nil)
	output, _ := w.commandAs("bia", "changes", "decline", id, "--reason", "ask the board")
	rig.Contains(t, output, "declined")
	rig.Contains(t, w.Get("/changes/"+id), `"reason":"ask the board"`)

	id = changeID.FindString(w.expect(3, "policy --approval-above-cents 70"))
	output, _ = w.commandAs("bia", "changes", "approve", id)
	rig.Contains(t, output, "applied")
	w.as("bia").Do(http.StatusConflict, http.MethodPost, "/changes/"+id+"/approve", nil)
	w.send("settled=1", withAmount(60, rig.Pix(2, today)))
	w.AwaitCounts(batch, "held=1")

	// The only approver leaves, so nobody can sign for the next.
	w.restart("REMESSA_TOKENS=ana:operate:"+rig.SecretOf("ana"), "REMESSA_APPROVAL_DAILY_ABOVE_CENTS=900")
	token := rig.Decode[view.Token](t, w.Do(http.StatusAccepted, http.MethodPost, "/tokens", []byte(`{"name": "eva", "role": "approve"}`)).Body)
	eva, id := w.Client, string(token.PendingChange.ID)
	rig.Equal(t, "the secret that its author sees", token.Secret, "")
	rig.Contains(t, w.Get("/console/changes/"+id), "remessa changes force "+id)
	w.expect(2, "changes force chg-none --reason lost", "there is no change")
	eva.Token = regexp.MustCompile(`rmc_[\w-]+`).FindString(w.expect(0, "changes force "+id+" --reason bia-left", "forced"))
	rig.Await(t, "the forced change", func() (pending.State, bool) {
		state := w.stateOfChange(id)
		return state, state == pending.Applied
	})
	eva.Act(http.StatusOK, "/remittances/"+batch+"/approve")
	w.AwaitCounts(batch, "settled=1")

	w.Get("/remittances/" + batch + "/original?q=" + rig.CPF(1))
	trail := strings.ReplaceAll(w.Get("/export/actions.csv?from=2020-01-01&to=2099-01-01"), `""`, `'`)
	rig.Contains(t, trail, "at,actor,action,batchId,paymentId,reason,customer,payer,actorName,subject,changes",
		"admin,changed the approval policy", "{'setting':'approvalAboveCents','old':50,'new':70}", "eva,approved,"+batch,
		"system:host,changed the daemon's approval settings", "{'setting':'approvers','old':['bia']}", "'approvalDailyAboveCents','new':900",
		"system:host,forced a change without its signatures,,,bia-left", "admin,downloaded,,,,,,admin,/remittances/"+batch+"/original,")
	rig.Equal(t, "the trail has a query's CPF", strings.Contains(trail, rig.CPF(1)), false)
}

func TestControls_ARestoreRevivesNoChangeAndReportsAnOlderPolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), namedTokens)
	w.expect(0, "policy --approval-above-cents 50")
	id := changeID.FindString(w.expect(3, "policy --approval-above-cents 0"))
	backup := w.backUp()
	w.expect(0, "policy --approval-above-cents 10")
	w.restore(backup)
	rig.Equal(t, "the change", w.stateOfChange(id), pending.Void)
	rig.Contains(t, w.Get("/export/actions.csv"), "restore,found that the approval policy may have changed")
}

func TestControls_InTheConsole(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w := newWorld(t, newClock(), namedTokens, "REMESSA_PAYERS=")
		w.Submit(rig.RemessaOf(t, rig.CNPJ(1), 1, rig.Pix(1, tomorrow)))
		ana := w.signInAs(l, rig.SecretOf("ana"))
		ana.press(l.Text("Approval policy"), l.Text("Approvers who must sign, if more than one"),
			l.Text("No batch needs approval until a limit is set, whatever the number of approvers. To have every batch signed, set the threshold to 0,01."))
		ana.enter("approvalAbove", "0", l.Text("type 0,01 for the strictest limit, or leave it blank for no limit"))
		ana.fill("approvalAbove", "")
		ana.fill("approvalDailyAbove", "100.000,00")
		ana.enter("approvalAbove", "50.000,00", l.Text("The policy is saved."))
		ana.look("policy")

		ana.open("/console/new-customer")
		ana.fill("name", "acme")
		ana.enter("payers", rig.CNPJ(1), l.Text("Nothing is saved yet."))
		ana.look("move-payer")
		ana.choose("[name=move]")
		ana.press(l.Text("Save"), l.Text("Withdraw the change"), "whsec_")
		w.Do(http.StatusNotFound, http.MethodGet, "/customers/acme", nil)

		bia := w.signInAs(l, rig.SecretOf("bia"))
		bia.sees(l.Text("A change awaits signatures"))
		bia.press(l.Text("Review"), l.Text("Sign the change"), rig.CNPJ(1))
		bia.look("pending-change")
		bia.press(l.Text("Sign the change"), l.Text("The change was made."))
		w.Get("/customers/acme")
		bia.press(l.Text("Audit trail"), l.Term("added a customer"), "R$ 100.000,00")
		bia.look("trail")
	})
}

func TestControls_ANewApproverJoinsTwoHalvesOfALink(t *testing.T) {
	t.Parallel()
	l := locale.Portuguese
	w := newWorld(t, newClock(), namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	w.expect(3, "tokens add robot --role approve", "first half only to its approver: rmc_")
	page := w.Do(http.StatusOK, http.MethodPost, "/console/people", []byte("name=Eva&email=eva@example.com&role=approve")).Body
	link, id := linkPattern.FindString(page), changeID.FindString(page)
	output, _ := w.commandAs("bia", "changes", "approve", id)
	rig.Equal(t, "the link that the signer sees", linkPattern.FindString(output+w.as("bia").Get("/console/changes/"+id)), "")
	rig.Contains(t, w.Get("/console/changes/"+id), link)

	eva := w.browseIn(l)
	eva.open(link, l.Text("The second half"))
	eva.look("second-half")
	eva.enter("secondHalf", "MISTYPED", l.Text("That did not open the link. Check the second half and try again. If it is right, the link has been used or has expired."))
	eva.enter("secondHalf", regexp.MustCompile(`[A-Z2-7]{26}`).FindString(output), l.Text("This link is for %v. If that is not you, close this page.", "Eva"))
}
