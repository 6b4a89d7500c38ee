package journal

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/scopes"
	"github.com/remessa/remessa/internal/journal/webhooks"
	"github.com/remessa/remessa/internal/payment"
)

// Scoped has every list and total that spans batches. They are here and not
// on [Journal], so that none can be read without saying whose it is. Each leaves
// out the payrolls that its scope hides, unless it asks for them with [Scoped.withPayrolls].
type Scoped struct {
	webhooks.Scoped

	journal *Journal
	scope   account.Scope
}

// Within returns the lists and totals of a scope.
func (j *Journal) Within(scope account.Scope) Scoped {
	return Scoped{j.webhookStore.Within(scope), j, scope}
}

// Everything returns the lists and totals of the whole journal.
func (j *Journal) Everything() Scoped { return j.Within(account.Scope{}) }

// holds is the condition that a column names a batch of the scope. It must be
// the first in its query to have parameters, and args gives them.
func (s Scoped) holds(column string) string {
	if s.scope.IsEverything() {
		return `TRUE`
	}
	return column + ` IN (SELECT first FROM batches WHERE ` + s.owns() + `)`
}

// holdsSealed is like holds for the column batch, which must also be sealed. It looks up the batch
// of each row that meets the other conditions, which is quicker than listing the scope's when few do.
func (s Scoped) holdsSealed() string {
	return `(SELECT sealed AND ` + s.owns() + ` FROM batches WHERE first = batch)`
}

// owns is the condition that a row of batches is in the scope.
func (s Scoped) owns() string { return scopes.OfBatches(s.scope).SQL() }

// where starts a WHERE clause on a table that has the column batch.
func (s Scoped) where() string { return `WHERE ` + s.holds("batch") + ` AND ` }

// whereBatches starts a WHERE clause on the table of batches.
func (s Scoped) whereBatches() string { return `WHERE ` + s.holds("first") + ` AND ` }

func (s Scoped) args(rest ...any) []any { return append(scopes.OfBatches(s.scope).Args, rest...) }

// withPayrolls is for a query that gives only totals, which are not hidden.
func (s Scoped) withPayrolls() Scoped {
	s.scope.HidePayroll = false
	return s
}

// batches lists the scope's batches that meet a condition. A payroll that the scope hides comes with its totals alone.
func (s Scoped) batches(ctx context.Context, where string, args ...any) ([]*payment.Batch, error) {
	all := s.withPayrolls()
	batches, err := s.journal.batchesWithTallies(ctx, selectBatches+all.whereBatches()+where, all.args(args...)...)
	for _, b := range batches {
		if s.scope.HidePayroll && !b.IsOpenTo(s.scope.Viewer) {
			b.KeepOnlyTotals()
		}
	}
	return batches, err
}
