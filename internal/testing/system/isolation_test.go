package system

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/console"
	"github.com/remessa/remessa/internal/web/view"
)

// sandboxOperator makes a server mount every route.
var sandboxOperator = operator.New(nil, operator.Config{Sandbox: true})

// everyRoute is the API's routes and the console's. Another test holds the first against the OpenAPI document.
func everyRoute() []fiber.Route {
	app := (&api.Server{Operator: sandboxOperator}).App()
	(&console.Console{Operator: sandboxOperator}).Mount(app)
	return slices.DeleteFunc(app.GetRoutes(true), func(r fiber.Route) bool { return r.Method == http.MethodHead })
}

// A neighbour is a customer with something of every kind to hide.
type neighbour struct {
	rig.Client
	// parameters fills in a route, and queries has every way of asking for a list.
	parameters map[string][]string
	queries    []string
	// marks are texts that only its own requests, and the institution's, may be shown.
	marks []string
	// salaries are those of the marks that say whom a payroll pays, or how much.
	salaries []string
	batch    string
}

func (w *world) addNeighbour(endpoint *rig.Endpoint) neighbour {
	w.t.Helper()
	payer := rig.Branch(1, 2)
	n := neighbour{Client: endpoint.AddCustomer(w.Client, "vizinha", payer)}
	blocked := func(n int, date cnab.Date) cnab.Order { return instruction(cnab.IncludeBlocked, rig.Pix(n, date)) }
	n.batch = rig.Decode[struct {
		ID string `json:"batchId"`
	}](w.t, n.Do(http.StatusAccepted, http.MethodPost, "/remittances?name=segredo.rem", rig.RemessaOf(w.t, payer, 1,
		slices.Concat(n.pair(rig.Pix, 7001, today), n.pair(rig.Pix, 7003, tomorrow), n.pair(rig.ToClosedAccount, 7005, today), n.pair(blocked, 7007, today))...)).Body).ID
	n.AwaitCounts(n.batch, "settled=2 scheduled=2 held=2 refused=2")
	n.AwaitStatus("/remittances/"+n.batch+"/retorno", http.StatusOK)
	n.Act(http.StatusOK, "/remittances/"+n.batch+"/pause")
	w.Of("vizinha").AwaitFolders().Drop("segredo-ruim.rem", []byte("junk"))
	rejected := rig.Await(w.t, "a rejection", func() ([]operator.RejectedFile, bool) {
		files := rig.Decode[operator.Overview](w.t, n.Get("/status")).RejectedFiles
		return files, len(files) > 0
	})

	w.saveAccount(http.StatusCreated, "vizinha", payer, "341")
	filed := n.Submit(n.fromAccount(payer, n.pair(rig.TED, 7011, today)))
	n.AwaitCounts(filed, "pending=2")
	file := rig.Decode[api.ClosedFiles](w.t, n.Do(http.StatusOK, http.MethodPost, "/accounts/vizinha/close", []byte(`{"reason": "pay"}`)).Body).Files[0]

	n.answerWithUnknownOrders(file, filed)
	person := w.Invite(http.StatusCreated, "vizinha", "Dona Segredo", "read")
	w.AddToken("vizinha", "aprovador", "approve")
	w.SaveCustomer(http.StatusOK, "vizinha", payer, endpoint.Member(), `"approvalAboveCents": 1`)
	awaiting := n.Submit(n.fromAccount(payer, n.pair(rig.TED, 7021, tomorrow)))
	n.AwaitCounts(awaiting, "held=2")

	n.parameters = map[string][]string{":batchId": {n.batch, awaiting}, ":name": {"vizinha"}, ":tokenName": {"treasury"}, ":action": {"approve", "decline", "restage"}}
	loosening := w.SaveCustomer(http.StatusAccepted, "vizinha", payer, endpoint.Member()).PendingChange
	n.parameters[":personId"] = []string{string(person.ID)}
	n.parameters[":changeId"] = []string{string(loosening.ID)}
	n.parameters[":account"], n.parameters[":fileId"] = []string{"vizinha"}, []string{string(file.FileID)}
	n.parameters[":action"] = append(n.parameters[":action"], string(payment.FileVoid))
	for _, action := range slices.Concat(payment.BatchActions, payment.PaymentActions) {
		n.parameters[":action"] = append(n.parameters[":action"], string(action))
	}
	n.marks = []string{"vizinha", "segredo", "Dona Segredo", string(person.ID), endpoint.URL, payer, n.batch, filed, awaiting, file.Name, string(file.FileID)}
	n.queries = []string{"", "customer=vizinha", "payer=" + payer, "state=held", "state=refused", "attention=unpaid-copy", "unpaid=true", "hold=paused",
		"q=R7001", "q=" + rig.CPF(7001), "q=exemplo", "q=42.170,01", "q=exemplo&batch=" + n.batch,
		"interim=true", "answer=" + rejected[0].Answer, "from=2027-01-01&to=2027-01-31"}
	for pair := range slices.Chunk(n.Payments(n.batch), 2) {
		p := pair[0]
		n.parameters[":paymentId"] = append(n.parameters[":paymentId"], p.PaymentID.String())
		n.salaries = append(n.salaries, p.PaymentID.String())
		n.queries = append(n.queries, "q="+p.PaymentID.String(), "q="+p.BankReference)
	}
	n.marks = append(n.marks, n.salaries...)
	return n
}

