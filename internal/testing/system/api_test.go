package system

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/web/api"
)

func TestOpenAPI_HoldsAgainstRealAnswers(t *testing.T) {
	t.Parallel()
	endpoint := rig.NewEndpoint(t)
	endpoint.Respond(http.StatusServiceUnavailable)
	w, double := withStark(t, append(endpoint.Env(), namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1000000")...)
	document, err := openapi3.NewLoader().LoadFromData([]byte(w.Get("/openapi.yaml")))
	rig.Must(t, err)
	router, err := legacy.NewRouter(document) // It validates the document too.
	rig.Must(t, err)
	succeeded := map[string]bool{}
	w.Inspect = func(request *http.Request, reply rig.Reply) {
		route, parameters, err := router.FindRoute(request)
		rig.Must(t, err)
		succeeded[route.Method+" "+route.Path] = succeeded[route.Method+" "+route.Path] || reply.Status < 300
		rig.Must(t, openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route},
			Status:                 reply.Status, Header: reply.Header, Body: io.NopCloser(strings.NewReader(reply.Body)),
		}))
	}

	w.Drop("junk.rem", []byte("junk"))
	w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(`{"payments": [7]}`))
	w.Do(http.StatusNotFound, http.MethodGet, "/remittances/none", nil)
	id, payments := w.send("settled=4 scheduled=1 held=1 refused=2",
		rig.DARF(1, today), rig.PixQR(2, today), rig.Boleto(3, today), rig.TED(4, today), rig.ToClosedAccount(5, today),
		rig.Pix(6, tomorrow), instruction(cnab.IncludeBlocked, rig.Pix(7, today)), instruction(cnab.Cancel, rig.Pix(8, today)))
	w.Act(http.StatusOK, pathOf(payments[4])+"/retry")
	w.Act(http.StatusOK, pathOf(payments[5])+"/cancel")
	w.Act(http.StatusConflict, pathOf(payments[0])+"/cancel")
	double.Set(starkdouble.Switches{SettleAfter: time.Hour})
	w.Act(http.StatusOK, pathOf(payments[6])+"/release")
	w.awaitPayment(payments[6], "waiting to be asked about", waitsToBeAsked)
	w.Act(http.StatusOK, "/pause")
	w.clock.Advance(6 * time.Minute)
	w.Act(http.StatusOK, pathOf(payments[6])+"/recheck")
	w.retorno(id, 1)
	w.Get("/status")
	w.Act(http.StatusConflict, pathOf(payments[6])+"/resolve", `"paid":true`) // The rail has not finished.
	w.clock.Advance(time.Hour)
	w.Act(http.StatusOK, pathOf(payments[6])+"/resolve", `"paid":true`)
	for _, action := range []string{"pause", "resume", "release", "retry", "recheck", "acknowledge", "seen", "cancel"} {
		w.actOnBatch(id, action)
	}
	w.send("scheduled=2", rig.Pix(20, tomorrow), rig.Pix(21, tomorrow))
	w.preview(rig.Remessa(t, 9, withAmount(5_000, rig.Pix(20, tomorrow)), rig.Pix(21, "2027-01-04")))
	version, mended := w.send("held=2", withAmount(5_000, rig.Pix(20, tomorrow)), withAmount(5_000, rig.Pix(21, tomorrow)))
	w.Act(http.StatusOK, pathOf(mended[0])+"/replace")
	w.Act(http.StatusOK, pathOf(mended[0])+"/acknowledge")
	w.actOnBatch(version, "replace", `"dryRun":true`)
	w.actOnBatch(version, "replace")
	w.Act(http.StatusOK, pathOf(payments[3])+"/returned")
	w.Do(http.StatusOK, http.MethodPost, "/remittances/"+version+"/resubmit", []byte(`{"dryRun":true}`))
	_, again := w.send("scheduled=1", withReference("OUTRA", rig.Pix(6, tomorrow)))
	w.Get(pathOf(payments[5]))
	w.Act(http.StatusOK, pathOf(again[0])+"/cancel")
	w.Act(http.StatusOK, pathOf(again[0])+"/paid-by", `"paidBy":"`+payments[1].PaymentID.String()+`"`)
	large, _ := w.send("held=1", withAmount(2_000_000, rig.Pix(30, tomorrow)))
	w.as("bia").Act(http.StatusOK, "/remittances/"+large+"/approve")
	unwanted, _ := w.send("held=1", withAmount(2_000_000, rig.Pix(31, tomorrow)))
	w.as("bia").Act(http.StatusOK, "/remittances/"+unwanted+"/decline")
	w.Get("/remittances/" + unwanted)
	w.Act(http.StatusOK, "/resume")
	w.Do(http.StatusNoContent, http.MethodPost, "/events/retry", nil)
	w.Get("/events")
	for _, path := range []string{"/payments.csv", "/original", "/retorno", "/report", "/receipts", "/unpaid.xlsx"} {
		w.Get("/remittances/" + id + path)
	}
	w.Get(pathOf(payments[0]) + "/receipt")
	for _, path := range []string{"/payees/export", "/payees/erase"} {
		w.Do(http.StatusOK, http.MethodPost, path, []byte(`{"payee":"`+rig.CPF(4)+`"}`))
	}
	for _, path := range []string{
		"/remittances?limit=1", "/payments?q=R1", "/payments?attention=unpaid-copy", "/payments?unpaid=true&limit=1&after=999", "/breakdown",
		"/reconciliation", "/export/payments.csv", "/export/actions.csv",
		"/metrics", "/health", "/health/live", "/openapi.yaml", "/template.xlsx", "/template.csv",
	} {
		w.Get(path)
	}

	byFile, _ := withFileAccount(t, "download", namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	byFile.Inspect = w.Inspect
	byFile.tryEveryFileRoute()
	byFile.tryEveryChangeRoute()

	// Stark Bank's rail has no customers.
	institution, _ := withBank(t)
	institution.Inspect = w.Inspect
	acme := institution.AddCustomer("acme", rig.CNPJ(1), `"holdRepeats": ["date"]`)
	acme.AwaitCounts(acme.Submit(rig.JSONBatch("b", 1, 1)), "settled=1")
	acme.Payments("b")
	institution.Act(http.StatusOK, "/customers/acme/pause")
	institution.Get("/status")
	institution.Act(http.StatusOK, "/customers/acme/resume")
	institution.saveAccount(http.StatusCreated, "itau", rig.CNPJ(2), "341")
	institution.Act(http.StatusOK, "/accounts/itau/pause")
	institution.Get("/accounts")
	institution.Act(http.StatusOK, "/accounts/itau/resume")
	institution.Get("/accounts/itau")
	institution.Get("/customers")
	institution.Get("/customers/acme")
	institution.Do(http.StatusNoContent, http.MethodDelete, "/customers/acme/tokens/treasury", nil)
	institution.Get("/customers/acme/tokens")
	institution.Do(http.StatusOK, http.MethodPost, "/customers/acme/webhook-secret", nil)
	institution.AddToken("", "erp", "submit", `"expiresAt": "2099-01-01T00:00:00Z"`)
	ana := string(institution.Invite(http.StatusCreated, "", "Ana", "read").ID)
	institution.AddToken("", "hers", "read", `"person": "`+ana+`"`)
	rig.Contains(t, institution.Get("/tokens"), `"personName":"Ana"`)
	institution.Do(http.StatusNoContent, http.MethodDelete, "/tokens/erp", nil)
	institution.Get("/people")
	institution.Get("/people/" + ana)
	institution.Do(http.StatusOK, http.MethodPut, "/people/"+ana, []byte(`{"name": "Ana", "email": "ana@example.com", "role": "submit"}`))
	institution.Do(http.StatusOK, http.MethodPost, "/people/"+ana+"/reset", nil)
	institution.Do(http.StatusOK, http.MethodDelete, "/people/"+ana, nil)

	sandbox := newWorld(t, newClock())
	sandbox.Inspect = w.Inspect
	sandbox.moveClock(http.StatusOK, "2027-03-05T10:00:00-03:00")
	sandbox.Get("/sandbox/clock")

	filed := newFiledWorld(t, "bankfile", "033", "download", rig.TED(1, today))
	filed.Inspect = w.Inspect
	filed.upload(bytes.ReplaceAll(filed.paidRetorno(), []byte(filed.payment(filed.payments[0]).BankOrder.SeuNumero), []byte("0123456789ABCDEF")))
	filed.upload(filed.paidRetorno())
	filed.Get("/accounts/main/retornos")

	described := 0
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			described++
			rig.Equal(t, method+" "+path+" was tried", succeeded[method+" "+path], true)
		}
	}
	for _, route := range (&api.Server{Operator: sandboxOperator}).App().GetRoutes(true) {
		if path := regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"); route.Method != http.MethodHead {
			rig.Equal(t, route.Method+" "+path+" is described", succeeded[route.Method+" "+path], true)
		}
	}
	rig.Equal(t, "operations", described, len(succeeded))
}

