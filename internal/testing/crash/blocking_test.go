package crash

import (
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/remessa/remessa/internal/testing/rig"
)

// useSharedServers is for a run that does the servers no harm. It returns the journal's URL.
func (r *run) useSharedServers() string {
	r.queues = rig.NewQueues(r.t, rig.AMQP(r.t))
	r.site.Env = append(r.site.Env, r.queues.Env()...)
	return rig.Database(r.t)
}

// startPair starts a node with the first URL, which is to fail, and one with the second.
func (r *run) startPair(victim, survivor string) {
	r.nodes = make([]*rig.Process, 2)
	r.spawn(0, "REMESSA_DATABASE_URL="+victim)
	r.spawn(1, "REMESSA_DATABASE_URL="+survivor)
}

func frozenInATransaction(t *testing.T) {
	t.Helper()
	r, name := newRun(t, binary(t), gateway), rig.Name()
	near := r.useSharedServers()
	r.startPair(rig.Delayed(t, near, farAway)+"&application_name="+name, near)
	victim, survivor := r.nodes[0], r.nodes[1]
	watcher, err := pgx.Connect(t.Context(), near)
	rig.Must(t, err)
	defer watcher.Close(t.Context())

	tries := 0
	rig.Await(t, "the node to freeze while it holds a lock", func() (locks int, held bool) {
		if tries++; tries%10 == 1 {
			r.senders[0].drop(r.compose(r.senders[0], 20, false))
		}
		victim.Signal(syscall.SIGSTOP)
		time.Sleep(2 * farAway) // What it had sent is carried out meanwhile.
		rig.Must(t, watcher.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity
			WHERE application_name = $1 AND backend_xid IS NOT NULL AND wait_event = 'ClientRead'`, name).Scan(&locks))
		if locks == 0 {
			victim.Signal(syscall.SIGCONT)
		}
		return locks, locks > 0
	})

	// The frozen node keeps the messages that it is given, so this batch cannot be required to settle yet.
	r.site.Drop("meanwhile.rem", r.compose(r.senders[0], 20, false))
	batch := survivor.AwaitFile("meanwhile.rem")
	rig.Await(t, "the other node to publish a batch", func() (int, bool) {
		b := survivor.Batch(batch)
		return b.Published, b.Published == b.Total
	})
	victim.Signal(syscall.SIGCONT)
	requireSound(t, r.check())
}

// cutInMidRequest is the harder case: PostgreSQL's time-out for an idle transaction does not run between the statements of a pipeline.
func cutInMidRequest(t *testing.T) {
	t.Helper()
	r := newRun(t, binary(t), gateway)
	near := r.useSharedServers()
	link := rig.NewLink(t, near, time.Millisecond)
	r.startPair(link.URL, rig.Delayed(t, near, time.Millisecond))

	r.nodes[1].Submit(r.compose(r.senders[0], 300, false))
	link.CutInMidRequest()
	rig.Await(t, "a request of several packets", func() (bool, bool) {
		r.senders[0].drop(r.compose(r.senders[0], 20, false))
		return false, link.IsCut()
	})
	r.kill(0)
	r.nodes = r.nodes[1:]
	requireSound(t, r.check())
}
