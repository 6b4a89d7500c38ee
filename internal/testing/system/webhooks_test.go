package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

// onBothJournals gives a test the settings of each database in turn.
func onBothJournals(t *testing.T, test func(t *testing.T, env ...string)) {
	t.Helper()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		test(t)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		test(t, "REMESSA_DATABASE_URL="+rig.Database(t))
	})
}

func typesOf(events []rig.Event) string {
	var types []string
	for _, e := range events {
		types = append(types, string(e.Type))
	}
	return strings.Join(types, " ")
}

const aBatchsEvents = "batch.accepted batch.reported batch.completed"

func listEvents(c rig.Client, query string) api.EventList {
	c.T.Helper()
	return rig.Decode[api.EventList](c.T, c.Get("/events"+query))
}

// awaitFailing waits until the overview has so many events waiting at each failing endpoint.
func awaitFailing(c rig.Client, waiting ...int) []view.FailingWebhook {
	c.T.Helper()
	return rig.Await(c.T, fmt.Sprint("failing webhooks with ", waiting), func() ([]view.FailingWebhook, bool) {
		failing := rig.Decode[operator.Overview](c.T, c.Get("/status")).FailingWebhooks
		return failing, slices.EqualFunc(failing, waiting, func(f view.FailingWebhook, n int) bool { return f.Waiting == n })
	})
}

func awaitAllDelivered(c rig.Client) {
	c.T.Helper()
	rig.Await(c.T, "every event to be delivered", func() ([]view.WebhookEvent, bool) {
		events := listEvents(c, "").Events
		return events, !slices.ContainsFunc(events, func(e view.WebhookEvent) bool { return !e.Delivered })
	})
}

func TestWebhooks_TellOfEachStepWithNoPersonalData(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		endpoint := rig.NewEndpoint(t)
		w, _ := withBank(t, append(env, endpoint.Env()...)...)
		file := rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, today))
		w.Drop("ana-lima.rem", file)
		done := endpoint.Await(outbound.BatchCompleted, 1).Data
		rig.Equal(t, "events", typesOf(endpoint.Events()), aBatchsEvents)
		batch := w.Batch(done.BatchID)
		rig.Equal(t, "the batch", fmt.Sprint(done.Total, done.AmountCents, done.Counts, done.Report, done.Retornos, done.Sandbox),
			fmt.Sprint(2, batch.AmountCents, batch.Counts, 1, 1, false))
		w.Submit(file) // A replay sends no event.

		w.Drop("ana-lima-2.rem", []byte("Ana Lima\n"))
		rejected := endpoint.Await(outbound.BatchRejected, 1).Data
		rig.Equal(t, "it has a tag and a code", rejected.Tag != "" && len(rejected.Codes) > 0, true)
		w.AwaitAnswer("ana-lima-", "", 1)
		rig.Contains(t, strings.Join(w.Answers("ana-lima-", ""), " "), rejected.Tag)
		w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(`{"batchId": "mine", "payments": [7]}`))
		w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(`{"batchId": "Ana Lima", "payments": [7]}`))
		w.Do(http.StatusConflict, http.MethodPost, "/remittances", rig.JSONBatch(done.BatchID, 50, 1))
		endpoint.Await(outbound.BatchRejected, 4)
		var uploads []string
		for _, e := range endpoint.Events() {
			if e.Type == outbound.BatchRejected && e.Data.Tag == "" {
				uploads = append(uploads, e.Data.BatchID)
			}
		}
		rig.Equal(t, "rejected uploads", strings.Join(uploads, ","), "mine,,"+done.BatchID)

		w.files = 1
		id, payments := w.send("scheduled=1 held=1", rig.Pix(3, tomorrow), instruction(cnab.IncludeBlocked, rig.Pix(4, today)))
		held := endpoint.Await(outbound.BatchNeedsPerson, 1).Data
		rig.Equal(t, "held from the start", fmt.Sprint(held.BatchID, " ", held.Needs, " ", held.Counts[payment.Held]), id+" blocked 1")
		endpoint.Await(outbound.BatchReported, 2)
		w.actOnBatch(id, "pause")
		rig.Equal(t, "held later", endpoint.Await(outbound.BatchNeedsPerson, 2).Data.Needs, "paused")
		w.actOnBatch(id, "cancel")
		rig.Equal(t, "complete only at the end", endpoint.Await(outbound.BatchCompleted, 2).Data.Counts[payment.Cancelled], 2)

		everything := strings.ToLower(w.Get("/events") + fmt.Sprint(endpoint.Tries()))
		for _, private := range []string{"lima", "a test", rig.Payer, rig.CPF(1), rig.CPF(3), payments[0].Payee()} {
			rig.Equal(t, "an event has "+private, strings.Contains(everything, strings.ToLower(private)), false)
		}
	})
}

