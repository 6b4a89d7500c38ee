// Package throttle slows down whoever guesses at passwords, codes or tokens. Failures count against
// where they come from, and never against an account alone, so that a stranger cannot lock anyone out.
package throttle

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"github.com/remessa/remessa/message"
)

// maxCounts bounds the memory, at a few megabytes.
const maxCounts = 50_000

// An allowance is so many failures at once, and then one for each interval.
type allowance struct {
	burst    int
	interval time.Duration
}

var (
	perAddress = allowance{30, 10 * time.Second}
	perAccount = allowance{5, time.Minute}
	// Failures are reported up to these, so that they cannot flood a log or the audit trail.
	reportsPerAddress = allowance{10, 10 * time.Minute}
	reportsInAll      = allowance{100, time.Minute}
)

// An Attempt is one try at a secret.
type Attempt struct {
	From netip.Addr
	// Account is whose secret is tried, as it was typed. It is empty for a token.
	Account string
	// Device names a browser that has proved that it signed in to the account before. Its
	// failures are counted apart, so that strangers who share its address cannot lock it out.
	Device string
}

// A Refusal says that there have been too many failures.
type Refusal struct{ Wait time.Duration }

// Seconds is the wait, rounded up.
func (r *Refusal) Seconds() int { return int((r.Wait + time.Second - 1) / time.Second) }

// Message implements [message.Carrier].
func (r *Refusal) Message() message.Message {
	return message.New("there have been too many wrong attempts: try again in %d s", r.Seconds())
}

func (r *Refusal) Error() string { return r.Message().String() }

// A Throttle counts the failures that one process sees. The zero value is ready for use.
type Throttle struct {
	mu sync.Mutex
	// forgivenAt is when each count will be back at zero.
	forgivenAt map[count]time.Time
	unreported int
}

// A count is of the failures from one source, against one allowance.
type count struct {
	allowance
	source uint64
}

var seed = maphash.MakeSeed()

// counts hashes the source, since a stranger chooses how long an account's name is.
func (a Attempt) counts() []count {
	if a.Device != "" {
		return []count{{perAccount, maphash.Comparable(seed, Attempt{Account: a.Account, Device: a.Device})}}
	}
	counts := []count{{perAddress, a.network()}}
	if a.Account != "" {
		counts = append(counts, count{perAccount, maphash.String(seed, a.Account) ^ a.network()})
	}
	return counts
}

// network stands for the address. With IPv6, one subscriber has a whole /64.
func (a Attempt) network() uint64 {
	address := a.From.Unmap()
	if address.Is6() {
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return maphash.Comparable(seed, address)
}

// Begin returns a [*Refusal] if the secret must not be checked yet. Otherwise it counts the attempt
// as a failure until [Throttle.Forgive] is called, so that guesses sent all at once count too.
func (t *Throttle) Begin(a Attempt) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wait := t.take(a.counts()...); wait > 0 {
		return &Refusal{wait}
	}
	return nil
}

// Forgive takes back an attempt that began and turned out right. Earlier failures still count.
func (t *Throttle) Forgive(a Attempt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range a.counts() {
		if at, counted := t.forgivenAt[c]; counted {
			t.forgivenAt[c] = at.Add(-c.interval)
		}
	}
}

// Report says whether a failure is to be logged and recorded, and if so, how many before it were not.
func (t *Throttle) Report(a Attempt) (report bool, unreported int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.take(count{reportsPerAddress, a.network()}, count{allowance: reportsInAll}) > 0 {
		t.unreported++
		return false, 0
	}
	unreported, t.unreported = t.unreported, 0
	return true, unreported
}

// take adds a failure to all of the counts, or to none if it returns a time to wait.
func (t *Throttle) take(counts ...count) (wait time.Duration) {
	now := time.Now()
	owed := func(c count) time.Duration { return max(t.forgivenAt[c].Sub(now), 0) }
	for _, c := range counts {
		wait = max(wait, owed(c)-time.Duration(c.burst-1)*c.interval)
	}
	if wait > 0 {
		return wait
	}
	t.makeRoom(now)
	for _, c := range counts {
		t.forgivenAt[c] = now.Add(owed(c) + c.interval)
	}
	return 0
}

// makeRoom drops the counts that are back at zero. If most are not, it drops others at random.
func (t *Throttle) makeRoom(now time.Time) {
	if t.forgivenAt == nil {
		t.forgivenAt = map[count]time.Time{}
	}
	if len(t.forgivenAt) < maxCounts {
		return
	}
	for c, at := range t.forgivenAt {
		if at.Before(now) {
			delete(t.forgivenAt, c)
		}
	}
	for c := range t.forgivenAt {
		if len(t.forgivenAt) > maxCounts*9/10 && c.allowance != reportsInAll {
			delete(t.forgivenAt, c)
		}
	}
}
