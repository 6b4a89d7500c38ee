// Package model simulates people using the real journal, stager, worker and operator
// service: a payer who exports payroll runs and corrects them, operators, and a bank. It
// knows what each payee is owed, and checks that nobody is paid twice or forgotten.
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
	histories  = flag.Int("histories", rig.Size(shortRun, 10*shortRun), "how many histories to play")
	firstSeed  = flag.Uint64("seed", rig.Seed(), "the seed of the first history, by default from the commit; the others follow in sequence")
	onPostgres = rig.DatabaseFlag("where the journals are")
)

const failuresShown = 5

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // The heap is tiny, and would be collected many times in each history.
	os.Exit(rig.Main(m))
}

func TestHistories(t *testing.T) {
	reached := playHistories(t, *firstSeed, *histories)
	if *histories >= longRun {
		requireReached(t, reached, *histories)
	}
}

// A short run from any one seed may miss an event by chance, so this one's seeds are fixed.
func TestAShortRunReachesEveryCommonEvent(t *testing.T) {
	requireReached(t, playHistories(t, 1, shortRun), shortRun)
}

// playHistories returns how often each event was reached.
func playHistories(t *testing.T, firstSeed uint64, histories int) map[event]int {
	t.Helper()
	var (
		mu               sync.Mutex
		reached          = map[event]int{}
		played, failures atomic.Int64
		players          sync.WaitGroup
	)
	began := time.Now()
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for n := played.Add(1); n <= int64(histories) && failures.Load() < failuresShown; n = played.Add(1) {
				w := newWorld(t, firstSeed+uint64(n)-1)
				if broken := w.play(w.drawHistory); broken != nil {
					failures.Add(1)
					t.Error(w.report(broken))
				} else if histories == 1 {
					t.Log(w.told())
				}
				mu.Lock()
				for kind, count := range w.reached {
					reached[kind] += count
				}
				mu.Unlock()
			}
		})
	}
	players.Wait()
	if t.Failed() {
		t.FailNow()
	}
	t.Logf("%d histories from seed %d in %s, on %d cores", histories, firstSeed, time.Since(began).Round(time.Millisecond), runtime.GOMAXPROCS(0))
	return reached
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

// drawHistory plays some days of one company, and then lets everything run to its end.
func (w *world) drawHistory() {
	w.bank.troubled = true
	w.drawPayrolls()
	w.exportNextRun()
	steps := []func(){
		w.exportNextRun,
		w.exportAgain, w.exportAgain, w.exportAgain,
		w.instruct, w.instruct,
		w.operate, w.operate, w.operate, w.operate, w.operate, w.returnToPage,
		w.send, w.send, w.passDays, w.passDays,
		w.lateStatusUpdate,
	}
	count := 8 + w.rand.IntN(10)
	backupAt, restoreAt := -1, -1
	if w.chance(40) {
		backupAt = w.rand.IntN(count - 3)
		restoreAt = min(backupAt+2+w.rand.IntN(7), count-1)
	}
	for i := range count {
		if i == backupAt {
			w.backUp()
		}
		pick(w, steps)()
		if i == restoreAt {
			w.restore()
		}
	}
	w.finish()
}