func TestWebhooks_APaymentComesBack(t *testing.T) {
	t.Parallel()
	endpoint := rig.NewEndpoint(t)
	w, double := withStark(t, endpoint.Env()...)
	double.Set(starkdouble.Switches{Reverse: 1})
	id := w.Submit(rig.Remessa(t, 1, rig.TED(1, today)))
	w.hurry(time.Minute, id, "returned=1")
	p, returned := w.Payments(id)[0], endpoint.Await(outbound.PaymentReturned, 1).Data
	rig.Equal(t, "the event", fmt.Sprint(returned.BatchID, returned.PaymentID, returned.Sequence, returned.AmountCents, returned.Code),
		fmt.Sprint(id, p.PaymentID.String(), 1, p.AmountCents, payment.CodeReturned))
}

func TestWebhooks_ADeadEndpointDelaysNobodyAndCatchesUp(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		dead, slow, sound := rig.NewEndpoint(t), rig.NewEndpoint(t), rig.NewEndpoint(t)
		dead.Respond(rig.HangUp)
		slow.Respond(rig.Hang)
		w, _ := withBank(t, env...)
		acme := dead.AddCustomer(w.Client, "acme", rig.CNPJ(1))
		beta := slow.AddCustomer(w.Client, "beta", rig.CNPJ(2))
		gama := sound.AddCustomer(w.Client, "gama", rig.CNPJ(3))
		without := w.AddCustomer("delta", rig.CNPJ(4))
		for _, c := range []rig.Client{w.Client, without, acme} {
			c.AwaitCounts(c.Submit(rig.JSONBatch("folha", 1, 2)), "settled=2")
		}
		beta.Submit(rig.JSONBatch("folha", 1, 2))
		cutOff := slow.AwaitTries(1)[0]
		gama.Submit(rig.JSONBatch("folha", 1, 3))
		done := sound.Await(outbound.BatchCompleted, 1).Data
		rig.Equal(t, "the sound endpoint's", fmt.Sprint(typesOf(sound.Events()), " ", done.Customer, " ", done.Total), aBatchsEvents+" gama 3")
		rig.Equal(t, "tries of the slow one, whose first has not ended", listEvents(beta, "").Events[0].Tries, 0)

		rig.Equal(t, "cause", awaitFailing(acme, 3)[0].Cause.String(), "the connection failed")
		rig.Equal(t, "whose", rig.Decode[operator.Overview](t, w.Get("/status")).FailingWebhooks[0].Customer, "acme")
		rig.Equal(t, "another customer sees it", strings.Contains(gama.Get("/status")+gama.Get("/")+gama.Get("/events"), "acme"), false)
		rig.Contains(t, acme.Get("/"), "The webhook of acme is failing", "/console/events/retry?customer=acme")
		rig.Contains(t, w.Get("/metrics"), `remessa_webhook_events_waiting{customer="acme"} 3`, `remessa_webhook_failing{customer="acme"} 1`,
			`remessa_oldest_undelivered_webhook_age_seconds{customer="acme"}`)
		status, _ := w.command("status")
		rig.Contains(t, status, "The webhook of acme is failing")
		address := strings.Split(dead.URL, "/")[2]
		rig.Equal(t, "the URL is shown", strings.Contains(acme.Get("/status")+acme.Get("/")+acme.Get("/events")+w.log.String(), address), false)

		// The waiting events outlive the process, and the one that was cut off comes again under its id.
		w.stop()
		slow.Respond(http.StatusOK)
		dead.Respond(http.StatusOK)
		w.clock.Advance(2 * time.Hour)
		w.restart()
		acme.URL, gama.URL = w.URL, w.URL
		slow.Await(outbound.BatchCompleted, 1)
		rig.Equal(t, "id", slow.Events()[0].ID, cutOff.ID)
		dead.Await(outbound.BatchCompleted, 1)
		rig.Equal(t, "caught up", typesOf(dead.Events()), aBatchsEvents)
		awaitAllDelivered(w.Client)
		awaitFailing(w.Client)

		first := listEvents(acme, "?limit=2")
		rest := listEvents(acme, "?after="+*first.Next)
		rig.Equal(t, "pages", fmt.Sprint(len(first.Events), len(rest.Events), rest.Next, " ", rest.Events[0].ID), "2 1 <nil> "+dead.Events()[2].ID)
		rig.Equal(t, "events after the last", len(listEvents(acme, fmt.Sprint("?after=", rest.Events[0].Cursor)).Events), 0)
		rig.Equal(t, "events of the three that have a URL", len(listEvents(w.Client, "").Events), 9)
		rig.Equal(t, "events of a payer", len(listEvents(w.Client, "?payer="+rig.CNPJ(2)).Events), 3)
		rig.Equal(t, "events of another's payer", len(listEvents(gama, "?payer="+rig.CNPJ(2)).Events), 0)
		gama.Do(http.StatusNotFound, http.MethodGet, "/events?customer=acme", nil)
		w.AddToken("acme", "erp", "submit").Do(http.StatusForbidden, http.MethodGet, "/events", nil)
		w.AddToken("acme", "audit", "read").Do(http.StatusForbidden, http.MethodPost, "/events/retry", nil)
	})
}