// pair returns two salaries, and marks them. They come in twos so that no total is one person's.
func (n *neighbour) pair(kind rig.Kind, first int, date cnab.Date) (orders []cnab.Order) {
	for i := first; i < first+2; i++ {
		o := kind(i, date)
		o.AmountCents = int64(4_210_000 + i)
		orders = append(orders, o)
		n.salaries = append(n.salaries, o.Payee.Name, o.Payee.TaxID, cnab.FormatTaxID(o.Payee.TaxID), cmp.Or(o.Payee.PixKey, o.Payee.Name),
			fmt.Sprint(o.AmountCents), fmt.Sprintf("42.%03d,%02d", o.AmountCents/100%1000, i%100), fmt.Sprintf("%d,%02d", o.AmountCents/100, i%100))
	}
	return orders
}

// fromAccount returns a remessa that the neighbour's bank account pays.
func (n *neighbour) fromAccount(payer string, orders []cnab.Order) []byte {
	header := rig.Header("341", 0)
	header.Payer.TaxID, header.Payer.Branch, header.Payer.Account = payer, "4321", "54321-7"
	var file bytes.Buffer
	rig.WriteRemessa(n.T, &file, header, slices.Values(orders))
	return file.Bytes()
}

// answerWithUnknownOrders takes a file to the bank, and brings back a retorno whose records match no payment.
func (n *neighbour) answerWithUnknownOrders(file view.BankFile, batch string) {
	bank := bankdouble.New(bankdouble.Switches{NoAcknowledgements: true})
	rig.Must(n.T, bank.Upload([]byte(n.Act(http.StatusOK, "/bank-files/"+string(file.FileID)+"/download"))))
	bank.Pay()
	retorno := bank.Retornos()[0]
	for i, p := range n.Payments(batch) {
		retorno = bytes.ReplaceAll(retorno, []byte(p.BankOrder.SeuNumero), fmt.Appendf(nil, "%016d", i+1))
	}
	n.Do(http.StatusOK, http.MethodPost, "/accounts/vizinha/retornos", retorno)
}

// urlsOf fills in a route in every way, and fails on a parameter that it has no value for.
func (n *neighbour) urlsOf(t *testing.T, route fiber.Route) []string {
	t.Helper()
	paths := []string{route.Path}
	for _, name := range route.Params {
		if n.parameters[":"+name] == nil {
			t.Fatalf("%s: give this test a value for :%s", route.Path, name)
		}
		var filled []string
		for _, path := range paths {
			for _, value := range n.parameters[":"+name] {
				filled = append(filled, strings.Replace(path, ":"+name, value, 1))
			}
		}
		paths = filled
	}
	queries := n.queries
	if len(route.Params) > 0 || route.Method != http.MethodGet {
		queries = queries[:2]
	}
	var urls []string
	for _, path := range paths {
		for _, query := range queries {
			urls = append(urls, path+"?"+query)
		}
	}
	return urls
}

// shownIn returns a mark that a response has, and that its request did not.
func shownIn(marks []string, url string, reply rig.Reply) string {
	whole := fmt.Sprint(reply.Header, reply.Body)
	for _, mark := range marks {
		if !strings.Contains(url, mark) && strings.Contains(whole, mark) {
			return mark
		}
	}
	return ""
}

// beyondAnOperator matches the routes whose guard refuses a customer's operator before anything is looked up.
var beyondAnOperator = regexp.MustCompile(`/approve|/decline|:personId|:paymentId/returned`)

func isID(parameter string) bool { return strings.HasSuffix(parameter, "Id") }

