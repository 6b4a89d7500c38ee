package system

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

var namedTokens = "REMESSA_TOKENS=erp:submit:" + rig.SecretOf("erp") + ",crm:submit:" + rig.SecretOf("crm") +
	" aud:read:" + rig.SecretOf("aud") + "\nana:operate:" + rig.SecretOf("ana") +
	",bia:approve:" + rig.SecretOf("bia")

func (w *world) as(name string) rig.Client {
	client := w.Client
	client.Token = rig.SecretOf(name)
	return client
}

func TestRoles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), namedTokens)
	id := w.as("erp").Submit(rig.Remessa(t, 1, rig.Pix(1, tomorrow)))
	w.AwaitCounts(id, "scheduled=1")
	batch, payment := "/remittances/"+id, pathOf(w.Payments(id)[0])

	for request, statuses := range map[string][5]int{ // nobody, erp, crm, aud, ana
		"GET /health":                        {200, 200, 200, 200, 200},
		"GET " + batch:                       {401, 200, 404, 200, 200},
		"GET " + batch + "/original":         {401, 200, 404, 200, 200},
		"GET " + batch + "/payments.csv":     {401, 200, 404, 200, 200},
		"GET " + payment:                     {401, 200, 404, 200, 200},
		"GET /console/batches/" + id:         {401, 200, 404, 200, 200},
		"GET /console" + payment:             {401, 200, 404, 200, 200},
		"GET /console" + payment + "/cancel": {401, 200, 404, 403, 200},
		"GET /console/payments?q=R1":         {401, 403, 403, 303, 303},
		"GET /console/payments?unpaid=true":  {401, 403, 403, 200, 200},
		"GET /breakdown":                     {401, 403, 403, 200, 200},
		"POST " + batch + "/seen":            {401, 403, 403, 403, 422},
		"GET /console/search?q=R1":           {401, 403, 403, 200, 200},
		"GET /payments?q=R1":                 {401, 403, 403, 200, 200},
		"GET /export/payments.csv":           {401, 403, 403, 200, 200},
		"GET /metrics":                       {401, 403, 403, 200, 200},
		"POST /remittances":                  {401, 422, 422, 403, 422},
		"POST " + payment + "/cancel":        {401, 422, 404, 403, 422},
		"POST /console/sending/pause":        {401, 403, 403, 403, 422},
	} {
		method, path, _ := strings.Cut(request, " ")
		for i, name := range []string{"nobody", "erp", "crm", "aud", "ana"} {
			w.as(name).Do(statuses[i], method, path, []byte("{}")[:2*strings.Count(method, "POST")])
		}
	}
	rig.Equal(t, "what another submitter lists", len(w.as("crm").Batches()), 0)
	rig.Equal(t, "another submitter's overview shows it", strings.Contains(w.as("crm").Get("/"), id), false)

	w.as("ana").Act(http.StatusOK, payment+"/cancel")
	rig.Equal(t, "history", w.history(w.Payments(id)[0]), "erp accepted, ana cancelled")
}

func TestApproval(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1001")
	w.send("settled=1", rig.Pix(1, today))
	repeat := rig.Pix(1, today)
	repeat.Reference = "again"
	id, payments := w.send("held=3", repeat, rig.Pix(2, today), rig.Pix(3, tomorrow))

	// Neither the submitter, nor anyone one payment at a time, nor the payer's own file.
	rig.Contains(t, w.Act(http.StatusForbidden, "/remittances/"+id+"/release"), "the role approve")
	rig.Contains(t, w.as("ana").Act(http.StatusConflict, pathOf(payments[1])+"/release"), "awaits approval")
	w.Act(http.StatusUnprocessableEntity, pathOf(payments[1])+"/release", `"hold":"approval"`)
	rig.Equal(t, "resuming", w.actOnBatch(id, "resume"), "changed 0, left 0")
	release := instruction(cnab.Release, rig.Pix(2, today))
	release.AmountCents = 0
	w.send("refused=1", release)
	bank.RequirePaidOnce(t, 1)

	for _, status := range []int{http.StatusOK, http.StatusConflict} {
		w.as("bia").Act(status, "/remittances/"+id+"/release")
		rig.Equal(t, "approved by", w.AwaitCounts(id, "settled=1 scheduled=1 held=1").ApprovedBy, "bia")
	}
	w.actOnBatch(id, "release", `"hold":"repeat"`)
	w.AwaitCounts(id, "settled=2 scheduled=1")
}

func TestASubmittersInstructionsReachOnlyItsOwnBatches(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens)
	id := w.as("erp").Submit(rig.Remessa(t, 1, rig.Pix(1, tomorrow)))
	w.AwaitCounts(id, "scheduled=1")
	w.AwaitCounts(w.as("crm").Submit(rig.Remessa(t, 2, instruction(cnab.Cancel, rig.Pix(1, tomorrow)))), "refused=1")
	w.AwaitCounts(w.as("erp").Submit(rig.Remessa(t, 3, instruction(cnab.Cancel, rig.Pix(1, tomorrow)))), "applied=1")
}

func TestOtherOriginsAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_TOKEN=")
	w.Token = ""
	batch := rig.JSONBatch("b", 1, 1)
	for _, header := range [][]string{
		{"Origin", "https://evil.example"},
		{"Origin", "null"},
		{"Origin", "http://127.0.0.1:1"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site", "Origin", w.URL},
		{"Host", "evil.example", "Origin", "http://evil.example", "Sec-Fetch-Site", "same-origin"},
	} {
		w.Do(http.StatusForbidden, http.MethodPost, "/remittances", batch, header...)
		w.Do(http.StatusForbidden, http.MethodGet, "/remittances", nil, header...)
	}
	rig.Equal(t, "batches", len(w.Batches()), 0)
	w.Do(http.StatusAccepted, http.MethodPost, "/remittances", batch, "Origin", w.URL)
	page := w.Do(http.StatusOK, http.MethodGet, "/", nil, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
	rig.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
}

func TestSigningIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.Token = ""
	signIn := func(status int, token, next string) rig.Reply {
		return w.Do(status, http.MethodPost, "/console/sign-in", []byte(url.Values{"token": {token}, "next": {next}}.Encode()))
	}
	rig.Equal(t, "a cookie for a wrong token", signIn(http.StatusUnauthorized, "wrong", "").Header.Get("Set-Cookie"), "")
	reply := signIn(http.StatusSeeOther, rig.Token, "//evil.example")
	rig.Equal(t, "where to", reply.Header.Get("Location"), "/")
	rig.Contains(t, reply.Header.Get("Set-Cookie"), "HttpOnly", "SameSite=Strict")
	cookie, _, _ := strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	rig.Equal(t, "the cookie has the token", strings.Contains(cookie, rig.Token), false)

	w.Do(http.StatusOK, http.MethodGet, "/status", nil, "Cookie", cookie)
	w.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, "Cookie", strings.Replace(cookie, "=", "=9", 1))
	w.restart("REMESSA_TOKEN=another")
	w.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, "Cookie", cookie)
}