func TestWebhooks_WaitForAPersonAndAreDroppedWhenOld(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		endpoint := rig.NewEndpoint(t)
		endpoint.Respond(http.StatusGone)
		w, _ := withBank(t, append(env, "REMESSA_RETENTION_DAYS=90")...)
		acme, beta := endpoint.AddCustomer(w.Client, "acme", rig.CNPJ(1)), w.AddCustomer("beta", rig.CNPJ(2))
		acme.Submit(rig.JSONBatch("one", 1, 1))
		awaitFailing(acme, 3)
		beta.Do(http.StatusNoContent, http.MethodPost, "/events/retry", nil)
		rig.Equal(t, "stopped, whatever another customer asks", awaitFailing(acme, 3)[0].Stopped, true)
		rig.Equal(t, "tries", len(endpoint.Tries()), 1)

		// One event that is refused does not keep the others waiting.
		endpoint.RespondWith(func(e rig.Event) int {
			if e.Type == outbound.BatchAccepted {
				return http.StatusInternalServerError
			}
			return http.StatusOK
		})
		acme.Do(http.StatusSeeOther, http.MethodPost, "/console/events/retry", nil)
		rig.Equal(t, "cause", awaitFailing(acme, 1)[0].Cause.String(), "it responded with 500")

		// A disabled customer's event waits. The institution's own shows that the sender has run.
		w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1), endpoint.Member(), `"disabled": true`)
		endpoint.Respond(http.StatusOK)
		awaitFailing(w.Client)
		w.clock.Advance(31 * 24 * time.Hour)
		own := rig.NewEndpoint(t)
		w.restart(own.Env()...)
		w.Do(http.StatusNoContent, http.MethodPost, "/events/retry", nil)
		w.Submit(rig.JSONBatch("own", 1, 1))
		own.Await(outbound.BatchCompleted, 1)
		left := rig.Await(t, "the delivered events to be dropped", func() ([]view.WebhookEvent, bool) {
			events := listEvents(w.Client, "?customer=acme").Events
			return events, len(events) == 1
		})
		rig.Equal(t, "what is left", fmt.Sprint(left[0].Type, " ", left[0].Delivered, " ", len(endpoint.Events())), "batch.accepted false 2")
		w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1), endpoint.Member())
		endpoint.Await(outbound.BatchAccepted, 1)

		own.Respond(http.StatusGone)
		w.Submit(rig.JSONBatch("late", 2, 1))
		awaitFailing(w.Client, 3)
		w.clock.Advance(91 * 24 * time.Hour)
		w.restart()
		rig.Await(t, "every event to be dropped", func() ([]view.WebhookEvent, bool) {
			events := listEvents(w.Client, "").Events
			return events, len(events) == 0
		})
	})
}

func TestWebhooks_AnotherNodeTakesOver(t *testing.T) {
	t.Parallel()
	endpoint := rig.NewEndpoint(t)
	endpoint.Respond(rig.Hang)
	env := slices.Concat(endpoint.Env(), rig.NewQueues(t, rig.AMQP(t)).Env(), []string{"REMESSA_DATABASE_URL=" + rig.Database(t)})
	first := newWorld(t, newClock(), env...)
	first.AwaitCounts(first.Submit(rig.JSONBatch("folha", 1, 2)), "settled=2")
	cutOff := endpoint.AwaitTries(1)[0]
	second := newWorld(t, first.clock, env...)
	endpoint.Respond(http.StatusOK)
	first.stop()
	endpoint.Await(outbound.BatchCompleted, 1)
	awaitAllDelivered(second.Client)
	rig.Equal(t, "tries", typesOf(endpoint.Tries()), "batch.accepted "+aBatchsEvents)
	rig.Equal(t, "id", endpoint.Events()[0].ID, cutOff.ID)
}
