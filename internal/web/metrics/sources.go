package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

const scrapeTimeout = 4 * time.Second

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("remessa_"+name, help, labels, nil)
}

var (
	up             = describe("up", "Whether a dependency responded to this scrape.", "component")
	payments       = describe("payments", "Payments in the journal.", "state", "method")
	cents          = describe("payment_cents", "Their amounts, in cents.", "state", "method")
	paused         = describe("sending_paused", "Whether sending is paused, and by whom.", "by")
	oldestPayment  = describe("oldest_unfinished_payment_age_seconds", "How long the oldest pending payment has been due.")
	oldestFile     = describe("oldest_inbox_file_age_seconds", "How long the oldest file has been in the inbox.")
	oldestAnswer   = describe("oldest_undelivered_answer_age_seconds", "How long the oldest answer has waited for the outbox.")
	queueDepth     = describe("queue_depth", "Messages waiting for a worker.")
	deadLetters    = describe("dlq_depth", "Messages in the dead-letter queue.")
	owedLetters    = describe("dead_letters_owed", "Refused payments whose message has yet to go to the dead-letter queue.")
	attention      = describe("payments_needing_attention", "Payments that have an outcome and still need a person.", "reason")
	failing        = describe("payments_failing", "Payments whose last call to the rail ended in an error.")
	setAside       = describe("batches_set_aside", "Batches that cannot be split.")
	damaged        = describe("damaged", "Payments and stored files that are known to fail their checksum.", "what")
	allDescriptors = []*prometheus.Desc{
		up, payments, cents, paused, oldestPayment, oldestFile, oldestAnswer, queueDepth, deadLetters, owedLetters, attention, failing, setAside, damaged,
		webhooksWaiting, oldestWebhook, webhookFailing, pausedPayers, filesWaiting, oldestBankFile, unanswered, copiesAtBank, accountStopped,
	}
)

// Sources is where the gauges are read. All but the inbox's are the same on every node.
type Sources struct {
	Journal *journal.Journal
	Depth   func(context.Context) (broker.Depth, error)
	// OldestFile is nil in a process that has no inbox.
	OldestFile func() time.Time
	SendFrom   calendar.TimeOfDay
	Now        func() time.Time
}

// Describe implements [prometheus.Collector].
func (*Sources) Describe(out chan<- *prometheus.Desc) {
	for _, d := range allDescriptors {
		out <- d
	}
}

type gauges chan<- prometheus.Metric

func (g gauges) set(d *prometheus.Desc, value float64, labels ...string) {
	g <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
}

func (g gauges) flag(d *prometheus.Desc, on bool, label string) {
	value := 0.0
	if on {
		value = 1
	}
	g.set(d, value, label)
}

func (g gauges) age(d *prometheus.Desc, since, now time.Time, labels ...string) {
	if since.IsZero() {
		since = now
	}
	g.set(d, max(0, now.Sub(since).Seconds()), labels...)
}

// Collect implements [prometheus.Collector].
func (s *Sources) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	g := gauges(out)
	g.flag(up, s.collectJournal(ctx, g) == nil, "journal")
	depth, err := s.Depth(ctx)
	g.flag(up, err == nil, "broker")
	if err == nil {
		g.set(queueDepth, float64(depth.Waiting()))
		g.set(deadLetters, float64(depth.Dead))
	}
	if s.OldestFile != nil {
		g.age(oldestFile, s.OldestFile(), time.Now())
	}
}

func (s *Sources) collectJournal(ctx context.Context, g gauges) error {
	for _, state := range payment.States {
		totals, err := s.Journal.Everything().Totals(ctx, state)
		if err != nil {
			return err
		}
		for method, t := range totals {
			g.set(payments, float64(t.Count), string(state), string(method))
			g.set(cents, float64(t.Cents), string(state), string(method))
		}
	}
	controls, faults, err := s.Journal.Sending(ctx)
	if err != nil {
		return err
	}
	g.flag(paused, controls.Paused, "operator")
	g.flag(paused, !controls.Fault.IsZero(), "rail")
	if err := s.collectPausedPayers(ctx, g, faults); err != nil {
		return err
	}

	if err := s.collectAttention(ctx, g); err != nil {
		return err
	}
	if err := s.collectWebhooks(ctx, g); err != nil {
		return err
	}
	if err := s.collectAccounts(ctx, g); err != nil {
		return err
	}
	since, err := s.oldestDue(ctx)
	if err != nil {
		return err
	}
	g.age(oldestPayment, since, s.Now())
	answers, err := s.Journal.Undelivered(ctx, 1)
	var waitingSince time.Time
	if len(answers) > 0 {
		waitingSince = answers[0].CreatedAt
	}
	g.age(oldestAnswer, waitingSince, s.Now())
	return err
}

