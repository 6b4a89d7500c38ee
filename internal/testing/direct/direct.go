// Package direct runs the product on a real SQLite journal with no daemon, broker or loop. A test
// takes each step itself, on a clock that stands still, so it never waits.
package direct

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/tokens"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/settlement/sandbox"
	"github.com/remessa/remessa/splitter"
)

// Every test starts on a Tuesday, at ten in the morning.
const (
	Today    cnab.Date = "2027-01-05"
	Tomorrow cnab.Date = "2027-01-06"
)

var quiet = slog.New(slog.DiscardHandler)

// A Site is one journal, and the steps that work on it.
type Site struct {
	*operator.Service
	T       *testing.T
	Journal *journal.Journal
	Tokens  *tokens.Service
	Time    time.Time
	// Respond, if set, answers in place of the sandbox rail.
	Respond *settlement.Response
	// OnHost are the actors whose tokens are set on the host.
	OnHost []auth.Actor
	// Paid has the amounts that the rail has paid, by the payer's reference.
	Paid map[string][]int64

	acceptor *ingest.Acceptor
	batches  []*payment.Batch
}

// New returns a site with an empty journal and the default rules, which the test may change.
func New(t *testing.T) *Site {
	t.Helper()
	s := &Site{T: t, Paid: map[string][]int64{}}
	s.SetDay(Today)
	dir, now := t.TempDir(), func() time.Time { return s.Time }
	j, err := journal.Open(t.Context(), journal.Location{Path: filepath.Join(dir, "journal")}, journal.Options{Mail: true, Now: now, Log: quiet})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, j.Close()) })
	s.Journal, s.acceptor = j, &ingest.Acceptor{Journal: j, SpoolDir: dir, Now: now, Log: quiet}
	s.Service = operator.New(j, operator.Config{
		Rules:    &payment.Rules{HoldRepeats: account.HoldingRules, RepeatDays: account.DefaultRepeatDays, CallTimeout: time.Minute},
		Inquirer: &pay.Inquirer{Now: now}, HostActors: func() []auth.Actor { return s.OnHost }, Now: now, Log: quiet,
	})
	s.Tokens = tokens.New(s.Service, j, func() []auth.Token { return nil }, now)
	return s
}

// AddToken asks for a token of a customer, or of the institution.
func (s *Site) AddToken(ctx context.Context, actor auth.Actor, of splitter.CustomerName, name string, role auth.Role) (view.Token, error) {
	return s.Tokens.Add(ctx, actor, of, view.TokenRequest{Name: name, Grant: account.Grant{Role: string(role)}}, "")
}

// SetDay moves the clock to ten in the morning of a day.
func (s *Site) SetDay(day cnab.Date) { s.Time = calendar.TimeOfDay{Hour: 10}.On(splitter.Date(day)) }

// RequireApproval makes the institution's later batches of more than an amount wait for an approver.
func (s *Site) RequireApproval(aboveCents int64) {
	s.SetPolicy(account.ApprovalPolicy{AboveCents: aboveCents})
}

// SetPolicy stores the institution's approval policy.
func (s *Site) SetPolicy(p account.ApprovalPolicy) {
	s.T.Helper()
	rig.Must(s.T, SetPolicy(s.T.Context(), s.Journal, p))
}

// SetPolicy stores the institution's approval policy in a journal, with no signature.
func SetPolicy(ctx context.Context, j *journal.Journal, p account.ApprovalPolicy) error {
	former, err := j.StoredPolicy(ctx)
	if err == nil {
		_, err = j.ReplacePolicy(ctx, former, p, audit.Entry{Actor: auth.Admin.Name, Action: "changed the approval policy"})
	}
	return err
}

// Send is SendAs for [auth.Admin].
func (s *Site) Send(counts string, orders ...cnab.Order) *payment.Batch {
	s.T.Helper()
	return s.SendAs(auth.Admin, rig.Payer, counts, orders...)
}

