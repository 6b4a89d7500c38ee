package system

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

func setStandby(t *testing.T, server *rig.Postgres, name string) {
	t.Helper()
	rig.Must(t, rig.Exec(server.URL, "ALTER SYSTEM SET synchronous_standby_names = '"+name+"'"))
	rig.Must(t, rig.Exec(server.URL, "SELECT pg_reload_conf()"))
}

// cancelWaitsForStandby does at once what the driver does after its timeout. A commit
// whose wait is cancelled stands, and is visible, on the primary alone.
func cancelWaitsForStandby(t *testing.T, server *rig.Postgres) (cancelled *atomic.Int64) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.URL)
	rig.Must(t, err)
	cancelled = new(atomic.Int64)
	var done sync.WaitGroup
	t.Cleanup(done.Wait)
	done.Go(func() {
		ctx := context.WithoutCancel(t.Context())
		defer conn.Close(ctx)
		for loop.Sleep(t.Context(), 10*time.Millisecond) {
			tag, _ := conn.Exec(ctx, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
			cancelled.Add(tag.RowsAffected())
		}
	})
	return cancelled
}

func TestStandby_NothingReliesOnACommitThatItMayLack(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), rig.StartPostgres(t)
	w := newWorld(t, newClock(), "REMESSA_DATABASE_URL="+server.URL)
	file := rig.Remessa(t, 1, rig.Pix(1, tomorrow))
	id := w.Submit(file)
	w.AwaitCounts(id, "scheduled=1")
	w.Act(http.StatusOK, "/remittances/"+id+"/cancel")
	j, err := journal.Open(ctx, journal.Location{URL: server.URL}, journal.Options{Sandbox: true, OwnWebhook: true, Now: w.clock.Now})
	rig.Must(t, err)
	defer func() { _ = j.Close() }()
	blob, err := j.StoreBlob(ctx, func(io.Writer) error { return nil })
	rig.Must(t, err)

	cancelled := cancelWaitsForStandby(t, server)
	setStandby(t, server, "absent")
	_ = rig.Await(t, "commits to wait for the standby", func() (error, bool) { return j.Check(ctx), cancelled.Load() > 0 })

	w.Do(http.StatusServiceUnavailable, http.MethodPost, "/remittances", file)
	for _, body := range []string{`{"reason": "again"}`, `{"reason": "again", "requestId": "r1"}`} {
		reply, err := w.Try(http.MethodPost, "/remittances/"+id+"/cancel", []byte(body))
		rig.Must(t, err)
		rig.Equal(t, "a repeated action fails", reply.Status >= http.StatusInternalServerError, true)
	}
	// This is how a payment is claimed. The worker calls the rail only if there is no error.
	_, err = j.Change(ctx, 1, func(*payment.Entry, *account.Controls) error { return nil })
	rig.Contains(t, fmt.Sprint(err), "standby")

	// These two commit on the primary alone. The daemon delivers neither, having no such customer and no endpoint.
	rig.Contains(t, fmt.Sprint(j.AddAnswer(ctx, &outbound.Answer{Name: "a.txt", Customer: "acme", Content: blob})), "standby")
	rig.Contains(t, fmt.Sprint(j.AddRejection(ctx, account.Institution, outbound.Rejection{}, w.clock.Now())), "standby")
	_, err = j.UndeliveredTo(ctx, "acme", 1)
	rig.Contains(t, fmt.Sprint(err), "standby")
	_, err = j.NextWebhook(ctx, account.Institution, w.clock.Now())
	rig.Contains(t, fmt.Sprint(err), "standby")

	setStandby(t, server, "")
	_ = rig.Await(t, "commits to succeed", func() (error, bool) {
		err := j.Check(ctx)
		return err, err == nil
	})
	rig.Equal(t, "the replay", w.Submit(file), id)
}
