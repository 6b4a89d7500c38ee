package stage

import (
	"context"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/settlement/bankfile"
)

// rulesFor returns the rules with a batch's customer's settings. If an account pays
// the batch, what cannot be paid is for that account's bank to say, and not for the rail.
func rulesFor(ctx context.Context, j *journal.Journal, rules *payment.Rules, b *payment.Batch) (*payment.Rules, error) {
	rules, err := j.RulesFor(ctx, rules, b.Customer)
	if err != nil || b.Account == "" {
		return rules, err
	}
	from, err := j.BankAccount(ctx, b.Account)
	if err != nil {
		return nil, err
	}
	own := *rules
	own.Screen = bankfile.Screen(&from.BankAccount)
	return &own, nil
}
