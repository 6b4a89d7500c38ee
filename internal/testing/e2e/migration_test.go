package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestAKillInMidMigrationLosesNothing(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	for _, database := range rig.Databases {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			old, binary := rig.NewFormat1(t, database), rig.Binary(t, "-tags=crashpoints")
			// This runs on the real clock, so retention must not purge the old batches as the years pass.
			site := rig.NewSite(t, append(old.Env, "REMESSA_ROLES=ingest", "REMESSA_RETENTION_DAYS=36500")...)
			for _, converted := range []int{1, 7, len(old.Batches)} {
				doomed := site.Spawn(binary, nil, fmt.Sprint("CRASH_AT=", crashpoint.InMigration, ":", converted))
				rig.Equal(t, "it came up", doomed.AwaitUp(), false)
				rig.Contains(t, doomed.Log.String(), "migrating the journal", "crashing at")
			}
			daemon := site.Start(binary)
			old.RequireUnchanged(daemon.Client)
			daemon.Stop()

			daemon = site.Start(binary, "REMESSA_ROLES=ingest,worker")
			daemon.AwaitCounts(old.Batches[len(old.Batches)-1].Batch.BatchID, "settled=3")
			paid := old.Bank.Paid()
			rig.Equal(t, "what was queued, and what was paid already", fmt.Sprint(paid["R70"], paid["R71"], paid["R72"], paid["R17"]), "[1070] [1071] [1072] []")
		})
	}
}

func TestAMigrationDoesNotDeadlockWithOldWriters(t *testing.T) {
	t.Parallel()
	// Format 1 begins every write with a statement like this.
	const lockHead = `SELECT revision, sealed_through FROM journal FOR UPDATE`
	old, ctx := rig.NewFormat1(t, "postgres"), t.Context()
	connect := func() *pgx.Conn {
		connection, err := pgx.Connect(ctx, old.URL)
		rig.Must(t, err)
		t.Cleanup(func() { _ = connection.Close(context.WithoutCancel(ctx)) })
		return connection
	}
	writer, nextWriter, observer := connect(), connect(), connect()
	awaitWaiters := func(want int) {
		rig.Await(t, "connections to wait for the journal", func() (int, bool) {
			var n int
			rig.Must(t, observer.QueryRow(ctx, `SELECT COUNT(DISTINCT pid) FROM pg_locks
				WHERE relation = 'journal'::regclass AND cardinality(pg_blocking_pids(pid)) > 0`).Scan(&n))
			return n, n == want
		})
	}

	_, err := writer.Exec(ctx, "BEGIN; "+lockHead)
	rig.Must(t, err)
	daemon := rig.NewSite(t, old.Env...).Spawn(rig.Binary(t), nil)
	awaitWaiters(1)
	refused := make(chan error, 1)
	go func() {
		_, err := nextWriter.Exec(ctx, lockHead)
		refused <- err
	}()
	awaitWaiters(2)
	_, err = writer.Exec(ctx, "COMMIT")
	rig.Must(t, err)

	rig.Contains(t, fmt.Sprint(<-refused), `"sealed_through" does not exist`)
	rig.Equal(t, "the daemon came up", daemon.AwaitUp(), true)
}
