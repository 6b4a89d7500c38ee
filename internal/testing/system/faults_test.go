package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// The tests here are about a fault that must stay with its own payment or batch.

func TestPaymentsThatAlwaysFailStopNoOthers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status, failing int
		// pauses is whether the daemon may take the run for the rail's fault, until a probe shows otherwise.
		pauses bool
		// alone keeps the later batch back until the rest of the file is paid.
		alone bool
	}{
		{http.StatusUnprocessableEntity, 25, false, true},
		{http.StatusUnprocessableEntity, 300, false, false},
		{http.StatusInternalServerError, 50, true, false},
		{http.StatusInternalServerError, 100, true, true},
	} {
		t.Run(fmt.Sprint(c.failing, " of ", c.status), func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t, "REMESSA_WORKERS=4")
			bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
				return call.Item.Sequence <= c.failing && call.Item.BatchID == "mixed" && answering(c.status, "")(w, call)
			})
			// The clock is not hurried, so back-offs and probes take their real time.
			mixed, counts := w.Submit(rig.JSONBatch("mixed", 1, c.failing+10)), fmt.Sprint("settled=10 pending=", c.failing)
			if c.alone {
				w.AwaitCounts(mixed, counts)
			}
			w.AwaitCounts(w.Submit(rig.JSONBatch("later", 1_000, 5)), "settled=5")
			w.AwaitCounts(mixed, counts)
			rig.Await(t, "health to count the failing payments, with sending going on", func() (string, bool) {
				reply, _ := w.Try(http.MethodGet, "/health", nil)
				return reply.Body, reply.Status == http.StatusOK && strings.Contains(reply.Body, fmt.Sprintf("an error for %d payments", c.failing))
			})
			rig.Equal(t, "sending was paused", strings.Contains(w.log.String(), "sending is paused"), c.pauses)
			bank.RequirePaidOnce(t, 15)
		})
	}
}

func TestManyCancellationsThatShareASeuNumero(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_CONFIRM_WINDOW=512")
	orders := renumbered("SALARIO", payroll(2_001, tomorrow))
	first, _ := w.send("scheduled=2001", orders...)
	var cancellations []cnab.Order
	for _, o := range slices.Backward(orders[1:]) {
		cancellations = append(cancellations, instruction(cnab.Cancel, o))
	}
	w.send("applied=2000", cancellations...)
	w.AwaitCounts(first, "scheduled=1 cancelled=2000")
	rig.Contains(t, w.Get("/remittances/"+first+"/payments?state=scheduled"), `"name":"PESSOA EXEMPLO 1"`)
}

func TestRetryOfManyIdenticalPayments(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_CONFIRM_WINDOW=512")
	orders := slices.Repeat([]cnab.Order{rig.Pix(1, tomorrow)}, 1_000)
	first, _ := w.send("scheduled=1 held=999", orders...)
	w.actOnBatch(first, "release")
	copies, _ := w.send("refused=1000", orders...)
	w.actOnBatch(first, "cancel")
	sentAgain, _ := w.send("scheduled=1 held=299", orders[:300]...)
	w.actOnBatch(sentAgain, "release")
	rig.Equal(t, "retrying those that were not sent again", w.actOnBatch(copies, "retry"), "changed 700, left 300")
	w.AwaitCounts(copies, "scheduled=700 refused=300")
}

func TestABatchThatCannotBeStagedBlocksOnlyItsPayer(t *testing.T) {
	t.Parallel()
	for _, answer := range []string{"retry", "cancel"} {
		t.Run(answer, func(t *testing.T) {
			t.Parallel()
			endpoint := rig.NewEndpoint(t)
			w, bank := withBank(t, append(endpoint.Env(), "REMESSA_PAYERS="+rig.Payer+","+rig.CPF(7))...)
			db := openJournal(t, "", w.Data)
			execute := func(statement string) {
				_, err := db.ExecContext(t.Context(), statement)
				rig.Must(t, err)
			}
			// The stored file is damaged as its batch is accepted, so no stager sees it whole.
			execute(`CREATE TABLE whole AS SELECT * FROM chunks WHERE FALSE`)
			execute(`CREATE TRIGGER damage AFTER INSERT ON batches WHEN NEW.first = 1 BEGIN
				INSERT INTO whole SELECT * FROM chunks;
				UPDATE chunks SET data = x'00';
			END`)
			w.Drop("damaged.rem", rig.Remessa(t, 1, payroll(2, today)...))
			damaged := w.AwaitFile("damaged.rem")
			w.Drop("next.rem", rig.Remessa(t, 2, rig.Pix(3, today)))
			next := w.AwaitFile("next.rem")

			header := rig.Header("237", 1)
			header.Payer.TaxID = rig.CPF(7)
			var file strings.Builder
			rig.WriteRemessa(t, &file, header, slices.Values([]cnab.Order{rig.Pix(4, today)}))
			w.AwaitCounts(w.Submit([]byte(file.String())), "settled=1")
			aside := rig.Await(t, "a batch to be set aside", func() ([]view.Batch, bool) {
				aside := w.overview().SetAside
				return aside, len(aside) > 0
			})
			rig.Equal(t, "set aside", aside[0].BatchID, damaged)
			rig.Equal(t, "its webhook", endpoint.Await(outbound.BatchNeedsPerson, 1).Data.Needs, "set-aside")
			rig.Contains(t, w.Get("/metrics"), "remessa_batches_set_aside 1\n")
			rig.Contains(t, w.Act(http.StatusConflict, "/remittances/"+damaged+"/release"), "retry it, or cancel it")
			rig.Equal(t, "published of its payer's next batch", w.Batch(next).Published, 0)

			counts, paid := "cancelled=2", 2
			if answer == "retry" {
				execute(`UPDATE chunks SET data = whole.data FROM whole WHERE whole.blob = chunks.blob AND whole.position = chunks.position`)
				counts, paid = "settled=2", 4
			}
			rig.Equal(t, answer, w.actOnBatch(damaged, answer), "changed 2, left 0")
			w.AwaitCounts(damaged, counts)
			w.AwaitCounts(next, "settled=1")
			if answer == "cancel" {
				rig.Contains(t, w.AwaitAnswer("damaged.", ".rejected.txt", 1), "None was paid")
				rig.Equal(t, "its webhook", endpoint.Await(outbound.BatchRejected, 1).Data.BatchID, damaged)
			}
			rig.Equal(t, "still set aside", len(w.overview().SetAside), 0)
			bank.RequirePaidOnce(t, paid)
		})
	}
}
