package journal

import (
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/webhooks"
)

// Scoped has every list and total that spans batches. They are here and not
// on [Journal], so that none can be read without saying whose it is.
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
	if s.scope == (account.Scope{}) {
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
func (s Scoped) owns() string {
	switch {
	case s.scope.Customer != account.Institution:
		return `customer = ? AND ? IN ('', payer)`
	case s.scope.Payer != "":
		return `payer = ?`
	}
	return `TRUE`
}

// where starts a WHERE clause on a table that has the column batch.
func (s Scoped) where() string { return `WHERE ` + s.holds("batch") + ` AND ` }

// whereBatches starts a WHERE clause on the table of batches.
func (s Scoped) whereBatches() string { return `WHERE ` + s.holds("first") + ` AND ` }

func (s Scoped) args(rest ...any) []any {
	switch {
	case s.scope.Customer != account.Institution:
		return append([]any{string(s.scope.Customer), s.scope.Payer}, rest...)
	case s.scope.Payer != "":
		return append([]any{s.scope.Payer}, rest...)
	}
	return rest
}