func TestPaging(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	for i, id := range []string{"a", "b.1", "c"} {
		w.AwaitCounts(w.Submit(rig.JSONBatch(id, 10*i, 3)), "settled=3")
	}
	first := rig.Decode[api.BatchList](t, w.Get("/remittances?limit=2"))
	rest := rig.Decode[api.BatchList](t, w.Get("/remittances?limit=1&after="+*first.Next))
	rig.Equal(t, "batches", first.Remittances[0].BatchID+first.Remittances[1].BatchID+rest.Remittances[0].BatchID, "cb.1a")
	rig.Equal(t, "the last page's next", rest.Next, nil)

	page := rig.Decode[api.PaymentList](t, w.Get("/remittances/b.1/payments?state=settled&limit=1&after=1"))
	rig.Equal(t, "the page", page.Payments[0].Reference+" "+*page.Next, "R11 2")
	rig.Contains(t, w.Get("/remittances/a/payments?state=refused"), `{"payments":[],"next":null}`)
	for _, query := range []string{"state=paid", "limit=0", "limit=x", "after=x", "after=-1"} {
		w.Do(http.StatusUnprocessableEntity, http.MethodGet, "/remittances/a/payments?"+query, nil)
	}
}

func TestMetrics_HaveWhatTheAlertsUse(t *testing.T) {
	t.Parallel()
	endpoint := rig.NewEndpoint(t) // Its metrics are there only while events wait.
	endpoint.Respond(http.StatusServiceUnavailable)
	w := newWorld(t, newClock(), endpoint.Env()...)
	w.send("settled=2 refused=1", rig.Pix(1, today), rig.Pix(2, today), rig.ToClosedAccount(3, today))
	w.Act(http.StatusOK, "/pause")
	w.send("pending=1", rig.TED(4, today))
	w.saveAccount(http.StatusCreated, "main", rig.Payer, "033", `channel="download"`) // The banks' metrics are by account.
	w.clock.Advance(time.Hour)
	metrics := w.Get("/metrics")
	rig.Contains(t, metrics, `remessa_payments{method="pix",state="settled"} 2`, `remessa_payment_cents{method="pix",state="settled"} 2003`,
		`remessa_sending_paused{by="operator"} 1`, "remessa_oldest_unfinished_payment_age_seconds 36",
		"remessa_confirm_seconds_count 4", "remessa_rail_seconds_count 3", "remessa_queue_depth", "remessa_oldest_inbox_file_age_seconds 0")
	used := regexp.MustCompile(`remessa_\w+`).FindAllString(string(rig.Read(t, rig.Root(), "packaging", "alerts.yaml")), -1)
	rig.Equal(t, "the alerts use metrics", len(used) > 5, true)
	rig.Contains(t, metrics, used...)
}
