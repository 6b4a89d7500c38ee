package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// cluster is a site whose journal and queues are on servers.
func cluster(t *testing.T, env ...string) (*rig.Site, *rig.Bank) {
	t.Helper()
	queues, bank := rig.NewQueues(t, rig.AMQP(t)), rig.NewBank(t)
	return rig.NewSite(t, slices.Concat(queues.Env(), bank.Env(), []string{"REMESSA_DATABASE_URL=" + rig.Database(t)}, env)...), bank
}

func ownDisk(t *testing.T) string {
	t.Helper()
	return "REMESSA_DATA=" + t.TempDir()
}

func TestNodesShareOneInbox(t *testing.T) {
	t.Parallel()
	site, bank := cluster(t)
	door := site.Start(rig.Binary(t), ownDisk(t), "REMESSA_ROLES=ingest")
	site.Start(rig.Binary(t), ownDisk(t))
	worker := site.Start(rig.Binary(t), ownDisk(t), "REMESSA_ROLES=worker")
	const files = 30
	for n := range files {
		site.Drop(rig.Name()+".rem", rig.Remessa(t, n+1, pixes(n*3, 3)...))
	}
	site.AwaitAnswer("", ".ret", files)
	site.AwaitEmptyInbox()
	rig.Equal(t, "batches", len(door.Batches()), files)
	rig.Equal(t, "duplicates and rejections", len(site.Answers("", ".txt")), 0)
	bank.RequirePaidOnce(t, 3*files)
	worker.Do(http.StatusServiceUnavailable, http.MethodPost, "/remittances", rig.JSONBatch("b", 1, 1))
}

func TestAnotherNodeFinishesTheSplitOfOneLostWithItsDisk(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	site, bank := cluster(t)
	lost := site.Start(rig.Binary(t), "REMESSA_ROLES=ingest")
	site.Drop("folha.rem", rig.Remessa(t, 1, pixes(1, 1_500)...))
	id := lost.AwaitFile("folha.rem")
	rig.Await(t, "the split to be under way", func() (bool, bool) { return false, lost.Batch(id).Published > 0 })
	lost.Kill()
	rig.Must(t, os.RemoveAll(site.Data))

	died, heir := time.Now(), site.Start(rig.Binary(t), ownDisk(t), "REMESSA_CONFIRM_WINDOW=64")
	rig.Equal(t, "left unfinished", heir.Batch(id).State, payment.Splitting)
	rig.Await(t, "the split to end", func() (bool, bool) { return false, heir.Batch(id).Published == 1_500 })
	t.Logf("the split ended %s after the node died", time.Since(died).Round(time.Second/10))
	rig.Equal(t, "orders in the retorno", len(rig.ParseRetorno(t, site.AwaitAnswer("folha.", ".ret", 1))), 1_500)
	bank.RequirePaidOnce(t, 1_500)
}

func TestAThawedNodeOverwritesNothing(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	site, bank := cluster(t, "REMESSA_RAIL_TIMEOUT=2s")
	asked, frozen := make(chan struct{}), make(chan struct{})
	bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
		if call.Nth > 1 {
			return false
		}
		close(asked)
		<-frozen
		_, _ = w.Write([]byte(`{"status": "refused", "code": "PB"}`))
		return true
	})
	sleeper := site.Start(rig.Binary(t))
	id := sleeper.Submit(rig.JSONBatch("b", 1, 1))
	<-asked
	sleeper.Freeze(t)
	close(frozen)

	other := site.Start(rig.Binary(t), ownDisk(t))
	other.AwaitCounts(id, "settled=1")
	sleeper.Signal(syscall.SIGCONT)
	sleeper.Stop()
	rig.Equal(t, "after the thaw", rig.Counts(other.Batch(id)), "settled=1")
	rig.Equal(t, "calls", bank.Calls()[other.Payments(id)[0].PaymentID.String()], 2)
}

func TestSetUpsThatWouldSplitTheJournal(t *testing.T) {
	t.Parallel()
	refused := func(site *rig.Site, because string, env ...string) {
		t.Helper()
		output, status := rig.Run(t, rig.Binary(t), slices.Concat(site.Env, env), "serve")
		rig.Equal(t, because, status, 2)
		rig.Contains(t, output, because)
	}
	site, _ := cluster(t)
	node := site.Start(rig.Binary(t))
	refused(site, "last used with another journal", ownDisk(t), "REMESSA_DATABASE_URL=")
	refused(site, "the queues belong to another journal", ownDisk(t), "REMESSA_OUTBOX="+t.TempDir(), "REMESSA_DATABASE_URL=")
	refused(site, "another process uses this journal with the RabbitMQ queues", ownDisk(t), "REMESSA_AMQP_URL=")
	node.Stop()

	site.Start(rig.Binary(t), "REMESSA_AMQP_URL=")
	refused(site, "another process uses this journal with its own embedded queue", ownDisk(t), "REMESSA_AMQP_URL=")
	refused(site, "the embedded queue is open in another process", "REMESSA_AMQP_URL=")
}

func TestLostMessagesArePublishedAgain(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	queues, bank := rig.NewQueues(t, rig.AMQP(t)), rig.NewBank(t)
	site := rig.NewSite(t, bank.Env()...)
	publish := func(id string, first int, env ...string) {
		door := site.Start(rig.Binary(t), append(env, "REMESSA_ROLES=ingest")...)
		orders := pixes(first, 5)
		orders[4].Payee.TaxID = "12345678900"
		site.Drop(id, rig.Remessa(t, first, orders...))
		door.AwaitCounts(door.AwaitFile(id), "pending=4 refused=1")
		door.Stop()
	}
	publish("embedded", 1)
	publish("purged", 11, queues.Env()...)
	queues.With(func(ch *amqp.Channel) {
		purged, err := ch.QueuePurge(queues.Prefix+".items", false)
		rig.Must(t, err)
		rig.Equal(t, "purged", purged, 5)
	})

	daemon := site.Start(rig.Binary(t), queues.Env()...)
	for _, b := range daemon.Batches() {
		daemon.AwaitCounts(b.BatchID, "settled=4 refused=1")
	}
	queues.AwaitDepth("dlq", 2)
	bank.RequirePaidOnce(t, 8)
}

func TestAQueueThatIsMerelyLongGetsNoCopies(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	site, bank := cluster(t, "REMESSA_WORKERS=1", "REMESSA_RAIL_RATE=10")
	daemon := site.Start(rig.Binary(t))
	id := daemon.Submit(rig.JSONBatch("b", 1, 90)) // Nine seconds' worth: three sweeps.
	rig.Await(t, "most to settle", func() (view.Batch, bool) {
		b := daemon.Batch(id)
		return b, b.Counts[payment.Settled] > 80
	})
	rig.Equal(t, "something was published again", strings.Contains(daemon.Log.String(), "publishing them again"), false)
	daemon.AwaitCounts(id, "settled=90")
	bank.RequirePaidOnce(t, 90)
}
