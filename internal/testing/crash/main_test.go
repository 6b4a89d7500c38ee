// Package crash runs the real binary against a counting bank while killing
// it and its servers, and then checks the journal against the bank. docs/contributor/testing.md
// has the commands and the results.
//
// The bank now and then pays and drops its reply. Besides the kills, the tests lose or freeze nodes, crash and
// block the servers, purge queues, cut connections and fill disks. One checker then requires that each payment
// has exactly one outcome, and that counts and cents balance. For bank files it also requires that each payment
// reached its own account's bank once, and that no NSA was used twice.
//
// To show that the checker can fail, the suite builds faulty daemons and requires it to catch each: one with a
// new key for every call, one that acks before it records, and one that writes a missing staged file again.
package crash

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

var (
	seed         = flag.Uint64("seed", rig.Seed(), "what the faults are drawn from; the default comes from the commit")
	long         = flag.Bool("long", false, "run each test to -payments, with a kill for each 1,000 and longer outages")
	longPayments = flag.Int("payments", 500_000, "the size of each test's long run")
	longKills    = flag.Int("kills", 1_000, "the size of each long run of the hand-over")
	onPostgres   = rig.DatabaseFlag("the journal of one machine")
	delay        = flag.Duration("delay", time.Millisecond, "what is added to each round trip to PostgreSQL, for one machine and for several")
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

func binary(t *testing.T, flags ...string) string {
	t.Helper()
	return rig.Binary(t, append([]string{"-tags=crashpoints"}, flags...)...)
}

func requireSound(t *testing.T, violations []string) {
	t.Helper()
	if len(violations) > 0 {
		t.Fatalf("%d violations; the first:\n%s", len(violations), strings.Join(violations[:min(len(violations), 10)], "\n"))
	}
}

func requireCaught(t *testing.T, violations []string, want string) {
	t.Helper()
	i := slices.IndexFunc(violations, func(v string) bool { return strings.Contains(v, want) })
	if i < 0 {
		t.Fatalf("the checker did not find that a payment %s: %q", want, violations)
	}
	t.Logf("%d violations, such as: %s", len(violations), violations[i])
}

func scale() (kills, paymentsPerKill int) {
	if *long {
		return *longPayments / 1_000, 1_000
	}
	return 10, 40
}

func TestOneMachine(t *testing.T) {
	t.Parallel()
	r := newRun(t, binary(t), gateway)
	if *onPostgres {
		r.site.Env = append(r.site.Env, "REMESSA_DATABASE_URL="+rig.Delayed(t, rig.Database(t), *delay))
	}
	r.start(1)
	r.addCustomers()
	r.injectFaults(scale())
	requireSound(t, r.check())
}

func TestSeveralMachines(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	r := newRun(t, binary(t), gateway)
	r.useServers()
	r.start(2)
	r.addCustomers()
	r.injectFaults(scale())
	requireSound(t, r.check())
}

// TestContention runs its parts at once, whatever -parallel says, since they mostly wait.
func TestContention(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	var parts sync.WaitGroup
	parts.Go(func() { t.Run("nodes race", nodesRace) })
	parts.Go(func() { t.Run("a node frozen in a transaction blocks no other", frozenInATransaction) })
	parts.Go(func() { t.Run("a node cut off in mid-request blocks no other", cutInMidRequest) })
	parts.Wait()
}

func TestFullDisks(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	r := newRun(t, binary(t), gateway)
	r.useSmallDisks()
	r.start(1)
	r.injectFaults(2, 40)
	requireSound(t, r.check())
}

func TestARailWithNoIdempotencyKey(t *testing.T) {
	t.Parallel()
	r := newRun(t, binary(t), keyless)
	r.start(1)
	r.injectFaults(8, 20)
	requireSound(t, r.check())
}

func TestTheCheckerCatches(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	for _, c := range []struct{ name, file, sound, broken, violation string }{
		{
			"a new key for every call", "settlement/httprail/httprail.go",
			`"Idempotency-Key", request.Key()`, `"Idempotency-Key", request.Key()+request.Waited.String()`, "was paid 2 times",
		},
		{
			"an ack before the outcome is recorded", "internal/pipeline/pay/worker.go",
			`claim, err := w.claim(ctx, &next)`, `_ = next.Ack(); next.Ack = func() error { return nil }; next.DeadLetter = next.Ack; claim, err := w.claim(ctx, &next)`,
			"is not in the dead-letter queue",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, binary(t, slices.Concat(rig.Plain, []string{"-overlay=" + overlay(t, c.file, c.sound, c.broken)})...), gateway)
			r.start(1)
			r.injectFaults(0, 40)
			requireCaught(t, r.check(), c.violation)
		})
	}
}

// overlay breaks one line for the compiler alone.
func overlay(t *testing.T, file, sound, broken string) string {
	t.Helper()
	source, dir := string(rig.Read(t, rig.Root(), file)), t.TempDir()
	rig.Equal(t, fmt.Sprintf("times that %s has %q", file, sound), strings.Count(source, sound), 1)
	description, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(rig.Root(), file): dir + "/broken.go"}})
	rig.Must(t, err)
	rig.Must(t, os.WriteFile(dir+"/broken.go", []byte(strings.Replace(source, sound, broken, 1)), 0o600))
	rig.Must(t, os.WriteFile(dir+"/overlay.json", description, 0o600))
	return dir + "/overlay.json"
}
