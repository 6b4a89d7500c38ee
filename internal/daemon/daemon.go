// Package daemon reads the settings, and wires every part together.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/inbox"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/daemon/retention"
	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/nodes"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/bankfiles"
	"github.com/remessa/remessa/internal/operator/payees"
	"github.com/remessa/remessa/internal/operator/people"
	"github.com/remessa/remessa/internal/operator/tokens"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/publish"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/pipeline/report"
	"github.com/remessa/remessa/internal/pipeline/restore"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/internal/pipeline/transmit"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/console"
	"github.com/remessa/remessa/internal/web/metrics"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// shutdownGrace is how long requests, and a stalled broker, may hold up shutdown.
const shutdownGrace = 10 * time.Second

// readClockEvery is how soon an idle node learns that another has moved the sandbox's clock.
const readClockEvery = 200 * time.Millisecond

// A Daemon is every part, wired together.
type Daemon struct {
	*resources
	config *Config
	// now is the journal's time, which a person may move in a sandbox. What waits on the world outside keeps realNow.
	now, realNow func() time.Time
	log          *slog.Logger

	rail     rail
	app      *fiber.App
	console  *console.Console
	services []func(context.Context)
}

// New opens the journal, the queue and the listener. Nothing runs until [Daemon.Run].
func New(ctx context.Context, c *Config, timing inbox.Timing, realNow func() time.Time, log *slog.Logger) (*Daemon, error) {
	r, err := boot(ctx, c, realNow, log)
	if err != nil {
		return nil, err
	}
	now := r.Journal.Now
	d := &Daemon{resources: r, config: c, now: now, realNow: realNow, log: log, rail: c.openRail(realNow)}
	r.node.Log = log
	if err := d.noteHostControls(ctx, c.tokens); err != nil {
		return nil, errors.Join(fmt.Errorf("record the approval settings: %w", err), r.close())
	}
	rules, withLease := c.Rules(), r.node.WithLease
	rules.CallTimeout = d.rail.timeout
	inquirer := &pay.Inquirer{Rail: d.rail.lookUp, Names: rules.Rail, Concurrency: c.workers(), CallTimeout: d.rail.timeout, Now: now}
	sources := &metrics.Sources{Journal: r.Journal, Depth: r.Queue.Depth, SendFrom: c.SendFrom, Now: now}
	measured := metrics.New(sources)
	timedQueue := measured.TimeConfirms(r.Queue)
	transmitter := &transmit.Transmitter{
		Journal: r.Journal, Folders: transmit.Folders{Base: c.BankFolders, Journal: r.Journal}, Hours: rules.Hours,
		Sandbox: c.sandbox(), WithLease: withLease, Now: now, Log: log,
	}
	receiver := &receive.Receiver{
		Journal: r.Journal, Folders: transmitter.Folders, Calendar: calendar.Banking{Closed: c.ClosedDays}, Sandbox: c.sandbox(), Language: c.Language, Now: now, Log: log,
	}
	service := operator.New(r.Journal, operator.Config{
		Rules: rules, Rail: string(c.Rail), Sandbox: c.sandbox(), OwnPayers: c.Payers, OnePayer: c.Rail == railStarkBank, PaysByFile: c.Rail == railBankFile,
		Provider: d.rail.provider, Inquirer: inquirer, VoidFile: transmitter.Void, Receiver: receiver, Language: c.Language, Now: now, Log: log,
		HostActors: c.hostActors,
	})
	// A session lasts by the wall clock, as its cookie does in the browser.
	authenticator := &auth.Authenticator{
		Store: r.Journal, Tokens: func() []auth.Token { return c.latest().tokens }, Now: time.Now,
		MayBeOpen: !c.needsSafeguards() && access.IsLoopback(c.HTTPAddr),
	}
	server := &api.Server{
		Guard:     &access.Guard{Auth: authenticator, Operator: service, TrustedProxies: c.proxies},
		Operator:  service,
		People:    people.New(people.Editor{Journal: r.Journal, BaseURL: d.baseURL(), Now: authenticator.Now, Log: log}, service.Gate),
		Tokens:    tokens.New(service, r.Journal, authenticator.Tokens, realNow),
		BankFiles: &bankfiles.Service{Operator: service, Journal: r.Journal, Transmitter: transmitter},
		Exporter: &export.Exporter{
			Journal: r.Journal, Sandbox: c.sandbox(), Now: now,
			Institution: strings.TrimSpace(c.InstitutionName), PayingBank: c.payingBank(),
		},
		Reporter: &report.Reporter{Journal: r.Journal, Sandbox: c.sandbox(), Receipts: c.Receipts, WithLease: withLease, Now: now, Log: log},
		Checks: map[string]api.Check{
			"journal": {Try: r.Journal.Check, Failure: "the journal cannot be written"},
			"broker":  {Try: r.Queue.Check, Failure: "the broker cannot be reached, or takes no messages"},
		},
		Metrics:  measured.Handler(),
		Language: c.Language,
		Log:      log,
	}
	bankFolders := retention.BankFolders{Folders: transmitter.Folders}
	server.Payees = &payees.Service{
		Journal: r.Journal, Rules: rules, RetentionDays: c.RetentionDays, DropPurgedCopies: bankFolders.DropPurgedCopies, Now: realNow,
	}
	cleaner := &retention.Cleaner{
		Journal: r.Journal, Queue: r.Queue, Rules: rules, Banks: bankFolders,
		Days: c.RetentionDays, WithLease: withLease, Now: realNow, Log: log,
	}

	// Any process finishes what has been accepted, whichever process accepted it.
	d.services = append(d.services, d.heartbeat, r.notes.run, cleaner.Run, server.Reporter.Run, d.webhookSender().Run,
		(&pay.DamageChecker{Journal: r.Journal, Rules: rules, Now: now, Log: log}).Run,
		(&stage.Stager{Journal: r.Journal, Rules: rules, Inquirer: inquirer, WithLease: withLease, Now: now, Log: log}).Run,
		(&publish.Publisher{
			Journal: r.Journal, Queue: timedQueue, IDsOnly: c.AMQPURL == "", Window: c.ConfirmWindow, WithLease: withLease, Now: now, Log: log,
		}).Run)
	service.Gate.BaseURL = d.baseURL()
	d.addMail(rules.Hours, service.Gate, measured)
	d.services = append(d.services, d.saveTokenUses(&authenticator.Uses))
	d.services = append(d.services, d.finishChanges(service.Gate))
	if c.sandbox() {
		d.services = append(d.services, func(ctx context.Context) {
			loop.Loop{Name: "read the sandbox's clock", Every: readClockEvery, Log: log}.Run(ctx, r.Journal.ReadClock)
		})
	}
	if c.has(roleIngest) {
		d.services = append(d.services, func(ctx context.Context) { d.warnOfMissingApprovers(ctx, service) })
		space := &ingest.Space{Dir: c.Data, QuotaBytes: c.CustomerQuotaMB << 20, Now: realNow}
		server.Checks["disk"] = api.Check{Try: space.CheckDisk}
		measured.WatchSpace(space)
		acceptor := &ingest.Acceptor{
			Journal: r.Journal, Policy: c.Policy(), SpoolDir: c.Data, Space: space, Now: now, Log: log,
		}
		fileInbox := &inbox.Inboxes{
			Acceptor: acceptor, Dir: c.Inbox, RejectedDir: c.rejectedDir(), Sandbox: c.sandbox(), Language: c.Language, Timing: timing,
			CustomerFolders: c.foldersOf, CustomersRejectedDir: c.customersRejectedDir(), OwnDirs: []string{c.OutboxDir(), c.Data, c.customersDir()},
		}
		previewer := stage.NewPreviewer(r.Journal, rules, now)
		previewer.Approvers = service.ApproversOf
		server.Uploads = upload.NewReceiver(acceptor, previewer)
		server.Checks["inbox"] = api.Check{Try: fileInbox.Check}
		sources.OldestFile, cleaner.DropRejected = fileInbox.OldestArrival, fileInbox.DropRejected
		d.services = append(d.services, fileInbox.Run)
	}
	if c.delivers() {
		outboxWriter := &outbox.Writer{Place: folder.Place{Base: c.OutboxDir()}, Journal: r.Journal, WithLease: withLease, Log: log}
		server.Checks["outbox"], cleaner.SweepOutbox = api.Check{Try: outboxWriter.Check}, outboxWriter.Sweep
		d.services = append(d.services, outboxWriter.Run)
	}
	if c.deliversToCustomers() {
		outboxes := &outbox.Customers{Folders: c.foldersOf, Journal: r.Journal, WithLease: withLease, Log: log}
		cleaner.SweepCustomers = outboxes.Sweep
		d.services = append(d.services, outboxes.Run)
	}
	if c.has(roleWorker) {
		d.addSettlement(rules, timedQueue, measured.TimeCalls(d.rail))
		archives := &restore.ArchiveReader{
			Journal: r.Journal, Folders: transmitter.Folders, Receiver: receiver, Rules: rules, Sandbox: c.sandbox(), Now: now, Log: log,
		}
		d.services = append(d.services, transmitter.Run, receiver.Run, archives.Run, d.announceWaitingFiles)
	}
	pages := &console.Console{
		People: server.People, Login: &login.Service{Store: r.Journal, Throttle: &server.Guard.Throttle, Tokens: authenticator.Tokens, Now: authenticator.Now},
		Exporter: server.Exporter, Guard: server.Guard, Operator: server.Operator, BankFiles: server.BankFiles,
		Uploads: server.Uploads, Tokens: server.Tokens, OpenID: d.openID(), ProblemOf: server.ProblemOf,
		Payees: server.Payees,
	}
	d.console, server.ErrorPage = pages, pages.ShowError
	d.app = server.App()
	pages.Mount(d.app)
	return d, nil
}

