package bench

import (
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// everyLimit holds a tour's payroll only for its changed keys. A batch that waits for its total is spared the other two checks.
const everyLimit = `{"approvalAboveCents": 100000000000, "approvalDailyAboveCents": 100000000000,
	"approvalChangedAboveCents": 100, "approvalSignatures": 2}`

// nextPayroll yields the same payees' payments three weeks later, with other amounts, and one key in fifty changed.
func nextPayroll(orders iter.Seq[cnab.Order]) iter.Seq[cnab.Order] {
	date := cnab.DateOf(time.Now().AddDate(0, 0, 21))
	return func(yield func(cnab.Order) bool) {
		n := 0
		for o := range orders {
			o.Date, o.Reference, o.AmountCents = date, "N"+o.Reference, o.AmountCents+o.AmountCents/20
			if n%50 == 0 && o.Payee.PixKey != "" {
				o.Payee.PixKey = "new." + o.Payee.PixKey
			}
			if n++; !yield(o) {
				return
			}
		}
	}
}

// approval takes a payroll to known payees through a policy with every limit on. A preview and
// an approver's dry run include the list of what is unusual.
func (t *tour) approval() {
	orders := named(t.first(), t.size, rig.Today(), rig.Pix, rig.TED)
	t.awaitReport(t.Submit(rig.Read(t.b, cnabFile(t.b, rig.Header("237", 1), orders))))
	ana, rui := t.AddPerson("", "Ana", "approve"), t.AddPerson("", "Rui", "approve")
	t.signIn(ana)
	t.Do(http.StatusOK, http.MethodPut, "/policy", []byte(everyLimit))

	file := cnabFile(t.b, rig.Header("237", 2), nextPayroll(orders))
	t.preview("known-payees", file)
	batch := t.submit("api-submit-under-policy", file)
	t.awaitReport(batch)
	rig.Equal(t.b, "held", t.Batch(batch).Counts[payment.Held], t.size)

	approve := "/remittances/" + batch + "/approve"
	t.step("api-approve-dry-run", func() { rig.Contains(t.b, ana.Act(http.StatusOK, approve, `"dryRun":true`), "newDestinations") })
	t.step("console-awaiting-batch", func() { ana.Get("/console/batches/" + batch) })
	t.step("console-confirm-approve", func() { ana.Get("/console/batches/" + batch + "/approve") })
	t.step("api-first-signature", func() { ana.Act(http.StatusOK, approve) })
	t.step("api-half-signed-batch", func() { ana.Get("/remittances/" + batch) })
	t.step("api-last-signature", func() { rui.Act(http.StatusOK, approve) })
	rig.Equal(t.b, "scheduled", t.Batch(batch).Counts[payment.Scheduled], t.size)
	t.awaitReport(batch)

	one := rig.Remessa(t.b, 3, rig.Pix(t.first(), rig.Today()))
	t.step("api-one-pix-under-policy", func() { t.AwaitCounts(t.Submit(one), "settled=1") })

	t.get("api-trail", "/export/actions.csv")
	t.get("console-trail", "/console/export/actions.csv")
	t.run("cli-trail", "export", "actions")
	t.run("cli-export", "export", "payments")
	t.step("api-payee-export", func() {
		t.Do(http.StatusOK, http.MethodPost, "/payees/export", []byte(`{"payee": "`+rig.CPF(1)+`"}`))
	})
}

func (t *tour) signIn(p rig.Person) {
	// The current code was used up when the person accepted the invitation.
	code := rig.Code(t.b, p.CodeSecret, time.Now().Add(30*time.Second))
	p.Cookie = ""
	t.step("console-sign-in", func() {
		p.PostForm(http.StatusSeeOther, "/console/sign-in/password", url.Values{"email": {p.Email}, "password": {rig.Password}, "code": {code}})
	})
}
