// Package scopes writes an [account.Scope] as SQL, for every store that lists something.
package scopes

import (
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A Condition is part of a WHERE clause, with its parameters.
type Condition struct {
	terms []string
	Args  []any
}

// SQL is TRUE for a scope that leaves nothing out.
func (c Condition) SQL() string {
	if len(c.terms) == 0 {
		return `TRUE`
	}
	return strings.Join(c.terms, ` AND `)
}

func (c *Condition) and(term string, args ...string) {
	c.terms = append(c.terms, term)
	for _, arg := range args {
		c.Args = append(c.Args, arg)
	}
}

// OfPayers is [account.Scope.Covers], for a row that has its customer and its payer in these columns.
func OfPayers(s account.Scope, customer, payer string) (c Condition) {
	if s.Customer != account.Institution {
		c.and(customer+` = ?`, string(s.Customer))
	}
	if s.Payer != "" {
		c.and(payer+` = ?`, s.Payer)
	}
	if len(s.Payers) > 0 {
		c.and(payer+` IN (`+sqldb.Placeholders(len(s.Payers))+`)`, s.Payers...)
	}
	return c
}

// OfBatches holds for the rows of the table batches whose payments are in a scope.
func OfBatches(s account.Scope) Condition {
	c := OfPayers(s, "customer", "payer")
	if s.HidePayroll {
		c.and(`(NOT payroll OR own_payroll_only AND submitter = ?)`, s.Viewer) // As payment.BatchHeader.IsOpenTo.
	}
	return c
}
