package system

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// resetAt returns a server's URL by way of a link that resets the connection at the nth request.
func resetAt(t *testing.T, server string, n int64) (url string, requests *atomic.Int64) {
	t.Helper()
	link, requests := rig.NewLink(t, server, 0), new(atomic.Int64)
	link.Intercept(func([]byte) bool { return requests.Add(1) != n })
	return link.URL, requests
}

func TestBoot_OutlivesAResetConnection(t *testing.T) {
	t.Parallel()
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		database := rig.Database(t)
		w := newWorld(t, newClock(), "REMESSA_DATABASE_URL="+database)
		// The last of these resets comes after the boot has ended.
		for n, duringBoot := int64(1), true; duringBoot; n += 1 + n/4 {
			url, requests := resetAt(t, database, n)
			w.restart("REMESSA_DATABASE_URL=" + url)
			duringBoot = requests.Load() >= n && n < 200
			w.stop()
		}
		w.restart("REMESSA_DATABASE_URL=" + database)
		w.send("settled=1", rig.Pix(1, today))
	})
	// The client reports a reset at the second request as a wrong password, and at a later one as a forbidden vhost.
	for n := int64(1); n <= 4; n++ {
		t.Run(fmt.Sprint("RabbitMQ ", n), func(t *testing.T) {
			t.Parallel()
			url, _ := resetAt(t, rig.AMQP(t), n)
			w := newWorld(t, newClock(), append(rig.NewQueues(t, rig.AMQP(t)).Env(), "REMESSA_AMQP_URL="+url)...)
			w.send("settled=1", rig.Pix(1, today))
		})
	}
}