func (d *Daemon) addSettlement(rules *payment.Rules, queue splitter.Queue, rail settlement.Rail) {
	worker := &pay.Worker{
		Journal: d.Journal, Queue: d.Queue, Rail: rail, Rules: rules,
		Concurrency: d.config.workers(), Now: d.now, Log: d.log,
	}
	scheduler := &pay.Scheduler{Journal: d.Journal, Queue: queue, Held: worker.Held, Now: d.now, Log: d.log}
	d.services = append(d.services, worker.Run, scheduler.Run)
	if d.rail.provider != nil {
		watcher := &pay.Watcher{
			Journal: d.Journal, Provider: d.rail.provider, Every: d.config.RailPoll, WithLease: d.node.WithLease,
			Now: d.now, ProviderNow: d.realNow, Log: d.log,
		}
		d.services = append(d.services, watcher.Run)
	}
}

func (d *Daemon) heartbeat(ctx context.Context) {
	loop.Loop{Name: "write to the journal", Every: nodes.HeartbeatInterval, Log: d.log}.Run(ctx, func(ctx context.Context) error {
		if err := d.node.Heartbeat(ctx); err != nil {
			return err
		}
		d.notes.afterHeartbeat()
		// This is how a node learns that a payer has moved, even if no customer calls it.
		_, err := d.Journal.Directory(ctx)
		return err
	})
}

