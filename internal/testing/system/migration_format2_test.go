package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// The days of testdata/format2.
const (
	format2Today cnab.Date = "2027-01-01"
	format2Later cnab.Date = "2027-01-12"
)

func onFormat2(t *testing.T, test func(*testing.T, *rig.Format2)) {
	t.Helper()
	for _, database := range rig.Databases {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			test(t, rig.NewFormat2(t, database))
		})
	}
}

// migratedFormat2 starts a daemon with no worker on the journal, at the moment when the old one stopped.
func migratedFormat2(t *testing.T, old *rig.Format2) *world {
	t.Helper()
	clock := &rig.Clock{}
	clock.Advance(time.Until(old.StoppedAt))
	w := newWorld(t, clock, append(old.Env, "REMESSA_ROLES=ingest")...)
	w.files = 100
	w.AwaitCounts(old.Upload("unstaged.rem").BatchID, "pending=1 scheduled=1")
	return w
}

// storedPayments returns a function that finds a recorded payment by its file and its reference.
func storedPayments(t *testing.T, old *rig.Format2) func(file, reference string) view.Payment {
	t.Helper()
	payments := old.Payments(t)
	return func(file, reference string) view.Payment {
		return payments[slices.IndexFunc(payments, func(p view.Payment) bool { return p.FileName == file && p.Reference == reference })]
	}
}

func toJSON[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value, json.Deterministic(true))
	rig.Must(t, err)
	return string(text)
}

// reviseKinds gives the recording the kinds that format 2 lacked. It called a line that was left out
// replaced, and counted a debt twice if it was refused, resent and refused again.
func reviseKinds(t *testing.T, old *rig.Format2) {
	t.Helper()
	stored := storedPayments(t, old)
	leftOut, reordered := stored("version-1.rem", "R75"), stored("folha.rem", "R41")
	listed := func(p view.Payment) string { return `{"paymentId":"` + p.PaymentID.String() + `"},` }

	old.Revise(t, pathOf(leftOut), `"kind":"replaced"`, `"kind":"left-out"`)
	old.Revise(t, "/payments?limit=1000&kind=replaced", listed(leftOut), "")
	old.Revise(t, "/remittances/"+leftOut.BatchID, `{"cents":2149,"count":2,"kind":"replaced","state":"cancelled"}`,
		`{"cents":1074,"count":1,"kind":"replaced","state":"cancelled"},{"cents":1075,"count":1,"kind":"left-out","state":"cancelled"}`)

	old.Revise(t, pathOf(reordered), `"kind":"payment"`, `"kind":"reordered"`)
	old.Revise(t, "/payments?limit=1000&unpaid=true", listed(reordered), "")
}

func TestFormat2_OpensWhole(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		w := migratedFormat2(t, old)
		reviseKinds(t, old)
		old.RequireUnchanged(w.Client)
		for _, recorded := range old.Payments(t) {
			p := rig.Decode[view.Payment](t, w.Get("/payments/"+recorded.PaymentID.String()))
			for _, e := range append(p.History, view.Event{Reason: p.Reason, ReasonCode: p.ReasonCode}) {
				if e.ReasonCode == reason.Earlier || (e.ReasonCode == "") != (e.Reason.String() == "") {
					t.Errorf("the reason %q has the code %q", e.Reason, e.ReasonCode)
				}
			}
		}
		rig.Contains(t, w.Get("/metrics"),
			fmt.Sprintln("remessa_queue_depth", old.Queued+len(old.UnstagedItems)), fmt.Sprintln("remessa_dlq_depth", old.DeadLetters))
		for _, name := range old.UndeliveredAnswers {
			w.AwaitAnswer(name, "", 1)
		}
		rig.Equal(t, "answers that were delivered before", len(w.Answers("folha.", "")), 0)

		w.SaveCustomer(http.StatusOK, "gama", rig.CNPJ(4)) // A disabled customer can send nothing.
		for _, u := range old.Uploads {
			query := u.Query
			if u.Customer != "" {
				query += "&customer=" + u.Customer
			}
			receipt := w.upload(query, string(u.Content))
			rig.Equal(t, u.Name+", sent again", fmt.Sprint(receipt.BatchID, receipt.Replayed), fmt.Sprint(u.BatchID, true))
		}
		rig.Equal(t, "batches after the replays", len(w.Batches()), len(old.Uploads))
	})
}

