package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/testing/rig"
)

// A moving site starts on SQLite, and has an empty database to move to.
type moving struct {
	*rig.Site
	t    *testing.T
	bank *rig.Bank
	url  string
	// target is the setting that names the database.
	target string
}

func newMoving(t *testing.T, env ...string) *moving {
	t.Helper()
	bank, url := rig.NewBank(t), rig.Database(t)
	return &moving{Site: rig.NewSite(t, append(bank.Env(), env...)...), t: t, bank: bank, url: url, target: "REMESSA_DATABASE_URL=" + url}
}

// payThree leaves a journal with three settled payments, and no daemon.
func (m *moving) payThree() *moving {
	m.t.Helper()
	daemon := m.Start(rig.Binary(m.t))
	daemon.AwaitCounts(daemon.Submit(rig.Remessa(m.t, 1, pixes(1, 3)...)), "settled=3")
	daemon.Stop()
	return m
}

// requireThree requires that a daemon with these settings knows them.
func (m *moving) requireThree(env ...string) {
	m.t.Helper()
	daemon := m.Start(rig.Binary(m.t), env...)
	daemon.AwaitCounts(daemon.Submit(rig.Remessa(m.t, 2, pixes(1, 4)...)), "settled=1 refused=3")
	daemon.Stop()
	m.bank.RequirePaidOnce(m.t, 4)
}

// run runs a command with the target and any further settings, and requires a status and a text.
func (m *moving) run(command string, want int, text string, env ...string) string {
	m.t.Helper()
	output, status := rig.Run(m.t, rig.Binary(m.t), slices.Concat(m.Env, []string{m.target}, env), strings.Fields(command)...)
	rig.Contains(m.t, output, text)
	rig.Equal(m.t, output, status, want)
	return output
}

const (
	onSQLite   = "REMESSA_DATABASE_URL="
	inPostgres = "The journal is in PostgreSQL"
	wasMoved   = "was moved to PostgreSQL"
)

// TestMove follows "Moving to PostgreSQL" in docs/operator/deploying.md. The daemon
// starts on the embedded queue, and goes on with that or with RabbitMQ.
func TestMove(t *testing.T) {
	t.Parallel()
	onBothBrokers(t, func(t *testing.T, queue []string, _ *rig.Queues) {
		endpoint, m := rig.NewEndpoint(t), newMoving(t)
		endpoint.Respond(http.StatusServiceUnavailable)
		daemon := m.Start(rig.Binary(t))
		acme := endpoint.AddCustomer(daemon.Client, "acme", rig.CNPJ(1))
		file := rig.Remessa(t, 1, rig.Pix(1, rig.Today()), rig.Pix(2, rig.Today()), rig.ToClosedAccount(3, rig.Today()))
		settled := daemon.Submit(file)
		daemon.AwaitCounts(settled, "settled=2 refused=1")
		m.AwaitAnswer("", ".ret", 1)
		later := cnab.Date(time.Now().AddDate(0, 0, 10).Format(time.DateOnly))
		scheduled := daemon.Submit(rig.Remessa(t, 2, rig.Pix(4, later)))
		daemon.AwaitCounts(scheduled, "scheduled=1")
		daemon.Stop()

		// With no worker, these stay on the queue.
		daemon = m.Start(rig.Binary(t), "REMESSA_ROLES=ingest")
		acme.URL = daemon.URL
		pending, held := acme.Submit(rig.RemessaOf(t, rig.CNPJ(1), 1, pixes(5, 3)...)), daemon.Submit(rig.Remessa(t, 3, pixes(8, 1)...))
		acme.AwaitCounts(pending, "pending=3")
		daemon.AwaitCounts(held, "pending=1")
		acme.Act(http.StatusOK, "/payments/"+acme.Payments(pending)[0].PaymentID.String()+"/cancel")
		daemon.Act(http.StatusOK, "/remittances/"+held+"/pause")
		daemon.AwaitCounts(held, "held=1")
		history := daemon.Get("/payments/" + daemon.Payments(settled)[0].PaymentID.String())
		m.run("move", 2, "stop every process")
		daemon.Kill()

		m.run("serve", 2, "run `remessa move`")
		m.run("move", 0, inPostgres)
		m.run("serve", 2, wasMoved, onSQLite)
		m.run("backup "+m.Dir+"/backup.db", 2, wasMoved, onSQLite)
		m.run("restored", 2, wasMoved, onSQLite)

		endpoint.Respond(http.StatusOK)
		daemon = m.Start(rig.Binary(t), append(queue, m.target)...)
		acme.URL = daemon.URL
		rig.Equal(t, "a payment and its history", daemon.Get("/payments/"+daemon.Payments(settled)[0].PaymentID.String()), history)
		rig.Equal(t, "the stored file", daemon.Get("/remittances/"+settled+"/original"), string(file))
		rig.Contains(t, daemon.Get("/payments?q=R2"), daemon.Payments(settled)[1].PaymentID.String())
		daemon.Act(http.StatusOK, "/remittances/"+held+"/resume")
		acme.AwaitCounts(pending, "settled=2 cancelled=1")
		daemon.AwaitCounts(held, "settled=1")
		daemon.AwaitCounts(scheduled, "scheduled=1")
		rig.Contains(t, endpoint.Await(outbound.BatchAccepted, 1).Body, pending)
		rig.Contains(t, endpoint.Await(outbound.BatchCompleted, 1).Body, pending)
		retorno := m.Of("acme").AwaitAnswer("", ".ret", 1)
		rig.Equal(t, "a retorno with the unreported cancellation", rig.Codes(rig.ParseRetorno(t, retorno)), "02 00 00")

		m.Drop("again.rem", file)
		rig.Contains(t, m.AwaitAnswer("", ".duplicate.txt", 1), settled)
		daemon.AwaitCounts(daemon.Submit(rig.Remessa(t, 4, rig.Pix(1, rig.Today()), rig.Pix(2, rig.Today()), rig.Pix(4, later))), "refused=3")
		m.bank.RequirePaidOnce(t, 5)

		m.run("move", 0, "An earlier run")
		m.run("move --undo", 2, "has been used")
		daemon.Stop()
		m.run("move --undo", 2, "has been used")
		m.run("serve", 2, wasMoved, onSQLite)
	})
}

