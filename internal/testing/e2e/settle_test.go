package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

func TestOnePersistentMessagePerPayment(t *testing.T) {
	t.Parallel()
	queues := rig.NewQueues(t, rig.AMQP(t))
	daemon := rig.NewSite(t, queues.Env()...).Start(rig.Binary(t), "REMESSA_ROLES=ingest")

	for _, invalid := range []string{
		`{"batchId": "b", "payments": []}`,
		strings.Replace(string(rig.JSONBatch("b", 1, 3)), "1003", "10.5", 1),
	} {
		daemon.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(invalid))
	}
	rig.Equal(t, "batches after invalid ones", len(daemon.Batches()), 0)

	for _, replayed := range []bool{false, true} {
		reply := daemon.Do(http.StatusAccepted, http.MethodPost, "/remittances", rig.JSONBatch("b", 1, 3))
		receipt := rig.Decode[upload.Receipt](t, reply.Body)
		if replayed {
			rig.Contains(t, receipt.Notice.String(), "Its payments are: 3 pending")
			receipt.Notice = message.Message{}
		}
		rig.Equal(t, "receipt", fmt.Sprintf("%+v", receipt), fmt.Sprintf("%+v", upload.Receipt{BatchID: "b", Total: 3, Published: 3, Replayed: replayed}))
		rig.Equal(t, "location", reply.Header.Get("Location"), "/remittances/b")
	}
	daemon.Do(http.StatusConflict, http.MethodPost, "/remittances", rig.JSONBatch("b", 2, 3))

	messages := queues.Drain("items")
	rig.Equal(t, "messages", len(messages), 3)
	for i, m := range messages {
		item := rig.Decode[splitter.Item](t, string(m.Body))
		rig.Equal(t, "message", fmt.Sprint(m.DeliveryMode, m.CorrelationId, m.MessageId), fmt.Sprint(amqp.Persistent, "b", item.PaymentID.String()))
		rig.Equal(t, "item", fmt.Sprint(item.BatchID, item.Sequence, item.Total, item.Attempt, item.Payer.TaxID, item.Payment.AmountCents, item.Payment.Date),
			fmt.Sprint("b", i+1, 3, 1, rig.Payer, 1001+i, splitter.Date(rig.Today())))
	}
}

func TestOneClosedAccountIn500(t *testing.T) {
	t.Parallel()
	onBothBrokers(t, func(t *testing.T, env []string, queues *rig.Queues) {
		orders := pixes(1, 500)
		orders[249] = rig.ToClosedAccount(250, rig.Today())
		site := rig.NewSite(t, env...)
		daemon := site.Start(rig.Binary(t))
		site.Drop("folha.rem", rig.Remessa(t, 1, orders...))

		report := site.AwaitAnswer("folha.", ".sandbox.report.json", 1)
		batch := rig.Decode[view.Batch](t, report)
		rig.Equal(t, "report", fmt.Sprint(batch.State, " ", rig.Counts(batch), " ", batch.Sandbox), "complete settled=499 refused=1 true")
		retorno := site.AwaitAnswer("folha.", ".sandbox.ret", 1)
		rig.Equal(t, "retorno", rig.Codes(rig.ParseRetorno(t, retorno)), strings.Repeat("00 ", 249)+"PC"+strings.Repeat(" 00", 250))
		rig.Contains(t, retorno[:240], "SANDBOX")
		rig.Equal(t, "the served retorno", daemon.Get("/remittances/"+batch.BatchID+"/retorno"), retorno)
		site.AwaitEmptyInbox()

		rig.Await(t, "one dead letter", func() (bool, bool) { return false, strings.Contains(daemon.Get("/metrics"), "remessa_dlq_depth 1\n") })
		if queues != nil {
			dead := queues.Drain("dlq")
			rig.Equal(t, "the dead letter", rig.Decode[splitter.Item](t, string(dead[0].Body)).Sequence, 250)
			rig.Equal(t, "it came through the DLX", fmt.Sprint(dead[0].Headers["x-first-death-reason"]), "rejected")
		}
		daemon.Stop()
		for _, personal := range []string{"PESSOA", "example.com", rig.CPF(250), rig.Closed, rig.Token, "folha"} {
			rig.Equal(t, "the log has "+personal, strings.Contains(daemon.Log.String(), personal), false)
		}
	})
}

func TestTheJournalSaysWhatToPay_AndStrangersGoToTheDLQ(t *testing.T) {
	t.Parallel()
	queues, bank := rig.NewQueues(t, rig.AMQP(t)), rig.NewBank(t)
	site := rig.NewSite(t, slices.Concat(queues.Env(), bank.Env())...)
	door := site.Start(rig.Binary(t), "REMESSA_ROLES=ingest")
	orders := pixes(1, 2)
	orders[1].Payee.TaxID = "12345678900"
	id := door.Submit(rig.Remessa(t, 1, orders...))
	items := queues.Drain("items")
	good, refused := string(items[0].Body), string(items[1].Body)

	queues.With(func(ch *amqp.Channel) {
		for _, body := range []string{
			"not JSON", `{"paymentId": "0b0e6a10-93a4-4a51-8f06-4f1b2f3c9d11"}`,
			strings.Replace(good, `"amountCents":1001`, `"amountCents":999999`, 1), good, refused, refused,
		} {
			queues.Publish(ch, "items", amqp.Publishing{Body: []byte(body)})
		}
	})
	worker := site.Start(rig.Binary(t), "REMESSA_ROLES=worker")
	worker.AwaitCounts(id, "settled=1 refused=1")
	queues.AwaitDepth("dlq", 3)
	worker.Stop()

	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), "map[R1:[1001]]")
	rig.Equal(t, "keys that the bank saw", len(bank.Calls()), 1)
	rig.Equal(t, "dead letters", len(queues.Drain("dlq")), 3)
	rig.Equal(t, "the refused item's code", rig.Decode[splitter.Item](t, refused).Refusal.Code, "AT")
}

