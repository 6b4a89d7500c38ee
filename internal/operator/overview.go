package operator

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

const (
	// showUnknownAfter is how long a sent payment may have no outcome before it is listed.
	showUnknownAfter = 5 * time.Minute
	// showRejectionsFor covers a long weekend.
	showRejectionsFor = 4 * 24 * time.Hour
	// cutOffWarningPeriod is how long before a cut-off unsent TEDs, boletos and bills count as at risk.
	cutOffWarningPeriod = time.Hour

	balanceTTL     = 15 * time.Second
	balanceTimeout = 3 * time.Second
	itemsShown     = 20
)

// An Overview is what needs a person.
type Overview struct {
	Rail    string `json:"rail"`
	Sandbox bool   `json:"sandbox"`
	// Pause is set while a person has paused sending, and Fault while the rail has.
	Pause *view.Event `json:"pause,omitzero"`
	Fault *view.Event `json:"fault,omitzero"`
	// PausedPayers wait while the others go on.
	PausedPayers []PausedPayer `json:"pausedPayers,omitempty"`

	// Version lets a pause or a resume say what state it was decided on.
	Version etag.Tag `json:"version"`
	// InDoubt counts the payments that the rail is yet to be asked about, after a restore.
	InDoubt int `json:"inDoubt"`
	// Failing counts the payments whose last call to the rail ended in an error.
	Failing int `json:"failing"`
	// FailingPayments lists the first of them.
	FailingPayments []view.Payment `json:"failingPayments"`

	// Attention tallies the payments that have an outcome and still need a person.
	Attention        map[payment.Attention]payment.Tally `json:"attention"`
	SetAside         []view.Batch                        `json:"setAside"`
	Held             payment.Tally                       `json:"held"`
	AwaitingApproval []view.Batch                        `json:"awaitingApproval"`
	Declined         []view.Batch                        `json:"declined,omitempty"`
	PendingChanges   []*controls.Shown                   `json:"pendingChanges,omitempty"`
	RejectedFiles    []RejectedFile                      `json:"rejectedFiles"`
	// Unseen tallies the refusals and returns that nobody has marked as seen. UnseenIn lists the newest batches that have any.
	Unseen   payment.Tally `json:"unseen"`
	UnseenIn []view.Batch  `json:"unseenIn"`
	// Unknown lists the oldest payments that were sent and have no outcome.
	Unknown []view.Payment `json:"unknown"`
	// FailingWebhooks lists the endpoints whose events have waited longest.
	FailingWebhooks []view.FailingWebhook `json:"failingWebhooks"`

	// NeedsAccount means that the rail pays by bank files, and there is no account to pay from.
	NeedsAccount bool `json:"needsAccount,omitzero"`
	// Accounts has those that have a payment on its way.
	Accounts []NextSteps `json:"accounts,omitempty"`

	// Due is what has yet to be sent today.
	Due payment.Tally `json:"due"`
	// BalanceCents is missing where the rail has none, or does not respond.
	BalanceCents *int64 `json:"balanceCents,omitzero"`
	ShortCents   int64  `json:"shortCents"`

	// CutOff is today's next cut-off, or the first that the payments in AtRisk may miss.
	// Late tallies the payments that are dated today or before, but must wait for another day.
	CutOff time.Time     `json:"cutOff,omitzero"`
	AtRisk payment.Tally `json:"atRisk"`
	Late   payment.Tally `json:"late"`
}

// A RejectedFile is one that the inbox rejected, or cannot read.
type RejectedFile struct {
	Customer splitter.CustomerName `json:"customer,omitzero"`
	FileName string                `json:"fileName"`
	At       time.Time             `json:"at"`
	Reason   message.Message       `json:"reason"`
	// Answer is the name of the file in the outbox that gives the full reasons.
	Answer string `json:"answer"`
}