// SendAs accepts and stages a remessa, pays what is due, and requires the batch's counts.
func (s *Site) SendAs(actor auth.Actor, payer, counts string, orders ...cnab.Order) *payment.Batch {
	s.T.Helper()
	b := s.Stage(actor, rig.RemessaOf(s.T, payer, len(s.batches)+1, orders...))
	s.Pay()
	return s.Require(b, counts)
}

// Stage accepts and stages a file of any format.
func (s *Site) Stage(actor auth.Actor, file []byte) *payment.Batch {
	s.T.Helper()
	ctx, origin := s.T.Context(), ingest.Origin{Customer: actor.Customer, Submitter: actor.Name, Limits: actor.Limits}
	acceptor, err := s.acceptor.ForOrigin(ctx, origin)
	rig.Must(s.T, err)
	verified, err := acceptor.Verify(bytes.NewReader(file))
	rig.Must(s.T, err)
	defer verified.Close()
	b, _, err := acceptor.Accept(ctx, verified, origin)
	rig.Must(s.T, err)
	s.batches = append(s.batches, b)
	stager := &stage.Stager{Journal: s.Journal, Rules: s.Rules, Inquirer: s.Inquirer, Now: s.Now, Log: quiet}
	rig.Must(s.T, stager.StageAll(ctx))
	return b
}

// Pay gives a worker each payment that is due, once.
func (s *Site) Pay() {
	s.T.Helper()
	_, err := s.Journal.TakeDue(s.T.Context(), payment.PickDue, s.Time, 1000)
	rig.Must(s.T, err)
	batches, err := s.Journal.Everything().BatchesWith(s.T.Context(), payment.Pending, len(s.batches))
	rig.Must(s.T, err)
	// One batch at a time, since batches that take turns would be paid in no fixed order.
	for _, b := range batches {
		var due queue
		for _, e := range s.Entries(b) {
			if e.State == payment.Pending {
				due = append(due, e.ID())
			}
		}
		worker := &pay.Worker{Journal: s.Journal, Queue: due, Rail: rail{s}, Rules: s.Rules, Concurrency: 1, Now: s.Now, Log: quiet}
		worker.Run(s.T.Context())
	}
}

// Entries returns a batch's payments as they now are.
func (s *Site) Entries(b *payment.Batch) (entries []*payment.Entry) {
	s.T.Helper()
	for e, err := range s.Journal.Entries(s.T.Context(), &b.BatchHeader, "", 0) {
		rig.Must(s.T, err)
		entries = append(entries, e)
	}
	return entries
}

// Require checks a batch's counts, such as "settled=1 held=2", and returns the batch as it now is.
func (s *Site) Require(b *payment.Batch, counts string) *payment.Batch {
	s.T.Helper()
	b, err := s.Journal.Reload(s.T.Context(), &b.BatchHeader)
	rig.Must(s.T, err)
	rig.Equal(s.T, "counts", rig.Counts(s.Summarize(b)), counts)
	return b
}

// RequirePaid checks all that the rail has paid, such as "R1:[1001] R2:[1002]".
func (s *Site) RequirePaid(want string) {
	s.T.Helper()
	rig.Equal(s.T, "paid", strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(s.Paid), "map["), "]"), want)
}

type rail struct{ *Site }

func (r rail) Settle(ctx context.Context, request *settlement.Request) settlement.Response {
	response := sandbox.Rail{}.Settle(ctx, request)
	if r.Respond != nil {
		response = *r.Respond
	}
	if p := request.Payment; response.Status == settlement.Settled {
		r.Paid[p.Reference] = append(r.Paid[p.Reference], p.AmountCents)
	}
	return response
}

// A queue ends after its last payment, so that a worker returns once it has recorded them all.
type queue []splitter.PaymentID

func (q queue) Consume(_ context.Context, lane broker.Lane, _ int) <-chan broker.Delivery {
	if lane != broker.Items {
		q = nil
	}
	done := func() error { return nil }
	deliveries := make(chan broker.Delivery, len(q))
	for _, id := range q {
		deliveries <- broker.Delivery{Message: broker.Message{ID: id.String()}, Ack: done, DeadLetter: done}
	}
	close(deliveries)
	return deliveries
}
