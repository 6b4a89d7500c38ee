package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/remessa/remessa/internal/outbound"
)

// ForWebhook returns what may be told of a rejected file outside the outbox.
func (r *Report) ForWebhook() outbound.Rejection {
	rejection := outbound.Rejection{BatchID: r.BatchID}
	for _, p := range r.Problems {
		if p.Rejects && p.Code != "" && !slices.Contains(rejection.Codes, p.Code) {
			rejection.Codes = append(rejection.Codes, p.Code)
		}
	}
	return rejection
}

// AnnounceRejection tells the customer's webhook of a rejected upload, which has no answer in the outbox to do so.
func (a *Acceptor) AnnounceRejection(ctx context.Context, r *Report) error {
	if err := a.Space.Check(a.Customer); err != nil {
		return err
	}
	a.Space.Charge(a.Customer, 0)
	if err := a.Journal.AddRejection(ctx, a.Customer, r.ForWebhook(), a.Now()); err != nil {
		return fmt.Errorf("record that an upload was rejected: %w", err)
	}
	return nil
}
