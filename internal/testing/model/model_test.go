// Package model simulates people using the real journal, stager, worker and operator
// service: a payer who exports payroll runs and corrects them, operators, and a bank. It
// knows what each payee is owed, and checks that nobody is paid twice or forgotten.
//
// It also requires that every unpaid debt is visible, that nothing goes out without the approval it needs, that
// a preview says what staging then does, and that another customer who sends the same files changes nothing. It
// draws no QR codes. Without -strict, the test fails only if more than one history in 100, plus three, has an
// unexplained double payment.
//
//	go test ./internal/testing/model -run 'TestHistories$' -histories 100000 -timeout 0
//	go test ./internal/testing/model -run 'TestHistories$' -histories 1 -seed 1234 -v
package model

import (
	"flag"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

var (
	histories     = flag.Int("histories", rig.Size(30, 60), "how many histories to play")
	firstSeed     = flag.Uint64("seed", rig.Seed(), "the seed of the first history, by default from the commit; the others follow in sequence")
	strict        = flag.Bool("strict", false, "fail at any unexplained double payment, and print its story")
	failuresShown = flag.Int64("failures", 5, "stop after this many histories have failed")
	onPostgres    = rig.DatabaseFlag("where the journals are")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // The heap is tiny, and would be collected many times in each history.
	os.Exit(rig.Main(m))
}

func TestHistories(t *testing.T) {
	sum := playHistories(t, *firstSeed, *histories, *strict)
	// A new seed may still meet a rare miss in the rule for repeats, or a cause that is not listed. More is a regression.
	if missed, most := sum.historiesUnexplained, 3+*histories/100; missed > most {
		t.Errorf("%d histories have an unexplained double payment, and at most %d may: -strict prints them", missed, most)
	}
	if *histories >= longRun {
		requireReached(t, sum.reached, *histories)
	}
}

// pinned is what the first histories come to. A change that moves a figure should say why.
const pinned = `60 histories, 1398 debts
paid twice: 3, it looked like the next run
held needlessly: 313 of 1419 lines owed in a run's first export
held needlessly: 87 of 204 lines owed in a later export
`

// The seeds are fixed, so that the counts can be pinned, and no event is missed by chance.
func TestDoublePaymentsAndNeedlessHoldsArePinned(t *testing.T) {
	sum := playHistories(t, 1, pinnedRun, true)
	requireReached(t, sum.reached, pinnedRun)
	if got := sum.String(); got != pinned {
		t.Errorf("the histories came to\n%s\nand not to\n%s", got, pinned)
	}
}

func playHistories(t *testing.T, firstSeed uint64, histories int, strict bool) *tally {
	t.Helper()
	var (
		mu               sync.Mutex
		sum              = newTally()
		played, failures atomic.Int64
		players          sync.WaitGroup
	)
	began := time.Now()
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for n := played.Add(1); n <= int64(histories) && failures.Load() < *failuresShown; n = played.Add(1) {
				w := newWorld(t, firstSeed+uint64(n)-1)
				w.countsMissedRepeats = !strict
				if broken := w.play(w.drawHistory); broken != nil {
					failures.Add(1)
					t.Error(w.shrink(broken))
				} else if histories == 1 {
					t.Log(w.told())
				}
				mu.Lock()
				sum.add(&w.tally)
				sum.historiesUnexplained += min(w.paidTwice[unexplained], 1)
				mu.Unlock()
			}
		})
	}
	players.Wait()
	t.Logf("from seed %d, in %s on %d cores: %s", firstSeed, time.Since(began).Round(time.Millisecond), runtime.GOMAXPROCS(0), &sum)
	if t.Failed() {
		t.FailNow()
	}
	return &sum
}

func requireReached(t *testing.T, reached map[event]int, histories int) {
	t.Helper()
	for kind, within := range reachedWithin {
		t.Logf("%7d %s", reached[kind], kind)
		if reached[kind] == 0 && histories >= within {
			t.Errorf("no history reached: %s", kind)
		}
	}
}

// TestHistoriesOnPostgreSQL plays a few, up to the first with a restore. -database plays all of them there.
func TestHistoriesOnPostgreSQL(t *testing.T) {
	const atLeast = 4
	for seed, restores := uint64(1), 0; seed <= atLeast || restores == 0; seed++ {
		w := newWorld(t, seed)
		w.onPostgres = true
		if broken := w.play(w.drawHistory); broken != nil {
			t.Fatal(w.report(broken))
		}
		restores += w.reached[restoredAsking] + w.reached[restoredBlind]
	}
}
