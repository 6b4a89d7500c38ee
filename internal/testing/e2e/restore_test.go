package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// TestRestore follows docs/operator/restore.md.
func TestRestore(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		bank := rig.NewBank(t)
		site := rig.NewSite(t, append(bank.Env(), bank.LookUpEnv())...)
		backup := filepath.Join(site.Dir, "backup.db")
		restoreAndResume(t, site, bank, func() {
			output, status := rig.Run(t, rig.Binary(t), site.Env, "backup", backup)
			rig.Equal(t, output, status, 0)
			output, _ = rig.Run(t, rig.Binary(t), site.Env, "backup", backup)
			rig.Contains(t, output, "exists already")
		}, func() {
			rig.Must(t, os.RemoveAll(site.Data))
			rig.Must(t, os.Mkdir(site.Data, 0o700))
			rig.Must(t, os.Rename(backup, site.Data+"/journal.db"))
		})
	})
	t.Run("postgresql", func(t *testing.T) {
		t.Parallel()
		server, bank := rig.StartPostgres(t), rig.NewBank(t)
		site := rig.NewSite(t, append(append(bank.Env(), rig.NewQueues(t, rig.AMQP(t)).Env()...), bank.LookUpEnv(), "REMESSA_DATABASE_URL="+server.URL)...)
		run := func(name string, args ...string) {
			output, err := server.Command(name, args...).CombinedOutput()
			rig.Equal(t, string(output), fmt.Sprint(err), "<nil>")
		}
		restoreAndResume(t, site, bank, func() { run("pg_dump", "-Fc", "-f", "backup.dump", server.URL) }, func() {
			run("pg_restore", "--clean", "--if-exists", "--single-transaction", "-d", server.URL, "backup.dump")
			output, status := rig.Run(t, rig.Binary(t), site.Env, "restored")
			rig.Equal(t, output, status, 0)
		})
	})
}

func restoreAndResume(t *testing.T, site *rig.Site, bank *rig.Bank, backUp, restore func()) {
	t.Helper()
	daemon := site.Start(rig.Binary(t))
	daemon.Act(http.StatusOK, "/pause")
	orders := pixes(1, 3)
	before := daemon.Submit(rig.Remessa(t, 1, orders...))
	backUp()

	// After the backup: one payment is cancelled, two are paid, and so is a new batch.
	orders[2].Action = cnab.Cancel
	since := [][]byte{rig.Remessa(t, 2, orders[2]), rig.Remessa(t, 3, pixes(4, 2)...)}
	var forgotten string
	for _, file := range since {
		forgotten = daemon.Submit(file)
	}
	daemon.Act(http.StatusOK, "/resume")
	daemon.AwaitCounts(before, "settled=2 cancelled=1")
	daemon.AwaitCounts(forgotten, "settled=2")
	oldNumber := daemon.Payments(forgotten)[0].BankReference
	daemon.Stop()

	restore()
	calls := fmt.Sprint(bank.Calls())
	daemon = site.Start(rig.Binary(t))
	rig.Contains(t, daemon.Get("/status"), "restored from a backup")
	for _, file := range since {
		daemon.Submit(file)
	}
	daemon.AwaitCounts(before, "settled=2 cancelled=1")
	daemon.AwaitCounts(forgotten, "settled=2")
	rig.Equal(t, "calls while paused", fmt.Sprint(bank.Calls()), calls)
	rig.Equal(t, "a forgotten nosso número is given out again", strings.Compare(daemon.Payments(forgotten)[0].BankReference, oldNumber), 1)

	daemon.Act(http.StatusOK, "/resume")
	daemon.AwaitCounts(daemon.Submit(rig.Remessa(t, 4, pixes(6, 1)...)), "settled=1")
	bank.RequirePaidOnce(t, 5)
}
