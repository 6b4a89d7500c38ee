package main

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/inbox"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/daemon/retention"
	"github.com/remessa/remessa/internal/dispatch"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/report"
	"github.com/remessa/remessa/internal/report/outbox"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/console"
	"github.com/remessa/remessa/internal/web/metrics"
	"github.com/remessa/remessa/settlement"
)

// shutdownGrace is how long requests, and a stalled broker, may hold up shutdown.
const shutdownGrace = 10 * time.Second

// A daemon is every part, wired together.
type daemon struct {
	*resources
	config *config
	now    func() time.Time
	log    *slog.Logger

	rail     rail
	app      *fiber.App
	services []func(context.Context)
}

func newDaemon(ctx context.Context, c *config, timing inbox.Timing, now func() time.Time, log *slog.Logger) (*daemon, error) {
	r, err := openResources(ctx, c, now, log)
	if err != nil {
		return nil, err
	}
	d := &daemon{resources: r, config: c, now: now, log: log, rail: c.openRail(now)}
	rules, lead := c.rules(), r.node.Lead
	rules.CallTimeout = d.rail.timeout
	inquirer := &settlement.Inquirer{Rail: d.rail.lookUp, Concurrency: c.workers(), CallTimeout: d.rail.timeout, Now: now}
	sources := &metrics.Sources{Journal: r.journal, Depth: r.queue.Depth, SendFrom: c.SendFrom, Now: now}
	measured := metrics.New(sources)
	timedQueue := measured.TimeConfirms(r.queue)
	server := &api.Server{
		Guard: &access.Guard{Tokens: c.tokens, Salt: r.journal.ID()},
		Desk: &operator.Desk{
			Journal: r.journal, Rules: rules, Rail: string(c.Rail), Sandbox: c.sandbox(),
			Provider: d.rail.provider, Inquirer: inquirer, Now: now, Log: log,
		},
		Aggregator: &report.Aggregator{Journal: r.journal, Sandbox: c.sandbox(), Receipts: c.Receipts, Lead: lead, Now: now, Log: log},
		Checks: map[string]api.Check{
			"journal": {Try: r.journal.Check, Failure: "the journal cannot be written"},
			"broker":  {Try: r.queue.Check, Failure: "the broker cannot be reached, or takes no messages"},
		},
		Metrics: measured.Handler(),
		Log:     log,
	}
	keeper := &retention.Keeper{Journal: r.journal, Queue: r.queue, Days: c.RetentionDays, Lead: lead, Now: now, Log: log}

	// Any process finishes what has been accepted, whichever took it in.
	d.services = append(d.services, d.beat, keeper.Run, server.Aggregator.Run,
		(&dispatch.Stager{Journal: r.journal, Rules: rules, Matcher: rules, Inquirer: inquirer, Lead: lead, Now: now, Log: log}).Run,
		(&dispatch.Publisher{Journal: r.journal, Queue: timedQueue, Window: c.ConfirmWindow, Lead: lead, Now: now, Log: log}).Run)
	if c.has(roleIngest) {
		acceptor := &ingest.Acceptor{
			Journal: r.journal, Policy: c.policy(), SpoolDir: c.Data, ApprovalAboveCents: c.ApproveOver, Now: now, Log: log,
		}
		inbox := &inbox.Inbox{Acceptor: acceptor, Dir: c.Inbox, RejectedDir: c.rejectedDir(), Sandbox: c.sandbox(), Timing: timing}
		server.Door, server.Checks["inbox"] = upload.NewDoor(acceptor), api.Check{Try: inbox.Check}
		sources.OldestFile, keeper.DropRejected = inbox.OldestArrival, inbox.DropRejected
		d.services = append(d.services, inbox.Run)
	}
	if c.delivers() {
		courier := &outbox.Courier{Dir: c.outbox(), Journal: r.journal, Lead: lead, Log: log}
		server.Checks["outbox"], keeper.SweepOutbox = api.Check{Try: courier.Check}, courier.Sweep
		d.services = append(d.services, courier.Run)
	}
	if c.has(roleWorker) {
		d.addSettlement(rules, timedQueue, measured.TimeCalls(d.rail))
	}
	d.app = server.App()
	(&console.Console{Guard: server.Guard, Desk: server.Desk, Door: server.Door, ProblemOf: server.ProblemOf}).Mount(d.app)
	return d, nil
}

func (d *daemon) addSettlement(rules *payment.Rules, queue settlement.Queue, rail settlement.Rail) {
	worker := &settlement.Worker{
		Books: d.journal, Queue: d.queue, Rail: rail, Rules: rules,
		AtOnce: d.config.workers(), Now: d.now, Log: d.log,
	}
	scheduler := &settlement.Scheduler{Agenda: d.journal, Queue: queue, Now: d.now, Log: d.log}
	d.services = append(d.services, worker.Run, scheduler.Run)
	if d.rail.provider != nil {
		watcher := &settlement.Watcher{
			Books: d.journal, Provider: d.rail.provider, Every: d.config.RailPoll, Lead: d.node.Lead, Now: d.now, Log: d.log,
		}
		d.services = append(d.services, watcher.Run)
	}
}

func (d *daemon) beat(ctx context.Context) {
	loop.Loop{Name: "write to the journal", Every: journal.BeatEvery, Log: d.log}.Run(ctx, d.node.Beat)
}

// run serves until ctx ends, then finishes what is in flight.
func (d *daemon) run(ctx context.Context) error {
	work, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	var services sync.WaitGroup
	for _, service := range d.services {
		services.Go(func() { service(work) })
	}
	served := make(chan error, 1)
	go func() { served <- d.app.Listener(d.listener) }()
	d.log.Info("remessa is up", "address", d.listener.Addr().String(), "rail", d.config.Rail,
		"sandbox", d.config.sandbox(), "roles", d.config.Roles, "version", version())

	var err error
	select {
	case <-ctx.Done():
		d.log.Info("stopping: finishing what is in flight")
	case err = <-served:
	}
	stopWork()
	_ = d.app.ShutdownWithTimeout(shutdownGrace) // An upload that is cut off has stored nothing.
	// A publish that a blocked broker is not reading ends only with its connection.
	cut := time.AfterFunc(shutdownGrace+d.rail.timeout, func() { _ = d.closeQueue() })
	defer cut.Stop()
	services.Wait()
	d.rail.close()
	_ = d.node.Leave(context.WithoutCancel(ctx)) // Otherwise its leases lapse by themselves.
	return errors.Join(err, d.close())
}