func TestMove_KeepsItsRabbitMQQueues(t *testing.T) {
	t.Parallel()
	m := newMoving(t, rig.NewQueues(t, rig.AMQP(t)).Env()...).payThree()
	m.run("move", 0, inPostgres)
	m.requireThree(m.target, "REMESSA_DATA="+t.TempDir())
}

func TestMove_Refusals(t *testing.T) {
	t.Parallel()
	m := newMoving(t).payThree()
	m.run("move", 2, "REMESSA_DATABASE_URL: must name", onSQLite)
	m.run("move", 2, "there is no journal in", "REMESSA_DATA="+t.TempDir())
	m.run("move", 2, "created for real money, and this rail is for a sandbox", "REMESSA_RAIL=sandbox")
	cut := rig.NewProxy(t, rig.Loopback(rig.FreePort()))
	for _, rest := range []string{cut.Address + "/remessa", cut.Address + "/remessa?sslmode=no-such", "%zz"} {
		output := m.run("move", 2, "remessa: ", "REMESSA_DATABASE_URL=postgres://remessa:the-password@"+rest)
		rig.Equal(t, output, strings.Contains(output, "the-password"), false)
	}

	// A worker on another machine has no way to know of the SQLite file.
	taken := "REMESSA_DATABASE_URL=" + rig.Database(t)
	m.Start(rig.Binary(t), taken, "REMESSA_DATA="+t.TempDir(), "REMESSA_OUTBOX="+t.TempDir()).Stop()
	m.run("serve", 2, "run `remessa move`", taken)
	m.run("move", 2, "holds a journal already", taken)
	// Sandbox and real money have nothing to do with each other.
	m.Start(rig.Binary(t), "REMESSA_DATABASE_URL="+rig.Database(t), "REMESSA_RAIL=sandbox").Stop()

	m.run("move", 0, inPostgres, "REMESSA_RAIL=")
	m.run("serve", 2, "created for real money", "REMESSA_RAIL=sandbox")
	for _, other := range []string{taken, "REMESSA_DATABASE_URL=" + rig.Database(t)} {
		for _, command := range []string{"move", "move --undo", "serve"} {
			m.run(command, 2, "this database does not hold it", other)
		}
	}

	m.run("move --undo", 0, "not in PostgreSQL")
	m.requireThree()
	m.run("move", 0, inPostgres)
}

func TestMove_OfFormat1(t *testing.T) {
	t.Parallel()
	old := rig.NewFormat1(t, "sqlite")
	// This runs on the real clock, so retention must not purge the old batches as the years pass.
	m := newMoving(t, append(old.Env, "REMESSA_ROLES=ingest", "REMESSA_RETENTION_DAYS=36500")...)
	m.run("serve", 2, "run `remessa move`")
	m.run("move", 0, "migrating the journal")
	old.RequireUnchanged(m.Start(rig.Binary(t), m.target).Client)
}

func TestMove_OfARestoredBackup(t *testing.T) {
	t.Parallel()
	m := newMoving(t)
	daemon, restored := m.Start(rig.Binary(t), "REMESSA_ROLES=ingest"), t.TempDir()
	batch := daemon.Submit(rig.Remessa(t, 1, pixes(1, 3)...))
	daemon.AwaitCounts(batch, "pending=3")
	m.run("backup "+restored+"/journal.db", 0, "Wrote", onSQLite)
	daemon.Stop()
	daemon = m.Start(rig.Binary(t))
	daemon.AwaitCounts(batch, "settled=3")
	daemon.Stop()
	rig.Must(t, os.RemoveAll(m.Data))
	rig.Must(t, os.Rename(restored, m.Data))

	calls := fmt.Sprint(m.bank.Calls())
	m.run("move", 0, inPostgres)
	daemon = m.Start(rig.Binary(t), m.target, m.bank.LookUpEnv())
	rig.Contains(t, daemon.Get("/status"), "restored from a backup")
	daemon.AwaitCounts(batch, "settled=3")
	rig.Equal(t, "calls", fmt.Sprint(m.bank.Calls()), calls)
}