// Addr is where the daemon listens.
func (d *Daemon) Addr() string { return d.listener.Addr().String() }

// Run serves until ctx ends, then finishes what is in flight.
func (d *Daemon) Run(ctx context.Context) error {
	work, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	var services sync.WaitGroup
	for _, service := range d.services {
		services.Go(func() { service(work) })
	}
	served := make(chan error, 1)
	go func() { served <- d.app.Listener(d.listener) }()
	d.log.Info("remessa is up", "address", d.Addr(), "rail", d.config.Rail,
		"sandbox", d.config.sandbox(), "roles", d.config.Roles, "version", Version())

	var err error
	select {
	case <-ctx.Done():
		d.log.Info("stopping: finishing what is in flight")
	case <-d.Journal.WentBack():
		d.log.Error("stopping: the journal has gone back in time, and must be opened again")
		err = journal.ErrWentBack
	case err = <-served:
	}
	stopWork()
	_ = d.app.ShutdownWithTimeout(shutdownGrace) // An upload that is cut off has stored nothing.
	// If the broker is blocked, a publish returns only when its connection is closed.
	cut := time.AfterFunc(shutdownGrace+d.rail.timeout, func() { _ = d.closeQueue() })
	defer cut.Stop()
	services.Wait()
	d.rail.close()
	_ = d.node.Leave(context.WithoutCancel(ctx)) // Otherwise its leases lapse by themselves.
	return errors.Join(err, d.close())
}