func TestFormat2_PaysWhatWasOpenOnce(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		var items sync.Map
		old.Bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
			items.Store(call.Key, call.Item)
			return false
		})
		sent := func(id splitter.PaymentID) splitter.Item {
			t.Helper()
			item, found := items.Load(id.String())
			rig.Equal(t, "the gateway was called about "+id.String(), found, true)
			return item.(splitter.Item)
		}
		w, stored := migratedFormat2(t, old), storedPayments(t, old)
		w.clock.Set("2027-01-19 10:00")
		w.restart("REMESSA_ROLES=ingest,worker")
		w.AwaitCounts(old.Upload("large.rem").BatchID, "settled=140")
		w.AwaitCounts(old.Upload("queued.rem").BatchID, "settled=3")
		paid := old.Bank.Paid()
		rig.Equal(t, "paid for a paused and a disabled customer", fmt.Sprint(paid["R115"], paid["R116"], paid["R120"]), "[] [] []")
		w.Act(http.StatusOK, "/customers/beta/resume")
		w.SaveCustomer(http.StatusOK, "gama", rig.CNPJ(4))
		rig.Await(t, "every open payment to be sent", func() ([]view.Batch, bool) {
			open := slices.DeleteFunc(w.Batches(), func(b view.Batch) bool { return b.Counts[payment.Pending]+b.Counts[payment.Scheduled] == 0 })
			return open, len(open) == 0
		})

		wantCalls, wantPaid := map[string]int{}, map[string][]int64{}
		for _, item := range old.UnstagedItems {
			rig.Equal(t, "an item that was not staged", toJSON(t, sent(item.PaymentID)), toJSON(t, item))
			wantCalls[item.PaymentID.String()], wantPaid[item.Payment.Reference] = 1, []int64{item.Payment.AmountCents}
		}
		for _, p := range old.Payments(t) {
			if p.State != payment.Pending && p.State != payment.Scheduled {
				continue
			}
			item := sent(p.PaymentID)
			rig.Equal(t, "what was sent for "+p.Reference, item.Payer.TaxID+toJSON(t, item.Payment), p.Payer+toJSON(t, p.Payment))
			wantCalls[p.PaymentID.String()] = 1
			if old.Gateway[p.PaymentID.String()] == "" && p.Payment.Payee.Account != rig.Closed {
				wantPaid[p.Reference] = append(wantPaid[p.Reference], p.AmountCents)
			}
		}
		rig.Equal(t, "calls", fmt.Sprint(old.Bank.Calls()), fmt.Sprint(wantCalls))
		rig.Equal(t, "paid", sortedAmounts(old.Bank.Paid()), sortedAmounts(wantPaid))
		rig.Equal(t, "what the gateway had paid unknown to the journal", w.payment(stored("unanswered.rem", "R51")).State, payment.Settled)

		// The API shows neither the debit account nor what a payment resends.
		rig.Contains(t, toJSON(t, sent(stored("debit.json", "R94").PaymentID).Payer), `"bank":"341","branch":"4321","account":"12345-6"`)
		rig.Contains(t, toJSON(t, sent(stored("large.rem", "R1139").PaymentID).Payer), `"bank":"237","branch":"1234","account":"56789-0"`)
		rig.Equal(t, "resends", fmt.Sprint(sent(stored("unpaid.xlsx", "R43").PaymentID).Resends), strings.TrimLeft(stored("folha.rem", "R43").BankReference, "0"))
	})
}

func sortedAmounts(paid map[string][]int64) string {
	for reference, amounts := range paid {
		paid[reference] = slices.Sorted(slices.Values(amounts))
	}
	return fmt.Sprint(paid)
}

func TestFormat2_OldPaymentsAreFoundAsRepeats(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		w, stored := migratedFormat2(t, old), storedPayments(t, old)
		purged := old.Payments(t)[:3]
		for _, c := range []struct {
			name     string
			order    cnab.Order
			counts   string
			original view.Payment
		}{
			{"a copy", rig.TED(33, format2Today), "refused=1", stored("folha.rem", "R33")},
			{"a copy of what attempt 2 paid", rig.Pix(42, format2Today), "refused=1", stored("folha.rem", "R42")},
			{"a copy from a large batch's last block", rig.DARF(1139, format2Later), "refused=1", stored("large.rem", "R1139")},
			{"a mended amount", withAmount(5_000, rig.Pix(30, format2Today)), "held=1", stored("folha.rem", "R30")},
			{"a mended key", withKey("new@example.com", rig.Pix(60, format2Later)), "held=1", stored("scheduled.rem", "R60")},
			{"a boleto with interest", withAmount(5_000, rig.Boleto(35, format2Later)), "held=1", stored("folha.rem", "R35")},
			{"a moved payment, at its first date", rig.Pix(63, format2Later), "refused=1", stored("scheduled.rem", "R63")},
			{"a label is no reference", withReference("new", withAmount(5_000, rig.Pix(90, format2Later))), "held=1", stored("salários.csv", "SALARIO")},
			{"a copy of a purged payment", rig.Pix(1, format2Today), "refused=1", purged[0]},
			{"a purged boleto, months later", withReference("new", rig.Boleto(2, "2027-06-01")), "held=1", purged[1]},
		} {
			t.Log(c.name)
			_, payments := w.send(c.counts, c.order)
			rig.Contains(t, payments[0].Reason.String(), c.original.PaymentID.String())
		}
		w.send("scheduled=1", rig.Pix(62, format2Later)) // The old one was cancelled.

		// Months later, only the column Resend of ties these rows to those that were sent again already.
		w.AwaitCounts(w.upload("date=2027-06-01", string(old.Upload("unpaid.xlsx").Content)).BatchID, "held=3 refused=1")

		w.Act(http.StatusOK, pathOf(stored("repeats.rem", "R82"))+"/replace")
		rig.Equal(t, "what an old repeat replaces", w.payment(stored("originals.rem", "R82")).State, payment.Cancelled)
		unpaidCopy := stored("version-2.rem", "R70")
		w.Act(http.StatusOK, pathOf(unpaidCopy)+"/retry")
		rig.Equal(t, "an unpaid copy, once retried", w.payment(unpaidCopy).State, payment.Scheduled)
	})
}

