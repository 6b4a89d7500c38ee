package system

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// An audience is who gets past a route's guard. It repeats on purpose what the code says with rights.
type audience struct {
	// roles is empty for a route that needs no credentials.
	roles string
	// institution leaves out customers, everyPayer whoever is limited to some payers, and payroll whoever may not see one.
	institution, everyPayer, payroll bool
	// customersPeople leaves out a customer's tokens, and people every token.
	customersPeople, people bool
}

// routesOf gives every route its audience. A path with braces stands for one route for each word in them.
var routesOf = map[audience][]string{
	{}: {
		"GET /{health,health/live,openapi.yaml,template.xlsx,template.csv}",
		"GET /console/sign-in/oidc{,/callback}",
		"GET /console/{language,sign-in,welcome}", "POST /console/{sign-in,sign-in/password,sign-out,welcome}",
	},
	{roles: "submit read approve operate"}: {
		"GET /{,sandbox/clock,remittances,remittances/:batchId,payments/:paymentId,payments/:paymentId/receipt,accounts,accounts/:name}",
		"GET /remittances/:batchId/{payments,payments.csv,unpaid.xlsx,original,retorno,report,receipts}",
		"GET /console/{pauses,batches/:batchId,batches/:batchId/payments.csv,payments/:paymentId}",
	},
	{roles: "read approve operate"}: {
		"GET /{payments,status,breakdown,events,reconciliation,bank-files,bank-files/:fileId,accounts/:name/retornos}",
		"GET /{,console/}export/{payments,actions}.csv", "GET /{changes,changes/:changeId,console/changes/:changeId,console/trail}",
		"GET /console/{search,payments,accounts,accounts/:account,bank-files/:fileId,rejection,reconcile,payee}",
		"POST /{payees/export,console/payee,console/payee/export}",
	},
	{roles: "submit operate"}: {
		"POST /remittances{,/preview}", "POST /remittances/:batchId/{resubmit,cancel,replace}", "POST /payments/:paymentId/{cancel,replace}",
		"GET /console/upload{,/preview}", "POST /console/upload{,/confirm}", "{GET,POST} /console/payments/:paymentId/:action",
	},
	{roles: "submit approve operate"}: {"{GET,POST} /console/batches/:batchId/:action"},
	{roles: "approve operate"}:        {"POST /remittances/:batchId/release", "{GET,POST} /console/bank-files/:fileId/:action"},
	{roles: "approve"}: {
		"POST /remittances/:batchId/{approve,decline}", "POST /bank-files/:fileId/{approve-again,approve-not-received}",
		"POST /{,console/}changes/:changeId/{approve,decline}",
	},
	{roles: "operate"}: {
		"POST /{,console/}changes/:changeId/withdraw",
		"POST /remittances/:batchId/{retry,recheck,acknowledge,seen,pause,resume}",
		"POST /payments/:paymentId/{release,retry,recheck,acknowledge,resolve,paid-by}",
		"POST /accounts/:name/{close,retornos}", "POST /bank-files/:fileId/{download,void,again,not-received}",
		"POST /console/{accounts/:account/retornos,bank-files/:fileId/download}", "{GET,POST} /console/accounts/:account/close",
	},
	{roles: "submit read approve operate", people: true}: {"{GET,POST} /console/password"},
	{roles: "operate", everyPayer: true, payroll: true, customersPeople: true}: {
		"{GET,POST} /{,console/}people", "{GET,PUT,DELETE} /people/:personId", "POST /people/:personId/reset",
		"{GET,POST} /console/people/:personId{,/reset,/remove}",
	},
	{roles: "operate", everyPayer: true}:                                         {"POST /{,console/}events/retry"},
	{roles: "operate returns", institution: true}:                                {"POST /payments/:paymentId/returned"},
	{roles: "read approve operate metrics", institution: true, everyPayer: true}: {"GET /metrics"},
	{roles: "operate", institution: true, everyPayer: true, payroll: true}: {
		"POST /{pause,resume,sandbox/clock,payees/erase,console/payee/erase}", "PUT /{accounts,customers}/:name", "POST /{accounts,customers}/:name/{pause,resume}",
		"{GET,PUT} /policy", "{GET,POST} /console/policy",
		"GET /{,console/}customers{,/:name}", "POST /console/customers/:name",
		"{GET,POST} /{,customers/:name/}tokens", "DELETE /{,customers/:name/}tokens/:tokenName", "POST /customers/:name/webhook-secret",
		"{GET,POST} /console/{,customers/:name/}tokens",
		"{GET,POST} /console/{tokens/:tokenName/delete,customers/:name/tokens/:tokenName/delete,customers/:name/webhook-secret}",
		"{GET,POST} /console/{new-customer,new-account,clock,sending/:action,customers/:name/sending/:action}",
		"{GET,POST} /console/accounts/:account/{settings,:action}",
	},
}

