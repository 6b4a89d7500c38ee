package system

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

var twoApprovers = namedTokens + ",cid:approve:" + rig.SecretOf("cid")

func TestSignatures_TwoOnAPhoneAndDeclining(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		endpoint := rig.NewEndpoint(t)
		w, bank := withBank(t, append(endpoint.Env(), twoApprovers, "REMESSA_APPROVAL_ABOVE_CENTS=1", "REMESSA_APPROVAL_SIGNATURES=2")...)
		onPhone := func(name, id string, texts ...string) *browser {
			b := w.signInAs(l, rig.SecretOf(name))
			b.do(chromedp.EmulateViewport(narrowScreen, 640))
			b.open("/console/batches/"+id, texts...)
			return b
		}
		id, _ := w.send("held=1", rig.Pix(1, today))
		bia := onPhone("bia", id, l.Text("Signatures: %d of %d", 0, 2), l.Term("its total is above the threshold"))
		bia.press(l.Text("Approve"), l.Text("Reason, for the history"))
		bia.enter("reason", "ok", l.Text("Your signature is recorded"))
		bia.look("signed")
		w.AwaitCounts(id, "held=1")

		cid := onPhone("cid", id, l.Text("Signatures: %d of %d", 1, 2), l.Text("Signed by %v", "bia"))
		cid.look("half-signed")
		cid.do(chromedp.EmulateViewport(narrowScreen, 640))
		cid.press(l.Text("Approve"), l.Text("Reason, for the history"))
		cid.enter("reason", "ok", l.Text("The amount that goes out is %v.", "R$ 10,01"))
		w.AwaitCounts(id, "settled=1")

		id, _ = w.send("held=1", rig.Pix(2, today))
		cid.open("/console/batches/" + id)
		cid.press(l.Text("Decline"), l.Text("Reason, for the history"))
		cid.look("decline")
		cid.enter("reason", "<b>conta errada</b>", l.Text("Back to the batch"))
		w.AwaitCounts(id, "cancelled=1")
		onPhone("ana", id, l.Text("Declined by %v", "cid"), "<b>conta errada</b>").look("declined")
		rig.Equal(t, "the batch of the webhook", endpoint.Await(outbound.BatchDeclined, 1).Data.BatchID, id)
		rig.Equal(t, "an event has the reason", strings.Contains(w.Get("/events"), "conta errada"), false)
		bank.RequirePaidOnce(t, 1)
	})
}

func TestSignatures_BatchesThatArriveAtOnceShareTheDailyLimit(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, twoApprovers, "REMESSA_APPROVAL_DAILY_ABOVE_CENTS=2500", "REMESSA_APPROVAL_SIGNATURES=3",
		"REMESSA_DATABASE_URL="+rig.Database(t))
	ids := make([]string, 4)
	var senders sync.WaitGroup
	for i := range ids {
		file := rig.Remessa(t, i+1, rig.Pix(i+1, today))
		senders.Go(func() { ids[i] = w.as("erp").Submit(file) })
	}
	senders.Wait()
	var waiting []string
	for _, id := range ids {
		rig.Await(t, "the batch to be staged", func() (string, bool) { return id, w.Batch(id).Published == 1 })
		if w.Batch(id).AwaitsApproval {
			waiting = append(waiting, id)
		}
	}
	rig.Equal(t, "batches that wait", len(waiting), 2)

	preview := rig.Decode[view.Preview](t, w.Do(http.StatusOK, http.MethodPost, "/remittances?dryRun=true", rig.Remessa(t, 5, rig.Pix(5, today))).Body)
	rig.Equal(t, "the preview", fmt.Sprint(preview.WaitsBecause, preview.AwaitApproval), "[daily] {1 1005}")
	rig.Contains(t, fmt.Sprint(preview.Notes), "daily limit", "it needs 3, and has 2")

	output, status := w.commandAs("bia", "approve", waiting[0], "--reason", "ok")
	rig.Equal(t, output, status, 0)
	rig.Contains(t, output, "signature 1 of 3")
	output, status = w.commandAs("bia", "approve", waiting[0], "--reason", "ok")
	rig.Equal(t, output, status, 1)
	rig.Contains(t, output, "you have signed this already")
	output, status = w.commandAs("cid", "decline", waiting[0], "--reason", "not this week")
	rig.Equal(t, output, status, 0)
	output, _ = w.commandAs("erp", "status", waiting[0])
	rig.Contains(t, output, "Declined by cid: not this week", "Signed by bia (void)")
}

func TestSignatures_ARequestAboutABankFileNeedsAsMany(t *testing.T) {
	t.Parallel()
	// The file's one payment is within the limit, which paying it twice is not.
	w, _ := withFileAccount(t, "download", twoApprovers, "REMESSA_APPROVAL_DAILY_ABOVE_CENTS=2000", "REMESSA_APPROVAL_SIGNATURES=2")
	w.send("pending=1", rig.TED(1, today))
	_, path := w.closeOne()
	w.Act(http.StatusOK, path+"/download")
	w.Act(http.StatusConflict, path+"/download", `"again":true`)
	rig.Contains(t, w.as("bia").Act(http.StatusOK, path+"/approve-again"), `"signedBy":["bia"]`)
	rig.Contains(t, w.as("bia").Act(http.StatusConflict, path+"/approve-again"), "signed this already")
	w.Act(http.StatusConflict, path+"/download")
	rig.Equal(t, "still requested", strings.Contains(w.as("cid").Act(http.StatusOK, path+"/approve-again"), "requested"), false)
	w.Act(http.StatusOK, path+"/download")
}

func TestSignatures_OnABankFileEndWithTheirSigner(t *testing.T) {
	t.Parallel()
	w, _ := withFileAccount(t, "download", twoApprovers)
	eva := w.AddToken("", "eva", "approve")
	w.Do(http.StatusOK, http.MethodPut, "/policy", []byte(`{"approvalDailyAboveCents": 2000, "approvalSignatures": 2}`))
	w.send("pending=1", rig.TED(1, today))
	_, path := w.closeOne()
	w.Act(http.StatusOK, path+"/download")
	w.Act(http.StatusOK, path+"/again")
	eva.Act(http.StatusOK, path+"/approve-again")
	w.Do(http.StatusNoContent, http.MethodDelete, "/tokens/eva", nil)
	rig.Contains(t, w.as("bia").Act(http.StatusOK, path+"/approve-again"), `"signedBy":["bia"]`)
	w.Act(http.StatusConflict, path+"/download")
	w.as("cid").Act(http.StatusOK, path+"/approve-again")
	w.Act(http.StatusOK, path+"/download")
}
