// Package approval has the rules of an approval policy: which payments count against the daily
// limit, what a signature covers, and when a batch has enough of them. It does no I/O.
package approval

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/payment"
)

// A Scope is a digest of the payments that await approval, with their dates and attempts. A payee
// and an amount never change, so equal scopes are the same money, to the same places, on the same days.
type Scope [sha256.Size]byte

// Add takes a payment into the scope, if it awaits approval.
func (s *Scope) Add(e *payment.Entry) {
	if e.Holds&payment.HoldApproval != 0 {
		*s = sha256.Sum256(fmt.Appendln(s[:], e.Number, e.Date, e.Attempt))
	}
}

// Join takes in the scope of another batch.
func (s *Scope) Join(other Scope) {
	if !other.IsEmpty() {
		*s = sha256.Sum256(append(s[:], other[:]...))
	}
}

// IsEmpty reports whether no payment awaits approval.
func (s *Scope) IsEmpty() bool { return *s == Scope{} }

// A Signature is one approver's consent to a scope.
type Signature struct {
	Signer string
	At     time.Time
	Scope  Scope
	// Used means that it was one of enough, which lifted the holds. It can lift no others.
	Used bool
}

// A Round is one wait of a batch for its signatures.
type Round struct {
	Scope  Scope
	Needed int
	// Approvers may sign now. The signature of anyone else no longer counts, such as one who was removed.
	Approvers []string
}

// Counts reports whether a signature is one of those that the round needs.
func (r *Round) Counts(s Signature) bool {
	return !s.Used && s.Scope == r.Scope && slices.Contains(r.Approvers, s.Signer)
}

// Valid returns the signatures that count.
func (r *Round) Valid(all []Signature) []Signature {
	return slices.DeleteFunc(slices.Clone(all), func(s Signature) bool { return !r.Counts(s) })
}

// Sign returns the signatures that count once a signer has added theirs to the batch's earlier ones.
func (r *Round) Sign(earlier []Signature, signer string, at time.Time) ([]Signature, error) {
	valid := r.Valid(earlier)
	if slices.ContainsFunc(valid, func(s Signature) bool { return s.Signer == signer }) {
		if r.IsMetBy(valid) { // A signer who was away from the role has come back to it.
			return valid, nil
		}
		return nil, payment.ErrSignedAlready
	}
	return append(valid, Signature{Signer: signer, At: at, Scope: r.Scope}), nil
}

// IsMetBy reports whether valid signatures are enough.
func (r *Round) IsMetBy(valid []Signature) bool { return len(valid) >= r.Needed }
