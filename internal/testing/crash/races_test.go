package crash

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

const (
	// farAway is long enough for a person's action to fit between a node's read and its write.
	farAway = 10 * time.Millisecond
	// raceSize is well above what the nodes prefetch, so that most of a batch is still on the queue to be copied.
	raceSize = 60
)

// A race is a run in which nothing fails, and nodes and people contend for the same payments.
// No call fails or times out, so a second call about a payment can only come of a second claim.
type race struct {
	*run
	gateway *rig.Bank
	// calls is locked to keep every call to the bank waiting.
	calls      sync.RWMutex
	violations []string
}

// nodesRace has two nodes far from PostgreSQL, which also write the reports, and one beside it, where people act.
func nodesRace(t *testing.T) {
	t.Helper()
	r := &race{gateway: rig.NewBank(t)}
	r.gateway.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		r.calls.RLock()
		defer r.calls.RUnlock()
		time.Sleep(2 * farAway) // The bank's own time, which keeps the near node from taking all the work.
		return false
	})
	r.run = newRun(t, binary(t), func(*testing.T) bank { return counting(r.gateway) })
	near := r.useSharedServers()
	r.site.Env = append(r.site.Env, "REMESSA_RAIL_TIMEOUT="+rig.WaitTimeout.String(), "REMESSA_WORKERS=3")
	far := "REMESSA_DATABASE_URL=" + rig.Delayed(t, near, farAway)
	r.nodes = make([]*rig.Process, 3)
	r.spawn(0, "REMESSA_DATABASE_URL="+near, "REMESSA_ROLES=worker", "REMESSA_WORKERS=1")
	r.spawn(1, far)
	r.spawn(2, far)

	for again := true; again; again = *long && len(r.payments) < *longPayments/50 {
		for _, act := range []func(batch string){r.cancelEach, r.cancelBatch, r.pauseBatch, r.pauseAll} {
			batch := r.submitWithCopies()
			act(batch)
			r.awaitNonePending(batch)
		}
	}
	violations := r.check()
	for key, calls := range r.gateway.Calls() {
		if calls > 1 {
			r.violate("%s was claimed %d times", key, calls)
		}
	}
	requireSound(t, append(r.violations, violations...))
}

func (r *race) violate(format string, args ...any) {
	r.violations = append(r.violations, fmt.Sprintf(format, args...))
}

// submitWithCopies returns a batch that is settling, with its messages three times in a row, so that they reach several nodes at once.
func (r *race) submitWithCopies() string {
	r.calls.Lock()
	defer r.calls.Unlock()
	batch := r.nodes[1].Submit(r.compose(r.senders[0], raceSize, false))
	rig.Await(r.t, "the batch to be published", func() (view.Batch, bool) {
		b := r.nodes[0].Batch(batch)
		return b, b.Published == b.Total
	})
	for _, lane := range broker.Lanes {
		r.queues.Multiply(lane.String(), 3)
	}
	return batch
}

// awaitProgress waits for outcomes, up to a number that the seed decides, so that an action meets the nodes at work.
func (r *race) awaitProgress(batch string) {
	pending := r.nodes[0].Batch(batch).Counts[payment.Pending]
	r.awaitPending(batch, max(0, pending-1-r.random.IntN(raceSize/4)))
}

func (r *race) awaitNonePending(batch string) { r.awaitPending(batch, 0) }

func (r *race) awaitPending(batch string, atMost int) {
	rig.Await(r.t, fmt.Sprint("at most ", atMost, " pending"), func() (int, bool) {
		pending := r.nodes[0].Batch(batch).Counts[payment.Pending]
		return pending, pending <= atMost
	})
}

func (r *race) actOnBatch(batch string, action payment.Action) (changed int) {
	return rig.Decode[operator.Result](r.t, r.nodes[0].Act(http.StatusOK, "/remittances/"+batch+"/"+string(action))).Changed.Count
}

// cancelEach keeps cancelling the payment that the nodes would claim next.
func (r *race) cancelEach(batch string) {
	for range raceSize / 4 {
		for _, p := range r.nodes[0].Payments(batch) {
			if p.State != payment.Pending || p.Sent {
				continue
			}
			reply, err := r.nodes[0].Try(http.MethodPost, "/payments/"+p.PaymentID.String()+"/cancel", []byte(`{"reason": "a test"}`))
			rig.Must(r.t, err)
			if reply.Status != http.StatusConflict {
				rig.Equal(r.t, "the status of a cancel", reply.Status, http.StatusOK)
				r.payments[numberOf(p.Reference)].cancelled = true
			}
			break
		}
		r.linger(2 * farAway)
	}
}

func (r *race) cancelBatch(batch string) {
	r.awaitProgress(batch)
	for _, p := range r.requireStopped(batch, payment.Cancel, payment.Cancelled) {
		r.payments[numberOf(p.Reference)].cancelled = true
	}
}

// pauseBatch also makes reports overlap settlement: one starts when nothing is in flight, and the resume comes while it is written.
func (r *race) pauseBatch(batch string) {
	for range 3 {
		r.awaitProgress(batch)
		r.requireStopped(batch, payment.Pause, payment.Held)
		r.linger(30 * farAway)
		r.actOnBatch(batch, payment.Resume)
	}
}

// requireStopped acts on a batch, and returns the payments that the action left in a state. They
// must be as many as it said, once the calls that were under way have ended, and unknown to the bank.
func (r *race) requireStopped(batch string, action payment.Action, state payment.State) (stopped []view.Payment) {
	changed := r.actOnBatch(batch, action)
	r.awaitNonePending(batch)
	calls := r.gateway.Calls()
	for _, p := range r.nodes[0].Payments(batch) {
		if p.State == state && calls[p.PaymentID.String()] == 0 {
			stopped = append(stopped, p)
		}
	}
	if len(stopped) != changed {
		r.violate("a %s stopped %d payments, and %d are %s and unknown to the bank", action, changed, len(stopped), state)
	}
	return stopped
}

// pauseAll requires that the bank hears of no payment that was unclaimed when the pause returned.
func (r *race) pauseAll(batch string) {
	r.awaitProgress(batch)
	r.nodes[0].Act(http.StatusOK, "/pause")
	atPause := r.nodes[0].Payments(batch)
	rig.Await(r.t, "the calls to end and the queue to empty", func() (int, bool) {
		busy := r.queues.Waiting()
		for _, p := range r.nodes[0].Payments(batch) {
			if p.Sent && p.State == payment.Pending {
				busy++
			}
		}
		return busy, busy == 0
	})
	calls := r.gateway.Calls()
	for _, p := range atPause {
		if !p.Sent && calls[p.PaymentID.String()] > 0 {
			r.violate("%s went to the bank after all sending was paused", p.Reference)
		}
	}
	r.nodes[0].Act(http.StatusOK, "/resume")
}
