package journal_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func TestWhatThePublisherReads(t *testing.T) {
	onEachEngine(t, map[string]func(context.Context, *testing.T, subject){
		"a backlog is what is pending and published": func(ctx context.Context, t *testing.T, s subject) {
			s.sealed("a", today, today)
			s.sealed("b", today, tomorrow)
			s.staged("unpublished", today)
			backlogs, err := s.Backlogs(ctx)
			rig.Must(t, err)
			rig.Equal(t, "backlogs", len(backlogs), 1)
			rig.Equal(t, "the backlog", *backlogs[0], payment.Backlog{BatchTotal: 2, Pending: 3})
		},
		"one customer's batches do not hide another's": func(ctx context.Context, t *testing.T, s subject) {
			for i, customer := range []splitter.CustomerName{"a", "a", "a", "b"} {
				payer := rig.CNPJ(int(customer[0]))
				rig.Must(t, s.ChangeCustomer(ctx, customer, payment.Event{}, func(c *account.Customer) error {
					c.Payers, c.WebhookSecret = []string{payer}, "secret"
					return nil
				}))
				b, _ := s.stagedFor(customer, payer, fmt.Sprint(customer, i), today)
				rig.Must(t, s.Seal(ctx, &b.BatchHeader, 0, now))
			}
			batches, err := s.Unpublished(ctx, 2, 10)
			rig.Must(t, err)
			var ids []string
			for _, b := range batches {
				ids = append(ids, b.ID)
			}
			if want := []string{"a0", "b3", "a1"}; !slices.Equal(ids, want) {
				t.Errorf("got %v, want %v", ids, want)
			}
		},
	})
}
