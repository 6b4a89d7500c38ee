package model

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/internal/testing/rig"
)

var (
	ctx   = context.Background()
	quiet = slog.New(slog.DiscardHandler)
)

// A site is the product, with no loop running: the model takes each step.
type site struct {
	dir       string
	schemas   []rig.Schema
	backup    journal.Location
	journal   *journal.Journal
	acceptor  *ingest.Acceptor
	stager    *stage.Stager
	previewer *stage.Previewer
	worker    *pay.Worker
	watcher   *pay.Watcher
	operator  *operator.Service
	byNumber  map[int64]*line
}

func (w *world) setUp() {
	var err error
	w.dir, err = scratchDir()
	w.must(err)
	w.open(w.newJournal())
	if w.customer == company {
		w.addCustomers()
	}
	w.must(w.watcher.Poll(ctx))
}

func (w *world) tearDown() {
	if w.journal != nil {
		_ = w.journal.Close()
	}
	_ = os.RemoveAll(w.dir)
	for _, schema := range w.schemas {
		if err := schema.Drop(); err != nil {
			w.t.Error(err)
		}
	}
}

func (w *world) open(at journal.Location) {
	j, err := journal.Open(ctx, at, journal.Options{
		Now: w.clock, Log: quiet, Notes: w.notes, Node: "model", KeepNote: func(note journal.Note) { w.notes = []journal.Note{note} },
	})
	w.journal = j
	w.must(err)
	rules := &payment.Rules{HoldRepeats: account.HoldingRules, RepeatDays: account.DefaultRepeatDays, CallTimeout: 30 * time.Second}
	inquirer := &pay.Inquirer{Concurrency: 1, CallTimeout: time.Minute, Now: w.clock}
	if w.bank.hasLookUp {
		inquirer.Rail = companysRail{w.bank}
	}
	w.acceptor = &ingest.Acceptor{Journal: j, SpoolDir: w.dir, Now: w.clock, Log: quiet}
	w.stager = &stage.Stager{Journal: j, Rules: rules, Inquirer: inquirer, Now: w.clock, Log: quiet}
	w.previewer = stage.NewPreviewer(j, rules, w.clock)
	if w.matcher != nil {
		w.stager.Matcher = w.matcher
	}
	w.worker = &pay.Worker{Journal: j, Rail: w.bank, Rules: rules, Concurrency: 1, Now: w.clock, Log: quiet}
	w.watcher = &pay.Watcher{Journal: j, Provider: w.bank, Now: w.clock, ProviderNow: w.clock, Log: quiet}
	w.operator = operator.New(j, operator.Config{Rules: rules, HostActors: approvers, Inquirer: inquirer, Now: w.clock, Log: quiet})
}

// oneMessage is a queue that ends after one delivery, so that a worker returns once it has recorded it.
type oneMessage broker.Message

func (m oneMessage) Consume(_ context.Context, lane broker.Lane, _ int) <-chan broker.Delivery {
	done := func() error { return nil }
	deliveries := make(chan broker.Delivery, 1)
	if lane == broker.Items {
		deliveries <- broker.Delivery{Message: broker.Message(m), Ack: done, DeadLetter: done}
	}
	close(deliveries)
	return deliveries
}

// send gives the worker each payment that is due, once.
func (w *world) send() {
	w.now = w.now.Add(payment.MaxBackOff)
	var due []*payment.Entry
	for _, l := range w.known() {
		if l.entry.State == payment.Pending && l.entry.DueAt.IsZero() {
			due = append(due, l.entry) // Its message is still on the queue.
		}
	}
	anyDue, err := w.journal.HasDue(ctx, false, w.now)
	w.must(err)
	if anyDue {
		woken, err := w.journal.TakeDue(ctx, payment.PickDue, w.now, 1000)
		w.must(err)
		due = append(due, slices.DeleteFunc(woken, func(e *payment.Entry) bool { return e.Batch.Customer == neighbour })...)
	}
	for _, e := range due {
		message, err := e.Message()
		w.must(err)
		w.worker.Queue = oneMessage(message)
		w.worker.Run(ctx)
	}
	w.now = w.now.Add(time.Minute) // The calls' deadlines pass.
	if len(due) > 0 {
		w.observe()
	}
}

// known lists the lines that the journal has.
func (w *world) known() []*line {
	var lines []*line
	for _, f := range w.files {
		lines = append(lines, f.lines...)
	}
	return lines
}

// recent lists those that are for the latest runs.
func (w *world) recent() []*line {
	return slices.DeleteFunc(w.known(), func(l *line) bool { return !slices.Contains(w.recentRuns(), l.debt.run) })
}

// numbered returns the line with a nosso número, or nil.
func (w *world) numbered(number int64) *line { return w.byNumber[number] }

// observe reads the journal again, tells what has changed, and checks it.
func (w *world) observe() {
	var numbers []int64
	for _, f := range w.files {
		for i := range f.lines {
			numbers = append(numbers, f.batch.First+int64(i))
		}
	}
	entries, err := w.journal.EntriesByNumber(ctx, numbers)
	w.must(err)
	lines := w.known()
	w.byNumber = map[int64]*line{}
	for i, l := range lines {
		l.entry, w.byNumber[numbers[i]] = entries[numbers[i]], l
		if l.entry == nil {
			w.failf("%s is not in the journal", l.name)
		}
	}
	for _, l := range lines {
		status := w.statusOf(l.entry)
		if status != l.toldStatus {
			w.tell("      %s is %s", l.name, status)
			l.toldStatus = status
		}
	}
	w.check()
}

func (w *world) statusOf(e *payment.Entry) string {
	status := fmt.Sprint(e.State, " ", e.Code, e.Holds.Names(), e.Attention)
	if e.Attempt > 1 {
		status += fmt.Sprint(", attempt ", e.Attempt)
	}
	if original := w.numbered(e.Original()); original != nil {
		status += ", of " + original.name
	}
	return status
}