func TestFormat2_CustomersKeepTheirTokensAndWebhooks(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		w := migratedFormat2(t, old)
		as := func(token string) rig.Client { return rig.Client{T: t, URL: w.URL, Token: old.Tokens[token]} }
		for token, file := range map[string]string{"acme/treasury": "acme.json", "beta/treasury": "beta.json", "delta/treasury": "no-funds.json"} {
			rig.Equal(t, "the batch folha of "+token, as(token).Batch("folha").FileName, file)
		}
		moved := "/remittances/" + old.Upload("moved.rem").BatchID
		as("acme/treasury").Get(moved)
		as("beta/treasury").Do(http.StatusNotFound, http.MethodGet, moved, nil)
		as("acme/revoked").Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)
		as("gama/treasury").Do(http.StatusForbidden, http.MethodGet, "/remittances", nil)

		// Its old endpoint responded with 410, so its events wait for a new URL.
		w.Do(http.StatusOK, http.MethodPut, "/customers/acme",
			fmt.Appendf(nil, `{"payers": [%q, %q], "approvalAboveCents": 3000, %s}`, rig.CNPJ(1), rig.CNPJ(3), old.AcmeWebhooks.Member()))
		as("acme/erp").Act(http.StatusForbidden, "/remittances/bonus/approve")
		as("acme/chief").Act(http.StatusOK, "/remittances/bonus/approve")
		as("acme/erp").AwaitCounts("bonus", "pending=3")

		w.clock.Advance(2 * time.Hour) // The institution's endpoint was waiting to be tried again.
		waiting := map[*rig.Endpoint]bool{}
		for _, event := range old.Events {
			endpoint := old.Webhooks
			if event.Data.Customer == "acme" {
				endpoint = old.AcmeWebhooks
			}
			isIt := func(e rig.Event) bool { return e.ID == event.ID }
			if event.Delivered {
				rig.Equal(t, event.ID+" was delivered again", slices.ContainsFunc(endpoint.Tries(), isIt), false)
				continue
			}
			waiting[endpoint] = true
			taken := rig.Await(t, "the event "+event.ID, func() ([]rig.Event, bool) {
				taken := endpoint.Events()
				return taken, slices.ContainsFunc(taken, isIt)
			})
			rig.Equal(t, "the body of "+event.ID, toJSON(t, taken[slices.IndexFunc(taken, isIt)].WebhookBody), toJSON(t, event.WebhookBody))
		}
		rig.Equal(t, "endpoints for which events were waiting", len(waiting), 2)
	})
}

func TestFormat2_AnOldProcessCanWriteNothing(t *testing.T) {
	t.Parallel()
	// Format 2 has one of these in every write: the first if it reads under the lock, and the second if it read before.
	statements := map[string]string{
		"payers_paused": `SELECT revision, controls_version, payers_paused,
			paused, paused_at, paused_by, pause_reason, fault, fault_since, probe_at, probe_after FROM journal`,
		"conflicts": `INSERT INTO conflicts SELECT TRUE WHERE NOT (SELECT revision > 0 FROM journal)`,
	}
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		db := openJournal(t, old.URL, old.Data)
		rig.Equal(t, "format", formatOf(t, db), 2)
		connection, err := db.Conn(t.Context())
		rig.Must(t, err)
		defer func() { rig.Must(t, connection.Close()) }()
		for _, statement := range statements {
			_, err := connection.ExecContext(t.Context(), statement)
			rig.Must(t, err)
		}

		migratedFormat2(t, old)
		for missing, statement := range statements {
			_, err := connection.ExecContext(t.Context(), statement)
			rig.Contains(t, fmt.Sprint(err), missing)
		}
	})
}