func TestCustomers_NoRouteShowsOrChangesAnothers(t *testing.T) {
	t.Parallel()
	bank, endpoint := rig.NewBank(t), rig.NewEndpoint(t)
	endpoint.Respond(http.StatusServiceUnavailable)
	w := newWorld(t, newClock(), append(bank.Env(), bank.LookUpEnv())...)
	strangers := []rig.Client{w.AddCustomer("acme", rig.Branch(1, 1))}
	for _, role := range []auth.Role{auth.RoleSubmit, auth.RoleApprove} {
		strangers = append(strangers, w.AddToken("acme", string(role), string(role)))
	}
	strangers = append(strangers, w.AddPerson("acme", "Gerente", "operate").Client)
	// The neighbour is a branch of acme's company, and is hidden too from whoever of the institution is limited to acme's payer.
	limit := `"payers": ["` + rig.Branch(1, 1) + `"]`
	for _, role := range []string{"operate", "approve"} {
		strangers = append(strangers, w.AddToken("", role, role, limit))
	}
	limited := w.AddPerson("", "Auxiliar", "operate", limit).Client
	strangers = append(strangers, limited)
	n := w.addNeighbour(endpoint)
	strangers[0].AwaitCounts(strangers[0].Submit(rig.RemessaOf(t, rig.Branch(1, 1), 1, rig.Pix(1, today))), "settled=1")
	stateOf := func() string {
		// The walk's own downloads and failed sign-ins are in the trail, and change nothing.
		trail := regexp.MustCompile(`.*,(downloaded|sent a wrong token|failed to sign in[^,]*),.*\n`).ReplaceAllString(w.Get("/export/actions.csv"), "")
		return n.Get("/remittances/"+n.batch+"/payments") + n.Get("/bank-files") + w.Get("/accounts") + w.Get("/customers") +
			w.Get("/people?customer=vizinha") + trail
	}
	before := stateOf()

	var shownToOwner []string
	for _, route := range everyRoute() {
		if route.Path == "/console/sign-out" {
			continue
		}
		for _, url := range n.urlsOf(t, route) {
			body := []byte(`{"reason": "curious"}`)
			if route.Path == "/people/:personId" {
				body = []byte(`{"name": "Intruso", "email": "intruso@example.com", "role": "operate"}`)
			}
			if route.Method == http.MethodGet {
				body = nil
				reply, err := n.Try(route.Method, url, nil)
				rig.Must(t, err)
				if shownIn(n.marks, url, reply) != "" && reply.Status == http.StatusOK {
					shownToOwner = append(shownToOwner, route.Path)
				}
			}
			for i, stranger := range strangers {
				reply, err := stranger.Try(route.Method, url, body)
				rig.Must(t, err)
				what := route.Method + " " + url
				rig.Equal(t, what+" shows", shownIn(n.marks, url, reply), "")
				switch {
				case len(route.Params) == 0:
				case i == 0 && slices.ContainsFunc(route.Params, isID) && !beyondAnOperator.MatchString(route.Path+" "+url):
					rig.Equal(t, what, reply.Status, http.StatusNotFound)
				default:
					rig.Equal(t, what+" is refused", reply.Status == http.StatusNotFound || reply.Status == http.StatusForbidden, true)
				}
			}
		}
	}
	rig.Equal(t, "the neighbour's state", stateOf(), before)
	rig.Contains(t, limited.Get("/"), "Auxiliar") // The session lasted.
	// The same walk does find the marks when it may.
	rig.Contains(t, strings.Join(shownToOwner, " ")+" ", "/ ", "/remittances ", "/payments ", "/status ", "/export/payments.csv ",
		"/export/actions.csv ", "/events ", "/console/payments ", "/console/search ", "/console/rejection ", "/remittances/:batchId/retorno ",
		"/console/accounts/:account ", "/console/bank-files/:fileId ")
}

func TestCustomers_WhatOnlyTheInstitutionMayDo(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	acme := w.AddCustomer("acme", rig.CNPJ(1))
	acme.AwaitCounts(acme.Submit(rig.JSONBatch("b", 1, 1)), "settled=1")
	acme.Act(http.StatusForbidden, pathOf(acme.Payments("b")[0])+"/resolve", `"paid": false`)
	acme.Act(http.StatusForbidden, "/remittances/b/release", `"statementChecked": true`)
	acme.Act(http.StatusForbidden, "/remittances/b/release", `"hold": "unverified"`)
	acme.Act(http.StatusForbidden, "/pause")
	for _, path := range []string{"/metrics", "/customers", "/customers/acme", "/console/customers"} {
		acme.Do(http.StatusForbidden, http.MethodGet, path, nil)
	}

	// This must not be taken for a pause of everything.
	w.Act(http.StatusUnprocessableEntity, "/pause?customer=acme")
	w.Do(http.StatusOK, http.MethodPost, "/pause", []byte(`{"reason": "fraud at vizinha"}`))
	status := acme.Get("/status")
	rig.Contains(t, status, `"pause"`)
	rig.Equal(t, "the institution's reason is shown", strings.Contains(status, "vizinha"), false)
}
