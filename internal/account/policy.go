package account

import "cmp"

// MaxSignatures is the most that a policy may ask for.
const MaxSignatures = 10

// An ApprovalPolicy says which batches wait for signatures, and for how many. Each limit is off at zero.
type ApprovalPolicy struct {
	// AboveCents holds a batch whose total is above it.
	AboveCents int64 `json:"approvalAboveCents"`
	// DailyAboveCents holds a batch with which its payer's unapproved payments of a day would pass it.
	DailyAboveCents int64 `json:"approvalDailyAboveCents,omitzero"`
	// ChangedAboveCents holds a batch that pays more than it to a known payee at a new destination.
	ChangedAboveCents int64 `json:"approvalChangedAboveCents,omitzero"`
	// Signatures is how many different approvers a held batch needs. Zero means one.
	Signatures int `json:"approvalSignatures,omitzero"`
}

// InForce reports whether the policy can hold any batch.
func (p ApprovalPolicy) InForce() bool {
	return p.AboveCents > 0 || p.DailyAboveCents > 0 || p.ChangedAboveCents > 0
}

// SignaturesNeeded is at least one.
func (p ApprovalPolicy) SignaturesNeeded() int { return max(p.Signatures, 1) }

// Loosens reports whether the policy could let money out with fewer signatures than a former one.
func (p ApprovalPolicy) Loosens(former ApprovalPolicy) bool {
	raised := func(limit, was int64) bool { return was > 0 && (limit == 0 || limit > was) }
	return raised(p.AboveCents, former.AboveCents) || raised(p.DailyAboveCents, former.DailyAboveCents) ||
		raised(p.ChangedAboveCents, former.ChangedAboveCents) || former.InForce() && p.SignaturesNeeded() < former.SignaturesNeeded()
}

// Stricter returns the policy that has the stricter of each member of two.
func (p ApprovalPolicy) Stricter(other ApprovalPolicy) ApprovalPolicy {
	lower := func(a, b int64) int64 { return cmp.Or(min(a, b), max(a, b)) }
	return ApprovalPolicy{
		AboveCents:        lower(p.AboveCents, other.AboveCents),
		DailyAboveCents:   lower(p.DailyAboveCents, other.DailyAboveCents),
		ChangedAboveCents: lower(p.ChangedAboveCents, other.ChangedAboveCents),
		Signatures:        max(p.Signatures, other.Signatures),
	}
}
