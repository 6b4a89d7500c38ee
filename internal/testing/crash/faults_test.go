package crash

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/testing/rig"
)

// A fault breaks something, and then repairs it, while work is under way.
type fault struct {
	name string
	// weight is how often it is drawn, once every fault has struck.
	weight int
	strike func(r *run, size int)
}

// injectFaults injects every fault once, and then at random until there have
// been enough kills and payments.
func (r *run) injectFaults(kills, paymentsPerKill int) {
	var drawn []fault
	for _, f := range r.faults {
		for range f.weight {
			drawn = append(drawn, f)
		}
	}
	order, start := r.random.Perm(len(r.faults)), time.Now()
	for len(order) > 0 || r.kills < kills || len(r.payments) < kills*paymentsPerKill {
		f := drawn[r.random.IntN(len(drawn))]
		if len(order) > 0 {
			f, order = r.faults[order[0]], order[1:]
		}
		r.feed(paymentsPerKill)
		f.strike(r, paymentsPerKill)
		r.struck[f.name]++
	}
	r.t.Logf("%d kills and %d payments in %d batches, in %s: %v", r.kills, len(r.payments), r.batches, time.Since(start).Round(time.Second), r.struck)
}

func (r *run) kill(node int) {
	r.nodes[node].Kill()
	r.kills++
}

// A step is a point to die at.
type step struct {
	point crashpoint.Point
	// visits bounds which visit to the point is fatal.
	visits int
}

var railSteps = []step{
	{crashpoint.FileClaimed, 1}, {crashpoint.BatchStored, 1}, {crashpoint.InRetorno, 5},
	{crashpoint.Confirmed, 30}, {crashpoint.RailResponded, 30}, {crashpoint.Recorded, 30},
}

func killFaults(steps []step) []fault {
	faults := []fault{{"SIGKILL at random", 200, func(r *run, size int) {
		r.linger(200*time.Millisecond + time.Duration(size)*time.Millisecond)
		node := r.random.IntN(len(r.nodes))
		r.kill(node)
		r.spawn(node)
	}}}
	for _, step := range steps {
		faults = append(faults, fault{"SIGKILL at " + string(step.point), 20, func(r *run, _ int) { r.crashAt(step.point, step.visits) }})
	}
	return faults
}

// crashAt restarts the first node armed, and feeds it until it gets there.
func (r *run) crashAt(point crashpoint.Point, visits int) {
	r.kill(0)
	r.spawn(0, fmt.Sprintf("CRASH_AT=%s:%d", point, 1+r.random.IntN(visits)))
	victim := r.nodes[0]
	for giveUp := time.After(rig.WaitTimeout); ; {
		select {
		case <-victim.Ended:
			rig.Contains(r.t, victim.Log.String(), "crashing at "+string(point))
			r.kills++
			r.spawn(0)
			return
		case <-giveUp:
			r.t.Fatalf("the node never reached %s", point)
		case <-time.After(150 * time.Millisecond):
			r.feed(10)
		}
	}
}

// outage is how long a server stays away. In the long run it may outlast every time-out.
func outage() time.Duration {
	if *long {
		return 30 * time.Second
	}
	return 2 * time.Second
}

// during makes a fault out of a function that injects it and one that repairs it.
func during(name string, inject, repair func(*run)) fault {
	return fault{name, 1, func(r *run, size int) {
		r.linger(300 * time.Millisecond)
		inject(r)
		r.feed(size)
		r.linger(outage())
		repair(r)
	}}
}

func (r *run) useServers() {
	rabbit, postgres := rig.StartRabbit(r.t), rig.StartPostgres(r.t)
	toRabbit, toPostgres := rig.NewProxy(r.t, rabbit.Address), rig.NewProxy(r.t, postgres.Address)
	r.queues = rig.NewQueues(r.t, rabbit.URL)
	r.site.Env = append(r.site.Env, "REMESSA_AMQP_PREFIX="+r.queues.Prefix,
		"REMESSA_AMQP_URL="+strings.Replace(rabbit.URL, rabbit.Address, toRabbit.Address, 1),
		"REMESSA_DATABASE_URL="+rig.Delayed(r.t, strings.Replace(postgres.URL, postgres.Address, toPostgres.Address, 1), *delay))
	must := func(do func() error) func(*run) { return func(r *run) { rig.Must(r.t, do()) } }
	just := func(do func()) func(*run) { return func(*run) { do() } }
	destroy := func(name string, do func(*amqp.Channel, string)) fault {
		return fault{name, 2, func(r *run, _ int) {
			r.linger(200 * time.Millisecond)
			for _, lane := range broker.Lanes {
				r.queues.With(func(ch *amqp.Channel) { do(ch, r.queues.Prefix+"."+lane.String()) })
			}
			r.wipes = append(r.wipes, time.Now())
		}}
	}

	r.faults = append(r.faults,
		during("RabbitMQ killed", just(rabbit.Kill), must(rabbit.Start)),
		during("RabbitMQ's memory alarm", must(func() error { return rabbit.SetMemoryAlarm(true) }), must(func() error { return rabbit.SetMemoryAlarm(false) })),
		during("RabbitMQ cut", just(toRabbit.Cut), just(toRabbit.Restore)),
		during("RabbitMQ stalled", just(toRabbit.Stall), just(toRabbit.Restore)),
		// A queue that another fault has just deleted is no failure of this one.
		destroy("queue purged", func(ch *amqp.Channel, queue string) { _, _ = ch.QueuePurge(queue, false) }),
		destroy("queue deleted", func(ch *amqp.Channel, queue string) { _, _ = ch.QueueDelete(queue, false, false, false) }),
		during("PostgreSQL crashed", just(postgres.Crash), must(postgres.Start)),
		during("PostgreSQL cut", just(toPostgres.Cut), just(toPostgres.Restore)),
		during("PostgreSQL stalled", just(toPostgres.Stall), just(toPostgres.Restore)),
		fault{"a node lost with its disk", 3, func(r *run, _ int) {
			r.linger(300 * time.Millisecond)
			r.kill(0)
			r.wipe(0)
			r.spawn(0)
		}},
		fault{"SIGSTOP past a lease", 1, func(r *run, size int) {
			r.linger(200 * time.Millisecond)
			r.nodes[0].Signal(syscall.SIGSTOP)
			r.feed(size)
			time.Sleep(12 * time.Second) // The freeze itself: a lease lasts ten seconds.
			r.nodes[0].Signal(syscall.SIGCONT)
		}},
	)
}

func (r *run) useSmallDisks() {
	data, outbox := rig.MountDisk(r.t, r.site.Data), rig.MountDisk(r.t, r.site.Outbox)
	full := func(name string, disk *rig.Disk, noticed func(*run)) fault {
		return fault{name, 20, func(r *run, size int) {
			r.linger(100 * time.Millisecond)
			disk.Fill()
			r.feed(size)
			noticed(r)
			disk.Free()
		}}
	}
	r.faults = append(r.faults[:1],
		full("data folder full", data, func(r *run) {
			r.nodes[0].Do(http.StatusServiceUnavailable, http.MethodPost, "/remittances", r.senders[0].files[0])
			r.senders[0].drop(r.senders[0].files[0])
			r.nodes[0].Log.Await(r.t, "the disk is nearly full")
			rig.Contains(r.t, r.nodes[0].AwaitStatus("/health", http.StatusServiceUnavailable), "the journal cannot be written")
		}),
		full("outbox full", outbox, func(r *run) {
			rig.Contains(r.t, r.nodes[0].AwaitStatus("/health", http.StatusServiceUnavailable), "the outbox cannot be written")
		}))
}