func TestKillInMidSplit(t *testing.T) {
	t.Parallel()
	onBothBrokers(t, func(t *testing.T, env []string, _ *rig.Queues) {
		bank := rig.NewBank(t)
		site := rig.NewSite(t, slices.Concat(env, bank.Env(), []string{"REMESSA_RAIL_TIMEOUT=3s"})...)
		daemon := site.Start(rig.Binary(t))
		site.Drop("folha.rem", rig.Remessa(t, 1, pixes(1, 2_000)...))
		id := daemon.AwaitFile("folha.rem")
		before := rig.Await(t, "the split to be under way", func() (view.Batch, bool) {
			b := daemon.Batch(id)
			return b, b.Published > 0
		})
		daemon.Kill()
		rig.Equal(t, "killed before the end", len(bank.Calls()) < 2_000, true)

		daemon = site.Start(rig.Binary(t))
		rig.Equal(t, "the cursor stayed", daemon.Batch(id).Published >= before.Published, true)
		daemon.AwaitCounts(id, "settled=2000")
		bank.RequirePaidOnce(t, 2_000)
	})
}

func TestSIGTERMFinishesWhatIsInFlight(t *testing.T) {
	t.Parallel()
	bank, arrived, release := rig.NewBank(t), make(chan struct{}, 8), make(chan struct{})
	bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		arrived <- struct{}{}
		<-release
		return false
	})
	site := rig.NewSite(t, bank.Env()...)
	daemon := site.Start(rig.Binary(t))
	id := daemon.Submit(rig.JSONBatch("b", 1, 1))
	<-arrived
	daemon.Signal(syscall.SIGTERM)
	daemon.Log.Await(t, "stopping")
	close(release)
	<-daemon.Ended

	daemon = site.Start(rig.Binary(t), "REMESSA_ROLES=ingest")
	rig.Equal(t, "recorded before the exit", rig.Counts(daemon.Batch(id)), "settled=1")
}

// behindProxy returns queues, a proxy to cut them off with, and the settings that go through it.
func behindProxy(t *testing.T) (*rig.Queues, *rig.Proxy, []string) {
	t.Helper()
	queues := rig.NewQueues(t, rig.AMQP(t))
	uri, err := amqp.ParseURI(queues.URL)
	rig.Must(t, err)
	proxy := rig.NewProxy(t, fmt.Sprintf("%s:%d", uri.Host, uri.Port))
	uri.Host, _, _ = strings.Cut(proxy.Address, ":")
	_, err = fmt.Sscanf(proxy.Address, "127.0.0.1:%d", &uri.Port)
	rig.Must(t, err)
	return queues, proxy, append(queues.Env(), "REMESSA_AMQP_URL="+uri.String())
}

func TestARefusalReachesTheDLQThoughItsMessageWasRedeliveredInMidCall(t *testing.T) {
	t.Parallel()
	queues, proxy, env := behindProxy(t)
	bank, asked, answer := rig.NewBank(t), make(chan struct{}), make(chan struct{})
	bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		close(asked)
		<-answer
		return false
	})
	daemon := rig.NewSite(t, append(env, bank.Env()...)...).Start(rig.Binary(t), "REMESSA_RAIL_TIMEOUT=5m")
	id := daemon.Submit(rig.Remessa(t, 1, rig.ToClosedAccount(1, rig.Today())))
	<-asked
	proxy.Cut()
	proxy.Restore()
	rig.Await(t, "another worker to put the message aside", func() (bool, bool) { return false, !daemon.Payments(id)[0].DueAt.IsZero() })
	close(answer)
	daemon.AwaitCounts(id, "refused=1")
	queues.AwaitDepth("dlq", 1)
}

func TestALostBrokerIsRegained(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	_, proxy, env := behindProxy(t)
	daemon := rig.NewSite(t, env...).Start(rig.Binary(t))
	daemon.AwaitStatus("/health", http.StatusOK)

	proxy.Cut()
	rig.Contains(t, daemon.AwaitStatus("/health", http.StatusServiceUnavailable), `"broker":"the broker cannot be reached`, `"journal":"ok"`)
	daemon.Get("/health/live")
	reply := daemon.Do(http.StatusAccepted, http.MethodPost, "/remittances", rig.JSONBatch("b", 1, 5))
	rig.Equal(t, "published while cut", rig.Decode[upload.Receipt](t, reply.Body).Published, 0)

	proxy.Restore()
	daemon.AwaitCounts("b", "settled=5")
	daemon.AwaitStatus("/health", http.StatusOK)
}
