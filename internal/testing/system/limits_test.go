package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

func TestLimits_NoRouteShowsAPayrollToWhoeverMayNotSeeOne(t *testing.T) {
	t.Parallel()
	bank := rig.NewBank(t)
	w := newWorld(t, newClock(), append(bank.Env(), bank.LookUpEnv())...)
	hide := `"hidePayroll": true`
	clerk, director := w.AddToken("", "clerk", "operate", hide), w.AddToken("", "director", "approve", hide)
	person := w.AddPerson("", "Auxiliar", "operate", hide).Client
	n := w.addNeighbour(rig.NewEndpoint(t))
	requireHidden := func(c rig.Client, method, url string, body []byte) {
		t.Helper()
		reply, err := c.Try(method, url, body)
		rig.Must(t, err)
		if mark := shownIn(n.salaries, url, reply); mark != "" || reply.Status >= http.StatusInternalServerError {
			t.Errorf("%s %s: got %d, showing %q in %.300s", method, url, reply.Status, mark, reply.Body)
		}
	}

	// The totals are theirs to see. A search cannot find the names in a zip or a PDF, so those must be refused.
	batch := "/remittances/" + n.batch
	rig.Equal(t, "hidden", rig.Decode[view.Batch](t, clerk.Get(batch+"?customer=vizinha")).PaymentsHidden, true)
	rig.Contains(t, director.Get("/console/batches/"+n.batch+"?customer=vizinha"), "337.360,36", "may be a payroll")
	rig.Contains(t, director.Get("/console/batches/"+n.parameters[":batchId"][1]+"/approve?customer=vizinha"), "84.340,43")
	for _, file := range []string{"original", "retorno", "report", "receipts", "unpaid.xlsx"} {
		clerk.Do(http.StatusForbidden, http.MethodGet, batch+"/"+file+"?customer=vizinha", nil)
	}
	clerk.Do(http.StatusNotFound, http.MethodGet, "/payments/"+n.parameters[":paymentId"][0]+"/receipt", nil)
	clerk.Act(http.StatusForbidden, "/bank-files/"+n.parameters[":fileId"][0]+"/download", `"again": true`)

	// A preview of a guess is compared with nothing that is hidden.
	guess := n.fromAccount(rig.Branch(1, 2), []cnab.Order{rig.TED(7001, today), rig.Pix(7003, tomorrow)})
	previewBy := func(c rig.Client) string {
		return c.Do(http.StatusOK, http.MethodPost, "/remittances/preview?customer=vizinha", guess).Body
	}
	for _, secret := range []string{"42170", "p7001@example.com", n.batch} {
		rig.Equal(t, "previews that have "+secret, fmt.Sprint(strings.Contains(previewBy(n.Client), secret), strings.Contains(previewBy(clerk), secret)), "true false")
	}

	asked := []byte(`{"payee": "` + rig.CPF(7001) + `"}`)
	rig.Contains(t, w.Do(http.StatusOK, http.MethodPost, "/payees/export", asked).Body, "4217001")
	requireHidden(clerk, http.MethodPost, "/payees/export", asked)
	requireHidden(person, http.MethodPost, "/payees/export", asked)

	// They may act on a payroll as a whole, so reads come first. The pause keeps a pair from parting after a retry.
	w.Act(http.StatusOK, "/pause")
	routes := everyRoute()
	slices.SortStableFunc(routes, func(a, b fiber.Route) int { return strings.Compare(a.Method, b.Method) })
	for _, body := range []string{`{"reason": "curious", "dryRun": true}`, `{"reason": "curious"}`} {
		for _, route := range routes {
			if route.Path == "/console/sign-out" || route.Method == http.MethodGet && !strings.Contains(body, "dryRun") {
				continue
			}
			for _, url := range n.urlsOf(t, route) {
				for _, c := range []rig.Client{director, person, clerk} {
					requireHidden(c, route.Method, url, []byte(body))
				}
			}
		}
	}
	rig.Contains(t, person.Get("/console/batches/"+n.batch+"?customer=vizinha"), "Auxiliar", "may be a payroll") // The session lasted.
}

func TestLimits_APersonSendsOnlyForTheirPayers(t *testing.T) {
	t.Parallel()
	mine, other := rig.Branch(1, 1), rig.Branch(1, 2)
	w := newWorld(t, newClock(), "REMESSA_RAIL=sandbox", "REMESSA_PAYERS="+mine+","+other)
	clerk := w.AddToken("", "clerk", "operate", `"payers": ["`+mine+`"]`)
	for _, path := range []string{"/remittances", "/remittances/preview"} {
		clerk.Do(http.StatusUnprocessableEntity, http.MethodPost, path, rig.RemessaOf(t, other, 1, rig.Pix(1, today)))
		clerk.Do(http.StatusUnprocessableEntity, http.MethodPost, path, pixBatch("b", `{"taxId": "`+other+`"}`, ""))
	}
	rig.Equal(t, "batches", len(w.Batches()), 0)
	rig.Equal(t, "the payer of a batch that names none", clerk.AwaitCounts(clerk.Submit(pixBatch("c", "", "")), "settled=1").Payer, mine)

	w.AddCustomer("acme", rig.CNPJ(2))
	clerk.Do(http.StatusNotFound, http.MethodPost, "/remittances?customer=acme", rig.RemessaOf(t, rig.CNPJ(2), 1, rig.Pix(2, today)))
}

func TestLimits_ABankFileIsDownloadedOnlyByWhoeverSeesAllOfIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile", "REMESSA_DATABASE_URL="+rig.Database(t))
	w.saveAccount(http.StatusCreated, "main", rig.Payer, "237", `branch="1234"`, `account="56789-0"`, `agreement="123456"`)
	clerk := w.AddToken("", "clerk", "operate", `"hidePayroll": true`, `"payers": ["`+rig.Payer+`"]`)
	fileOf := func(orders ...cnab.Order) string {
		for _, o := range orders {
			w.AwaitCounts(w.Submit(rig.Remessa(t, 1, o)), "pending=1")
		}
		rig.Await(t, "the payments to be ready", func() (operator.Overview, bool) {
			o := rig.Decode[operator.Overview](t, clerk.Get("/status"))
			return o, len(o.Accounts) == 1 && o.Accounts[0].Ready.Count == len(orders)
		})
		return "/bank-files/" + string(rig.Decode[api.ClosedFiles](t, clerk.Act(http.StatusOK, "/accounts/main/close")).Files[0].FileID)
	}
	supplier := func(n int) cnab.Order {
		o := rig.TED(n, today)
		o.Payee.Name, o.Payee.TaxID = "FORNECEDOR", rig.CNPJ(n)
		return o
	}
	rig.Contains(t, clerk.Act(http.StatusOK, fileOf(supplier(1))+"/download"), "FORNECEDOR")

	mixed := fileOf(supplier(2), rig.TED(3, today))
	clerk.Act(http.StatusForbidden, mixed+"/download")
	page := clerk.Get("/console" + mixed)
	rig.Contains(t, page, "FORNECEDOR", "may be salaries")
	rig.Equal(t, "the salary is listed", strings.Contains(page, "PESSOA EXEMPLO"), false)
	rig.Contains(t, w.Act(http.StatusOK, mixed+"/download"), "PESSOA EXEMPLO 3")
	for _, list := range []string{"/events", "/bank-files", "/export/payments.csv", "/export/actions.csv", "/payments?q=exemplo", "/remittances"} {
		rig.Equal(t, list+" has the salary", strings.Contains(clerk.Get(list), "PESSOA EXEMPLO"), false)
	}
}
