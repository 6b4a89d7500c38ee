// Package system tests the wired daemon inside the test's process, on a clock that the tests move.
package system

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/cli"
	"github.com/remessa/remessa/internal/daemon"

	"go.uber.org/goleak"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/inbox"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// exitProblems is the status of a command that was refused, or that found problems.
const exitProblems = 1

type rigMain struct{ *testing.M }

func (m rigMain) Run() int {
	defer stopChromium()
	return rig.Main(m.M)
}

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(rigMain{m},
		// fasthttp's clock never stops, and its pool's cleaner sleeps for ten seconds.
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.updateServerDate.func1"),
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"))
}

// Every test starts on a Tuesday morning.
const (
	today    cnab.Date = "2027-01-05"
	tomorrow cnab.Date = "2027-01-06"
)

func newClock() *rig.Clock {
	clock := &rig.Clock{}
	clock.Set(string(today) + " 10:00")
	return clock
}

// A world is a site with a daemon running on it.
type world struct {
	*rig.Site
	rig.Client
	t      *testing.T
	clock  *rig.Clock
	timing inbox.Timing
	log    *rig.Log
	// printed is what the daemon has written for whoever started it.
	printed bytes.Buffer
	stop    func()
	files   int
}

func newWorld(t *testing.T, clock *rig.Clock, env ...string) *world {
	t.Helper()
	w := &world{
		Site: rig.NewSite(t, env...), Client: rig.Client{T: t, Token: rig.Token}, t: t, clock: clock, log: &rig.Log{},
		timing: inbox.Timing{Faulty: 20 * time.Millisecond, Short: time.Hour, Rescan: 100 * time.Millisecond},
		stop:   func() {},
	}
	w.restart()
	t.Cleanup(func() {
		w.stop()
		if t.Failed() {
			log := w.log.String()
			t.Logf("the end of the log:\n%s", log[max(0, len(log)-1500):])
		}
	})
	return w
}

// withBank returns a world on the http rail.
func withBank(t *testing.T, env ...string) (*world, *rig.Bank) {
	t.Helper()
	bank := rig.NewBank(t)
	return newWorld(t, newClock(), slices.Concat(bank.Env(), env)...), bank
}

func (w *world) restart(env ...string) {
	w.t.Helper()
	w.stop()
	w.Env = append(w.Env, env...)
	c := daemon.ReadConfig(w.Env)
	rig.Must(w.t, c.Validate())
	ctx, cancel := context.WithCancel(context.Background())
	d, err := daemon.New(ctx, c, w.timing, w.clock.Now, slog.New(slog.NewTextHandler(w.log, nil)))
	if err != nil {
		cancel()
		w.t.Fatal(err)
	}
	rig.Must(w.t, d.InviteFirstAdministrator(ctx, &w.printed))
	stopped := make(chan error)
	go func() { stopped <- d.Run(ctx) }()
	w.URL = "http://" + d.Addr()
	w.stop = sync.OnceFunc(func() {
		cancel()
		rig.Must(w.t, <-stopped)
	})
}

// send posts a file with a new NSA, and waits for its counts.
func (w *world) send(counts string, orders ...cnab.Order) (id string, payments []view.Payment) {
	w.t.Helper()
	w.files++
	id = w.Submit(rig.Remessa(w.t, w.files, orders...))
	w.AwaitCounts(id, counts)
	return id, w.Payments(id)
}

// retorno waits for a batch's nth retorno.
func (w *world) retorno(id string, n int) []rig.RetornoOrder {
	w.t.Helper()
	return rig.ParseRetorno(w.t, w.AwaitAnswer(id, ".ret", n))
}

func (w *world) payment(p view.Payment) view.Payment {
	w.t.Helper()
	return rig.Decode[view.Payment](w.t, w.Get(pathOf(p)))
}

// awaitPayment waits until a payment is as wanted.
func (w *world) awaitPayment(p view.Payment, what string, is func(view.Payment) bool) {
	w.t.Helper()
	rig.Await(w.t, "a payment to be "+what, func() (view.Payment, bool) {
		now := w.payment(p)
		return now, is(now)
	})
}

func pathOf(p view.Payment) string { return "/payments/" + p.PaymentID.String() }

// command runs the command line against the daemon.
func (w *world) command(args ...string) (output string, status int) {
	var out bytes.Buffer
	status = cli.Run(w.t.Context(), args, append(slices.Clone(w.Env), "REMESSA_URL="+w.URL), &out, &out)
	return out.String(), status
}
