package system

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

var actionLink = regexp.MustCompile(`<a class="button [^"]*" href="/console/(?:batches|payments)/[^/"]+/([a-z]+)[?"]`)

// offered lists the actions that a page has buttons for. It requires that each one's confirmation has something to confirm.
func offered(c rig.Client, page string) string {
	c.T.Helper()
	var actions []string
	for _, link := range actionLink.FindAllStringSubmatch(c.Get(page), -1) {
		actions = append(actions, link[1])
		rig.Contains(c.T, c.Get(page+"/"+link[1]), `name="reason"`)
	}
	return strings.Join(actions, " ")
}

func batchPage(id string) string { return "/console/batches/" + id }

func TestOffers_FollowTheBatch(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, _ := withBank(t, env...)
		id, _ := w.send("settled=1 scheduled=1", rig.Pix(1, today), rig.Pix(2, tomorrow))
		rig.Equal(t, "with one scheduled", offered(w.Client, batchPage(id)), "pause cancel")
		w.actOnBatch(id, "pause")
		rig.Equal(t, "when paused", offered(w.Client, batchPage(id)), "resume cancel")
		w.actOnBatch(id, "cancel")
		rig.Equal(t, "when nothing is left", offered(w.Client, batchPage(id)), "")
		pointless := w.Get(batchPage(id) + "/cancel")
		rig.Contains(t, pointless, "would change no payment", "Too late")
		rig.Equal(t, "it has a form", strings.Contains(pointless, `name="reason"`), false)

		id, _ = w.send("held=1", instruction(cnab.IncludeBlocked, rig.Pix(3, tomorrow)))
		rig.Equal(t, "with one blocked", offered(w.Client, batchPage(id)), "release cancel")
		id, _ = w.send("refused=1", rig.Pix(1, today))
		rig.Equal(t, "with the copy of a paid one", offered(w.Client, batchPage(id)), "")

		id, refused := w.send("refused=1", rig.ToClosedAccount(4, today))
		rig.Equal(t, "with one that the rail refused", offered(w.Client, batchPage(id)), "retry seen")
		rig.Equal(t, "on that payment", offered(w.Client, "/console"+pathOf(refused[0])), "retry")
	})
}

func TestOffers_ReplaceOnlyWhereItCan(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, _ := withBank(t, env...)
		w.send("settled=1", rig.Pix(1, today))
		late, payments := w.send("held=1", withAmount(2_000, rig.Pix(1, today)))
		rig.Equal(t, "when the original is paid", offered(w.Client, batchPage(late)), "release cancel")
		rig.Equal(t, "on that payment", offered(w.Client, "/console"+pathOf(payments[0])), "release cancel")

		w.send("scheduled=1", rig.Pix(2, tomorrow))
		mended, _ := w.send("held=1", withAmount(2_000, rig.Pix(2, tomorrow)))
		rig.Equal(t, "when it is not", offered(w.Client, batchPage(mended)), "replace release cancel")

		w.send("scheduled=4", rig.Pix(11, tomorrow), rig.Pix(12, tomorrow), rig.Pix(13, tomorrow), rig.Pix(14, tomorrow))
		shorter, _ := w.send("refused=3", rig.Pix(11, tomorrow), rig.Pix(12, tomorrow), rig.Pix(13, tomorrow))
		rig.Equal(t, "when a version only leaves one out", offered(w.Client, batchPage(shorter)), "replace")
		w.actOnBatch(shorter, "replace")
		rig.Equal(t, "once that is cancelled", offered(w.Client, batchPage(shorter)), "pause cancel")
	})
}

func TestOffers_FollowTheViewer(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	id := w.as("erp").Submit(rig.Remessa(t, 1, rig.Pix(1, tomorrow)))
	w.AwaitCounts(id, "held=1")
	for name, want := range map[string]string{"erp": "cancel", "aud": "", "bia": "approve decline", "ana": "cancel"} {
		rig.Equal(t, "offered to "+name, offered(w.as(name), batchPage(id)), want)
	}
	rig.Equal(t, "on its payment", offered(w.as("ana"), "/console"+pathOf(w.Payments(id)[0])), "cancel")
	w.restart("REMESSA_TOKENS=erp:approve:" + rig.SecretOf("erp"))
	rig.Equal(t, "to its submitter, who is now an approver", offered(w.as("erp"), batchPage(id)), "")
}

