package starkbank

import (
	"cmp"
	"context"
	"iter"
	"net/url"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// Updates implements [settlement.Provider]. It reads each resource's logs, which
// come newest first, a hundred to a page.
func (r *Rail) Updates(ctx context.Context, since time.Time) iter.Seq2[settlement.Update, error] {
	return func(yield func(settlement.Update, error) bool) {
		for _, res := range resources {
			if !r.updatesOf(ctx, res, since, yield) {
				return
			}
		}
	}
}

func (r *Rail) updatesOf(ctx context.Context, res resource, since time.Time, yield func(settlement.Update, error) bool) bool {
	// The filter takes a day, in a zone that is not documented.
	filter := url.Values{"after": {string(calendar.AddDays(calendar.DateOf(since), -1))}}
	// undone holds the entities whose older logs, such as "success", no longer hold.
	undone := map[string]bool{}
	for p, err := range r.pages(ctx, res.path()+"/log", filter) {
		if err != nil {
			yield(settlement.Update{}, err)
			return false
		}
		for _, l := range p.Logs {
			if l.Created.Before(since) {
				return true
			}
			e := cmp.Or(l.Transfer, l.Payment, &entity{})
			update, ours := e.update(res)
			// Only the log of the failure itself has its reason.
			attempt := update.Attempt
			update.Response = l.response(res, e)
			update.Attempt = attempt
			cameBack := update.Status == settlement.Returned || update.PartlyRefunded
			if !ours || undone[e.ID] || update.Status == settlement.Accepted || l.Type != e.Status && !cameBack {
				continue
			}
			r.readRefunds(ctx, e, &update.Response)
			if update.Status == settlement.Unfunded {
				r.funds.shortage.noteFailure(update.At)
			}
			if update.Status != settlement.Settled || cameBack {
				undone[e.ID] = true
			}
			if !yield(update, nil) {
				return false
			}
		}
	}
	return true
}

// Ledger implements [settlement.Provider].
func (r *Rail) Ledger(ctx context.Context, first, last splitter.Date) iter.Seq2[settlement.Update, error] {
	return func(yield func(settlement.Update, error) bool) {
		for _, res := range resources {
			for p, err := range r.pages(ctx, res.path(), url.Values{"after": {string(first)}, "before": {string(last)}}) {
				if err != nil {
					yield(settlement.Update{}, err)
					return
				}
				for _, e := range p.entities() {
					update, ours := e.update(res)
					if !ours {
						continue
					}
					r.readRefunds(ctx, &e, &update.Response)
					if !yield(update, nil) {
						return
					}
				}
			}
		}
	}
}