// NeedsNobody reports whether nothing needs a person.
func (o *Overview) NeedsNobody() bool {
	return o.Pause == nil && o.Fault == nil && len(o.PausedPayers) == 0 && o.ShortCents == 0 &&
		!o.NeedsAccount && !slices.ContainsFunc(o.Accounts, NextSteps.needsPerson) &&
		o.Held.Count+o.Unseen.Count+o.AtRisk.Count+o.Late.Count+len(o.RejectedFiles)+len(o.Unknown) == 0 &&
		len(o.Attention)+len(o.PendingChanges)+len(o.SetAside)+len(o.Declined)+len(o.FailingWebhooks)+o.InDoubt+o.Failing == 0
}

// Overview gathers what needs a person.
func (s *Service) Overview(ctx context.Context, actor auth.Actor) (*Overview, error) {
	o := &Overview{Rail: s.Rail, Sandbox: s.Sandbox}
	for _, fill := range []func(context.Context, auth.Actor, *Overview) error{
		s.fillControls, s.fillHeld, s.fillDeclined, s.fillUnseen, s.fillRejectedAndUnknown, s.fillAttention, s.fillDue, s.fillWebhooks, s.fillAccounts, s.fillChanges,
	} {
		if err := fill(ctx, actor, o); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (s *Service) fillControls(ctx context.Context, actor auth.Actor, o *Overview) error {
	controls, faults, err := s.journal.Sending(ctx)
	if err != nil {
		return err
	}
	o.PausedPayers, err = s.pausedPayers(ctx, actor, faults)
	paused := func(cause payment.Cause) *view.Event {
		return new(view.OfEvent(payment.Event{Cause: cause, Verb: payment.VerbPause}, s.NameOf))
	}
	o.Version = controls.ETag()
	if !actor.May(auth.Monitor) {
		// Either reason may be about another customer.
		controls.Pause.Actor, controls.Pause.Reason = "the institution", reason.PausedByInstitution.With()
		if !controls.Fault.IsZero() {
			controls.Fault = reason.RailUnavailable.With()
		}
	}
	if controls.Paused {
		o.Pause = paused(payment.Cause(controls.Pause))
	}
	if !controls.Fault.IsZero() {
		o.Fault = paused(payment.Cause{At: controls.FaultSince, Actor: payment.ActorRail, Reason: controls.Fault})
	}
	return err
}

func (s *Service) fillHeld(ctx context.Context, actor auth.Actor, o *Overview) error {
	totals, err := s.visible(actor).Totals(ctx, payment.Held)
	if err != nil {
		return err
	}
	for _, t := range totals {
		o.Held = o.Held.Plus(t)
	}
	batches, err := s.visible(actor).BatchesWith(ctx, payment.Held, 10*itemsShown)
	if err != nil {
		return err
	}
	o.AwaitingApproval, err = s.awaitingApproval(ctx, actor, batches)
	return err
}

func (s *Service) fillDeclined(ctx context.Context, actor auth.Actor, o *Overview) (err error) {
	o.Declined, err = s.RecentlyDeclined(ctx, actor)
	return err
}

func (s *Service) fillUnseen(ctx context.Context, actor auth.Actor, o *Overview) (err error) {
	if o.Unseen, err = s.visible(actor).Unseen(ctx); err != nil {
		return err
	}
	batches, err := s.visible(actor).BatchesWithUnseen(ctx, itemsShown)
	for _, b := range batches {
		o.UnseenIn = append(o.UnseenIn, s.Summarize(b))
	}
	return err
}

func (s *Service) fillRejectedAndUnknown(ctx context.Context, actor auth.Actor, o *Overview) error {
	now := s.Now()
	rejections, err := s.visible(actor).Rejections(ctx, now.Add(-showRejectionsFor), itemsShown)
	if err != nil {
		return err
	}
	for _, a := range rejections {
		o.RejectedFiles = append(o.RejectedFiles, RejectedFile{a.Customer, a.About, a.CreatedAt.In(calendar.SaoPaulo), a.Summary, a.Name})
	}
	unknown, err := s.visible(actor).Unknown(ctx, time.Time{}, now.Add(-showUnknownAfter), itemsShown)
	o.Unknown = view.OfPayments(unknown)
	return err
}

func (s *Service) fillAttention(ctx context.Context, actor auth.Actor, o *Overview) (err error) {
	if o.Attention, err = s.visible(actor).AttentionTallies(ctx); err != nil {
		return err
	}
	if o.InDoubt, err = s.visible(actor).CountInDoubt(ctx); err != nil {
		return err
	}
	if o.Failing, err = s.visible(actor).CountFailing(ctx); err != nil {
		return err
	}
	failing, err := s.visible(actor).Failing(ctx, itemsShown)
	if err != nil {
		return err
	}
	o.FailingPayments = view.OfPayments(failing)
	batches, err := s.visible(actor).SetAsideBatches(ctx, itemsShown)
	for _, b := range batches {
		o.SetAside = append(o.SetAside, s.Summarize(b))
	}
	return err
}

func (s *Service) fillDue(ctx context.Context, actor auth.Actor, o *Overview) error {
	now := s.Now()
	today := calendar.DateOf(now)
	backlog, err := s.visible(actor).Backlog(ctx, calendar.TimeOfDay{}.On(calendar.AddDays(today, 1)))
	if err != nil {
		return err
	}
	pending, err := s.visible(actor).Totals(ctx, payment.Pending)
	if err != nil {
		return err
	}
	var all payment.Tally
	for _, t := range pending {
		all = all.Plus(t)
	}
	o.Late = backlog.Late
	o.Due = backlog.Today.Plus(payment.Tally{
		Count: max(0, all.Count-backlog.Sent.Count), Cents: max(0, all.Cents-backlog.Sent.Cents),
	})
	if all.Count == backlog.Sent.Count {
		pending = nil // None of them can miss a cut-off.
	}
	s.fillCutOff(o, pending, now)
	if !actor.Scope().HasEveryPayer() {
		return nil // The balance pays for everything, and is the institution's alone.
	}
	o.BalanceCents = s.balanceCents(ctx)
	if o.BalanceCents != nil {
		o.ShortCents = max(0, o.Due.Cents-*o.BalanceCents)
	}
	return nil
}

func (s *Service) fillCutOff(o *Overview, pending map[splitter.Method]payment.Tally, now time.Time) {
	hours := s.Rules.Hours
	if hours == nil {
		return
	}
	var next, missed []time.Time
	for _, kind := range []splitter.Method{splitter.TED, splitter.Boleto, splitter.Bill, splitter.TaxSlip} {
		if cutOff := hours.CutOff(kind, now); !cutOff.IsZero() {
			next = append(next, cutOff)
		}
	}
	for method, t := range pending {
		cutOff := hours.CutOff(method, now)
		if !cutOff.IsZero() && (o.Pause != nil || o.Fault != nil || cutOff.Sub(now) < cutOffWarningPeriod) {
			o.AtRisk, missed = o.AtRisk.Plus(t), append(missed, cutOff)
		}
	}
	if len(missed) > 0 {
		next = missed
	}
	if len(next) > 0 {
		o.CutOff = slices.MinFunc(next, time.Time.Compare)
	}
}

// balanceCache keeps open consoles from using up the rail's request rate.
type balanceCache struct {
	mu     sync.Mutex
	cents  *int64
	readAt time.Time
}

func (s *Service) balanceCents(ctx context.Context) *int64 {
	c := s.balance
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := s.Now(); s.Provider != nil && now.Sub(c.readAt) > balanceTTL {
		ctx, cancel := context.WithTimeout(ctx, balanceTimeout)
		defer cancel()
		c.cents, c.readAt = nil, now
		if cents, err := s.Provider.BalanceCents(ctx); err == nil {
			c.cents = &cents
		}
	}
	return c.cents
}