func TestOffers_ACustomerCannotLiftARestoresHold(t *testing.T) {
	t.Parallel()
	w, _ := withLookUp(t)
	acme := w.AddCustomer("acme", rig.CNPJ(1))
	id := acme.Submit(rig.RemessaOf(t, rig.CNPJ(1), 1, rig.Pix(1, tomorrow)))
	acme.AwaitCounts(id, "scheduled=1")
	w.restore(w.backUp())
	acme.URL = w.URL
	acme.AwaitCounts(id, "held=1")
	page := "/console" + pathOf(acme.Payments(id)[0])
	rig.Equal(t, "to the institution", offered(w.Client, page), "release resolve cancel")
	rig.Equal(t, "to the customer", offered(acme, page), "cancel")
	rig.Equal(t, "on its batch", offered(acme, batchPage(id)), "cancel")
	rig.Equal(t, "the pauses", pausesOn(w.Client, page), "Sending is paused since the journal was restored")
}

var (
	pausesPart = regexp.MustCompile(`(?s)<div id="pauses" data-live="([^"]*)" role="status">(?:</div>|.*?</div></div>)`)
	strongText = regexp.MustCompile(`<strong>(.*?)</strong>`)
)

// pausesOn lists the pauses that a page shows. It requires that keeping them live gives the same.
func pausesOn(c rig.Client, page string) string {
	c.T.Helper()
	part := pausesPart.FindStringSubmatch(c.Get(page))
	rig.Equal(c.T, "the live part", strings.TrimSpace(c.Get(strings.ReplaceAll(part[1], "&amp;", "&"))), part[0])
	var pauses []string
	for _, text := range strongText.FindAllStringSubmatch(part[0], -1) {
		pauses = append(pauses, text[1])
	}
	return strings.Join(pauses, "; ")
}

func TestPauses_ShowOnThePagesThatTheyAffect(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens)
	acme, other := w.AddCustomer("acme", rig.CNPJ(1)), w.AddCustomer("other", rig.CNPJ(2))
	for _, c := range []rig.Client{acme, other} {
		c.AwaitCounts(c.Submit(rig.JSONBatch("b", 1, 1)), "settled=1")
	}
	w.Act(http.StatusOK, "/customers/acme/pause")
	const paused = "The institution has paused customer acme"
	for page, want := range map[string]string{
		"/": paused, "/console/upload": paused, "/console/search?q=R1": paused, "/console/reconcile": paused, "/?customer=other": "",
		"/console/customers/acme": paused, "/console/customers/other": "",
		batchPage("b?customer=acme"): paused, batchPage("b?customer=other"): "",
		"/console" + pathOf(acme.Payments("b")[0]): paused, "/console" + pathOf(other.Payments("b")[0]): "",
	} {
		rig.Equal(t, page, pausesOn(w.Client, page), want)
	}
	rig.Equal(t, "for the customer", pausesOn(acme, "/console/upload"), paused)
	rig.Equal(t, "for another", pausesOn(other, "/console/upload"), "")
	rig.Equal(t, "for a token that only submits", pausesOn(w.as("erp"), "/console/upload"), "")
	rig.Contains(t, w.Get("/console/customers/acme/sending/pause"), "paused already")
	rig.Contains(t, w.Get("/console/sending/resume"), "not paused")

	w.Do(http.StatusOK, http.MethodPost, "/pause", []byte(`{"reason": "fraud at acme"}`))
	rig.Contains(t, w.as("aud").Get("/console/reconcile"), "Sending is paused by admin", "fraud at acme")
	for _, c := range []rig.Client{other, w.as("erp")} {
		rig.Equal(t, "all sending", pausesOn(c, "/console/upload"), "The institution has paused sending")
		rig.Equal(t, "the reason is shown", strings.Contains(c.Get("/console/upload"), "fraud"), false)
	}
}
