// Package payees answers a payee who asks for their data, or for its erasure.
package payees

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
)

// ActionErase is an erasure in the trail, which says how many payments it covered and never whose they were.
const ActionErase audit.Action = "erased a payee's data"

// daysBeforeErasure is how long a journal that keeps everything refuses to erase a payment: the default retention.
const daysBeforeErasure = 1825

// A Payee is a bare CPF or CNPJ, or a PIX key in its one spelling.
type Payee string

// Parse reads what a person typed. Its error does not repeat the text.
func Parse(text string) (Payee, error) {
	key, _, valid := cnab.ParsePixKey(text)
	if !valid {
		return "", operator.Invalid("payee", "expected a valid CPF, CNPJ or PIX key, with +55 before a phone number")
	}
	return Payee(key), nil
}

// isIn is stricter than the search, which also finds equal references and mistyped documents. Those may be someone else's.
func (p Payee) isIn(e *payment.Entry) bool {
	details, _ := e.Details() // A damaged payment still has its document.
	paid := &details.Payment
	written := []string{e.Document, paid.Payee.PixKey, brcode.Target(paid.QRCode)}
	if paid.Tax != nil {
		written = append(written, paid.Tax.TaxpayerID)
	}
	return slices.ContainsFunc(written, func(text string) bool {
		key, _, _ := cnab.ParsePixKey(text)
		return Payee(key) == p
	})
}

// A Service finds and erases a payee's payments.
type Service struct {
	Journal *journal.Journal
	Rules   *payment.Rules
	// RetentionDays is how long after its batch's last answer a payment is kept. Zero is for ever.
	RetentionDays int
	// DropPurgedCopies clears the bank accounts' archives of the files that the journal has removed.
	DropPurgedCopies func(context.Context) error
	// Now is real time, even in a sandbox whose clock has been moved.
	Now func() time.Time
}

// Payments returns a payee's payments that an actor may see, oldest first.
func (s *Service) Payments(ctx context.Context, actor auth.Actor, payee Payee) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		if err := actor.Authorize(auth.SeeAll, nil); err != nil {
			yield(nil, err)
			return
		}
		query := search.Parse(string(payee))
		for window := (journal.Window{Rising: true, Limit: 500}); ; {
			page, err := s.Journal.Within(actor.Scope()).Search(ctx, &query, nil, window)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, e := range page {
				if window.Past = e.Number; payee.isIn(e) && !yield(e, nil) {
					return
				}
			}
			if len(page) < window.Limit {
				return
			}
		}
	}
}

// An Erasure counts a payee's payments by what may become of them.
type Erasure struct {
	// Expired are past the retention period. [Service.Erase] has erased them.
	Expired int `json:"expired"`
	// Retained are within the period, which for the last of them ends at RetainedUntil.
	Retained      int       `json:"retained"`
	RetainedUntil time.Time `json:"retainedUntil,omitzero"`
	// Unfinished are in a batch that is not finished, or come after a payment that can still be sent. WaitsFor is the first such batch.
	Unfinished int    `json:"unfinished"`
	WaitsFor   string `json:"waitsFor,omitzero"`

	expired []int64
}

// Plan returns what [Service.Erase] would do, and changes nothing.
func (s *Service) Plan(ctx context.Context, actor auth.Actor, payee Payee) (*Erasure, error) {
	now := s.Now()
	reach, err := s.Journal.RepeatsReach(ctx, s.Rules, now)
	if err != nil {
		return nil, err
	}
	keep := max(now.Sub(now.AddDate(0, 0, -cmp.Or(s.RetentionDays, daysBeforeErasure))), now.Sub(reach))
	var (
		plan       Erasure
		batch      payment.BatchNo
		finishedAt time.Time
		// sendable is the batch of a kept payment that can still go out. Later payments show whether its debt was paid.
		sendable string
	)
	for e, err := range s.Payments(ctx, actor, payee) {
		if err == nil && e.Batch.No() != batch {
			batch = e.Batch.No()
			finishedAt, err = s.Journal.FinishedAt(ctx, e.Batch)
		}
		switch until := finishedAt.Add(keep); {
		case err != nil:
			return nil, err
		case finishedAt.IsZero():
			plan.Unfinished, plan.WaitsFor = plan.Unfinished+1, cmp.Or(plan.WaitsFor, e.Batch.ID)
		case until.After(now):
			plan.Retained, plan.RetainedUntil = plan.Retained+1, slices.MaxFunc([]time.Time{plan.RetainedUntil, until.UTC()}, time.Time.Compare)
		case sendable != "":
			plan.Unfinished, plan.WaitsFor = plan.Unfinished+1, cmp.Or(plan.WaitsFor, sendable)
		default:
			plan.Expired, plan.expired = plan.Expired+1, append(plan.expired, e.Number)
			continue
		}
		if e.State == payment.Held || e.CanRetry() {
			sendable = cmp.Or(sendable, e.Batch.ID)
		}
	}
	return &plan, nil
}

// Erase erases those of a payee's payments that are past the retention period.
func (s *Service) Erase(ctx context.Context, actor auth.Actor, payee Payee) (*Erasure, error) {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return nil, err
	}
	plan, err := s.Plan(ctx, actor, payee)
	if err != nil || plan.Expired == 0 {
		return plan, err
	}
	err = s.Journal.Erase(ctx, plan.expired, func(payments int) audit.Entry {
		return audit.Entry{
			At: s.Now(), Actor: actor.Name, Customer: actor.Scope().Customer, Action: ActionErase,
			Changes: []audit.Change{{Setting: "payments", Old: []byte(strconv.Itoa(payments))}},
		}
	})
	if err != nil {
		return nil, err
	}
	return plan, s.DropPurgedCopies(ctx)
}
