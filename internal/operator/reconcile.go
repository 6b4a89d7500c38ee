package operator

import (
	"cmp"
	"context"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/payment/reconcile"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

const maxDifferences = 1_000

// A Reconciliation lists what the rail and the journal disagree on.
type Reconciliation struct {
	From splitter.Date `json:"from"`
	To   splitter.Date `json:"to"`
	// Compared is false for a rail that can be neither read nor asked. Only
	// unknown outcomes are listed then.
	Compared bool `json:"compared"`
	// Checked counts the payments that were sent, or that the rail knows of.
	Checked         int          `json:"checked"`
	Differences     []Difference `json:"differences"`
	MoreDifferences int          `json:"moreDifferences"`
}

// A Difference is one disagreement.
type Difference struct {
	PaymentID   splitter.PaymentID `json:"paymentId"`
	RailID      string             `json:"railId,omitzero"`
	AmountCents int64              `json:"amountCents"`
	Detail      message.Message    `json:"detail"`
	// InJournal is false for a payment that only the rail has. Payee is for people.
	InJournal bool   `json:"-"`
	Payee     string `json:"-"`
}

func differenceOf(e *payment.Entry, detail message.Message) Difference {
	return Difference{PaymentID: e.ID(), RailID: e.RailID, AmountCents: e.AmountCents, Detail: detail, InJournal: true, Payee: view.OfPayment(e).Payee()}
}

func (r *Reconciliation) add(d Difference) {
	if len(r.Differences) == maxDifferences {
		r.MoreDifferences++
		return
	}
	r.Differences = append(r.Differences, d)
}

// ErrProvider means that the rail's records could not be read.
var ErrProvider = message.Errorf("the rail's records could not be read")

// Reconcile compares the payments sent in a range of days. It changes nothing.
func (s *Service) Reconcile(ctx context.Context, actor auth.Actor, days calendar.Days) (*Reconciliation, error) {
	r := &Reconciliation{From: days.From, To: days.To, Compared: true}
	switch {
	case s.Provider != nil && actor.Scope().IsEverything(): // The provider lists everyone's payments.
		return r, s.compareLedger(ctx, actor, r, days)
	case s.Inquirer.CanAsk():
		return r, s.compareByLookUp(ctx, actor, r, days)
	}
	r.Compared = false
	from, to := days.Span()
	unknown, err := s.visible(actor).Unknown(ctx, from, to, maxDifferences)
	for _, e := range unknown {
		r.add(differenceOf(e, noOutcome))
	}
	return r, err
}

var noOutcome = message.New("sent, and the rail has given no outcome")

// goesByRail leaves out what is paid from a bank account: the rail has no record of it, and should have none.
func goesByRail(e *payment.Entry) bool { return e.Batch.Account == "" }

// A comparison sums up the rail's records of one payment, whether they come from its ledger or its look-up.
type comparison struct {
	records, payouts, returns int
	// detail is the first disagreement in a record.
	detail message.Message
}

// add includes one record. e is nil for a payment that the journal does not have.
func (c *comparison) add(e *payment.Entry, r *payment.Response) {
	switch r.Status {
	case payment.RailAbsent:
		return
	case payment.RailSettled:
		c.payouts++
	case payment.RailReturned:
		c.returns++
	default:
	}
	c.records++
	switch {
	case !c.detail.IsZero():
	case r.Status == payment.RailUnknown:
		c.detail = reason.RailCannotTell.With(cmp.Or(r.CallError, r.Reason)).Message()
	case e != nil:
		c.detail = reconcile.Disagreement(e, r)
	case r.Status == payment.RailAccepted:
		c.detail = message.New("pending there, and not in this journal")
	case c.payouts+c.returns > 0:
		c.detail = message.New("paid there, and not in this journal")
	}
}

// difference says what the rail and the journal disagree on, once every record has been added.
func (c *comparison) difference(e *payment.Entry) message.Message {
	switch {
	case c.payouts > 1:
		return message.New("paid twice there")
	case !c.detail.IsZero() || e == nil:
		return c.detail
	case e.State == payment.Settled && c.payouts == 0:
		return message.New("settled here, and not paid there")
	case e.State == payment.Returned && c.records == 0:
		return message.New("returned here, and unknown there")
	case e.State.Open() && e.Sent():
		return noOutcome
	}
	return message.Message{}
}

// compareByLookUp asks about each attempt of each payment, unsent ones too, since the rail may have
// what the journal has forgotten. It cannot see what was paid there and is not in this journal at all.
func (s *Service) compareByLookUp(ctx context.Context, actor auth.Actor, r *Reconciliation, days calendar.Days) error {
	var page []*payment.Entry
	compare := func() error {
		all, err := s.lookUpWhileAnswered(ctx, page)
		if err != nil {
			return err
		}
		for i, e := range page {
			var c comparison
			for _, response := range all[i] {
				c.add(e, &response)
			}
			if e.Sent() || c.records > 0 {
				r.Checked++
			}
			if detail := c.difference(e); !detail.IsZero() {
				r.add(differenceOf(e, detail))
			}
		}
		page = page[:0]
		return nil
	}
	for e, err := range s.visible(actor).EntriesInDays(ctx, days) {
		if err != nil {
			return err
		}
		if !e.IsInstruction && goesByRail(e) && e.Comparable() {
			page = append(page, e)
		}
		if len(page) == paymentsPerChunk {
			if err := compare(); err != nil {
				return err
			}
		}
	}
	return compare()
}

var errSilent = message.Errorf("%w: %w", ErrProvider, message.Errorf("its look-up does not answer"))

// lookUpWhileAnswered gives up once no look-up has succeeded for as long as one call may take.
// Waiting for every call's own deadline would take hours for a payroll.
func (s *Service) lookUpWhileAnswered(ctx context.Context, entries []*payment.Entry) ([][]payment.Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	inquirer := *s.Inquirer
	watchdog := time.AfterFunc(inquirer.CallTimeout, func() { cancel(errSilent) })
	defer watchdog.Stop()
	inquirer.Rail = watchedRail{inquirer.Rail, func() { watchdog.Reset(inquirer.CallTimeout) }}
	responses := inquirer.EveryAttempt(ctx, entries)
	return responses, context.Cause(ctx)
}

// A watchedRail calls answered after each look-up that succeeds.
type watchedRail struct {
	rail     settlement.LookUpRail
	answered func()
}

func (w watchedRail) LookUp(ctx context.Context, request *settlement.Request) settlement.Response {
	response := w.rail.LookUp(ctx, request)
	if response.CallError == "" {
		w.answered()
	}
	return response
}