// maxSetAside is far more than an alert needs.
const maxSetAside = 1_000

func (s *Sources) collectAttention(ctx context.Context, g gauges) error {
	tallies, err := s.Journal.Everything().AttentionTallies(ctx)
	if err != nil {
		return err
	}
	for _, why := range payment.Attentions {
		g.set(attention, float64(tallies[why].Count), string(why))
	}
	count, err := s.Journal.Everything().CountFailing(ctx)
	if err != nil {
		return err
	}
	g.set(failing, float64(count))
	if count, err = s.Journal.CountOwedLetters(ctx); err != nil {
		return err
	}
	g.set(owedLetters, float64(count))
	damagedPayments, damagedFiles, err := s.Journal.Damage(ctx)
	if err != nil {
		return err
	}
	g.set(damaged, float64(damagedPayments), "payments")
	g.set(damaged, float64(damagedFiles), "files")
	batches, err := s.Journal.Everything().SetAsideBatches(ctx, maxSetAside)
	g.set(setAside, float64(len(batches)))
	return err
}

// oldestDue returns when the oldest unfinished payment became due. A scheduled payment is
// due on its date. A batch that has not been split yet is due from when it was accepted.
func (s *Sources) oldestDue(ctx context.Context) (time.Time, error) {
	e, err := s.Journal.OldestPending(ctx)
	if errors.Is(err, payment.ErrNotFound) {
		b, err := s.Journal.OldestUnsealed(ctx)
		if errors.Is(err, payment.ErrNotFound) {
			return time.Time{}, nil
		}
		if err != nil {
			return time.Time{}, err
		}
		return b.AcceptedAt, nil
	}
	switch {
	case err != nil:
		return time.Time{}, err
	case e.Date > e.Batch.Date:
		return s.SendFrom.On(e.Date), nil
	}
	return e.Batch.AcceptedAt, nil
}

// The payer is not a label, since its tax id may be a person's CPF.
var pausedPayers = describe("payers_paused", "Payers that are paused while the others go on, and by whom.", "customer", "by")

func (s *Sources) collectPausedPayers(ctx context.Context, g gauges, faults map[string]account.Breaker) error {
	directory, err := s.Journal.Directory(ctx)
	if err != nil {
		return err
	}
	byRail := map[splitter.CustomerName]int{account.Institution: 0}
	for payer := range faults {
		byRail[directory.OwnerOf(payer)]++
	}
	for customer, count := range byRail {
		g.set(pausedPayers, float64(count), string(customer), "rail")
	}
	for _, c := range directory.All() {
		if !c.PausedAt.IsZero() {
			g.set(pausedPayers, float64(len(c.Payers)), string(c.Name), "operator")
		}
	}
	return nil
}

// An endpoint has these series only while events wait for it. The institution's has an empty customer.
var (
	webhooksWaiting = describe("webhook_events_waiting", "Events that an endpoint has yet to take.", "customer")
	oldestWebhook   = describe("oldest_undelivered_webhook_age_seconds", "How long an endpoint's oldest event has waited.", "customer")
	webhookFailing  = describe("webhook_failing", "Whether an endpoint has failed to take an event that still waits.", "customer")
)

func (s *Sources) collectWebhooks(ctx context.Context, g gauges) error {
	backlogs, err := s.Journal.Everything().WebhookBacklogs(ctx)
	for _, b := range backlogs {
		customer := string(b.Customer)
		g.set(webhooksWaiting, float64(b.Waiting), customer)
		g.set(oldestWebhook, max(0, s.Now().Sub(b.Oldest).Seconds()), customer)
		g.flag(webhookFailing, !b.Cause.IsZero(), customer)
	}
	return err
}
