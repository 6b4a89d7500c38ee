package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// failOver puts a copy of the journal in the place of the one in use, in one step.
func failOver(t *testing.T, from, to rig.Schema) {
	t.Helper()
	rig.Must(t, rig.Exec(from.URL, fmt.Sprintf(`ALTER SCHEMA %[1]s RENAME TO %[1]s_lost; ALTER SCHEMA %[2]s RENAME TO %[1]s;
		ALTER SCHEMA %[1]s_lost RENAME TO %[2]s;
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '%[1]s' AND pid <> pg_backend_pid()`, from.Name, to.Name)))
}

func TestFailover_ToAReplicaThatLags(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	for _, when := range []string{"running", "killed", "killed, and another node has gone on"} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			bank, primary, replica := rig.NewBank(t), rig.NewSchema(t), rig.NewSchema(t)
			t.Cleanup(func() { rig.Must(t, primary.Drop()); rig.Must(t, replica.Drop()) })
			site := rig.NewSite(t, slices.Concat(bank.Env(), rig.NewQueues(t, rig.AMQP(t)).Env(),
				[]string{bank.LookUpEnv(), "REMESSA_DATABASE_URL=" + primary.URL + "&application_name=" + primary.Name})...)
			daemon := site.Start(rig.Binary(t))
			rig.Must(t, primary.CopyTo(replica))
			daemon.AwaitCounts(daemon.Submit(rig.Remessa(t, 1, pixes(1, 2)...)), "settled=2")

			if when == "running" {
				failOver(t, primary, replica)
				daemon.Log.AwaitCount(t, "remessa is up", 2)
				daemon.Stop()
			} else {
				daemon.Kill()
				failOver(t, primary, replica)
			}
			if when == "killed, and another node has gone on" {
				rig.Must(t, rig.Exec(primary.URL, `UPDATE journal SET revision = revision + 1000`))
			}
			daemon = site.Start(rig.Binary(t))
			again := daemon.Submit(rig.Remessa(t, 2, pixes(1, 2)...))
			daemon.AwaitCounts(again, "held=2")
			daemon.Act(http.StatusOK, "/resume")
			daemon.AwaitCounts(daemon.Submit(rig.Remessa(t, 3, pixes(3, 1)...)), "settled=1")
			bank.RequirePaidOnce(t, 3)
		})
	}
}
