package throttle

import (
	"errors"
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

var office, home = netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1")

// allowed counts how many of n wrong attempts may be checked.
func allowed(th *Throttle, n int, attempt func(i int) Attempt) (count int) {
	for i := range n {
		if th.Begin(attempt(i)) == nil {
			count++
		}
	}
	return count
}

func always(a Attempt) func(int) Attempt { return func(int) Attempt { return a } }

func TestGuessesAreLimitedAndLockNobodyElseOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var th Throttle
		for _, step := range []struct {
			what    string
			attempt func(int) Attempt
			want    int
		}{
			{"one account from one address", always(Attempt{From: office, Account: "ana"}), 5},
			{"other accounts from there", func(i int) Attempt { return Attempt{From: office, Account: strconv.Itoa(i)} }, 25},
			{"a token from there", always(Attempt{From: office}), 0},
			{"her own browser there", always(Attempt{From: office, Account: "ana", Device: "laptop"}), 5},
			{"her account from elsewhere", always(Attempt{From: home, Account: "ana"}), 5},
			{"another address of that /64", always(Attempt{From: home.Next(), Account: "ana"}), 0},
		} {
			if got := allowed(&th, 100, step.attempt); got != step.want {
				t.Errorf("%s: %d were checked, want %d", step.what, got, step.want)
			}
		}
		again := Attempt{From: office, Account: "ana"}
		refusal, refused := errors.AsType[*Refusal](th.Begin(again))
		if !refused || refusal.Seconds() != 60 {
			t.Fatalf("got %v, want a wait of a minute", refusal)
		}
		time.Sleep(refusal.Wait)
		if got := allowed(&th, 100, always(again)); got != 1 {
			t.Errorf("after the wait, %d were checked, want 1", got)
		}
	})
}

func TestRightAttemptsCostNothingAndExcuseNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var th Throttle
		ana := Attempt{From: office, Account: "ana"}
		allowed(&th, 3, always(ana))
		for range 100 {
			if err := th.Begin(ana); err != nil {
				t.Fatal(err)
			}
			th.Forgive(ana)
		}
		if got := allowed(&th, 100, always(ana)); got != 2 {
			t.Errorf("%d were checked, want the 2 that were left", got)
		}
	})
}

func TestAFloodFillsNeitherMemoryNorTheTrail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var th Throttle
		const flood = 3 * maxCounts
		from, reports := home, 0
		for i := range flood {
			from = netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)})
			_ = th.Begin(Attempt{From: from})
			if report, _ := th.Report(Attempt{From: from}); report {
				reports++
			}
		}
		if reports != 100 || len(th.forgivenAt) > maxCounts+2 {
			t.Errorf("%d reports and %d counts", reports, len(th.forgivenAt))
		}
		time.Sleep(time.Minute)
		if report, unreported := th.Report(Attempt{From: from}); !report || unreported != flood-100 {
			t.Errorf("the next report: %v, after %d unreported", report, unreported)
		}
	})
}