var braces = regexp.MustCompile(`\{([^}]*)\}`)

func expandBraces(pattern string) (all []string) {
	at := braces.FindStringSubmatchIndex(pattern)
	if at == nil {
		return []string{pattern}
	}
	for word := range strings.SplitSeq(pattern[at[2]:at[3]], ",") {
		all = append(all, expandBraces(pattern[:at[0]]+word+pattern[at[1]:])...)
	}
	return all
}

// A visitor is one kind of caller.
type visitor struct {
	rig.Client
	name, role                               string
	customer, token, somePayers, hidePayroll bool
}

func (a audience) admits(v visitor) bool {
	left := a.institution && v.customer || a.everyPayer && v.somePayers || a.payroll && v.hidePayroll ||
		a.customersPeople && v.customer && v.token || a.people && v.token
	return a.roles == "" || slices.Contains(strings.Fields(a.roles), v.role) && !left
}

// addVisitors returns a stranger, each role of the institution and of a customer, and each of those under each limit.
// Most are tokens, since a password is slow to hash.
func (w *world) addVisitors() []visitor {
	w.t.Helper()
	w.SaveCustomer(http.StatusCreated, "acme", rig.CNPJ(1))
	visitors := []visitor{{Client: rig.Client{T: w.t, URL: w.URL}, name: "a stranger"}}
	for _, role := range []string{"submit", "read", "approve", "operate"} {
		for _, customer := range []string{"", "acme"} {
			for limit, member := range map[string]string{"free": `"payers": []`, "payer": `"payers": ["` + rig.CNPJ(1) + `"]`, "payroll": `"hidePayroll": true`} {
				name := role + "-" + limit + "-" + customer
				v := visitor{name: name, role: role, customer: customer != "", somePayers: limit == "payer", hidePayroll: limit == "payroll"}
				if role == "operate" || v.customer && limit == "free" {
					v.Client = w.AddPerson(customer, name, role, member).Client
					visitors = append(visitors, v)
				}
				v.Client, v.name, v.token = w.AddToken(customer, name, role, member), "token "+name, true
				visitors = append(visitors, v)
			}
		}
	}
	for _, role := range []string{"metrics", "returns"} {
		visitors = append(visitors, visitor{Client: w.AddToken("", role, role), name: role, role: role, token: true})
	}
	return visitors
}

// Each request names nothing that exists and has a body that cannot be read, so only a guard answers it with 401 or 403.
func TestRoutes_EachAdmitsItsAudienceAndNobodyElse(t *testing.T) {
	t.Parallel()
	audiences := map[string]audience{}
	for who, patterns := range routesOf {
		for _, pattern := range patterns {
			for _, route := range expandBraces(pattern) {
				audiences[route] = who
			}
		}
	}
	w := newWorld(t, newClock(), "REMESSA_RAIL=sandbox")
	visitors, parameter := w.addVisitors(), regexp.MustCompile(`:\w+`)
	for _, route := range everyRoute() {
		name := route.Method + " " + route.Path
		who, listed := audiences[name]
		if delete(audiences, name); !listed {
			t.Errorf("%s: say in routesOf who may use it", name)
			continue
		}
		path := parameter.ReplaceAllString(strings.Replace(route.Path, "customers/:name", "customers/acme", 1), "none")
		for _, v := range visitors {
			if who.roles == "" && (v.role != "" || route.Method != http.MethodGet) {
				continue // These sign in and out, and have tests of their own.
			}
			reply, err := v.Try(route.Method, path, []byte("junk"))
			rig.Must(t, err)
			refused := reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden
			if refused == who.admits(v) || reply.Status >= http.StatusInternalServerError {
				t.Errorf("%s as %s: got %d", name, v.name, reply.Status)
			}
		}
	}
	for name := range audiences {
		t.Errorf("%s is in routesOf, and is no route", name)
	}
}
