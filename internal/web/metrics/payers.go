package metrics

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/splitter"
)

// A payer is no label, since its document may be a person's.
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
