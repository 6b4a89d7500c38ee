package auth

import (
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Right is one thing that an actor may be allowed. Other packages ask about rights, never about roles.
type Right int

// The rights.
const (
	// See is for one batch and its payments. Without SeeAll, it covers only the batches that the actor submitted.
	See Right = iota
	// SeeAll is for everyone's batches, and for what spans them: the overview, search and exports.
	SeeAll
	// SeeTotals is for a batch without its payments, which is all that an actor who may not see a payroll gets of one.
	SeeTotals
	// SeePayroll is for what is in no batch and may quote a payroll, such as a rejected file or a payee's history.
	SeePayroll
	Submit
	// Correct is for cancelling and replacing. Without SeeAll, it covers only the actor's own batches.
	Correct
	// Operate is for every other action on a payment or a batch, except approving.
	Operate
	Approve
	// Monitor is for the metrics, and for who paused all sending and why.
	Monitor
	// Attest is for the actions that rest on the rail's statement, such as recording a payment as paid.
	Attest
	// ReportReturn is for saying that a payment came back. It needs no right to see the payment.
	ReportReturn
	// Administer is for customers and their tokens, and for pausing all sending.
	Administer
	// ManagePeople is for inviting, changing, resetting and removing people. No token of a customer has it.
	ManagePeople
)

// RightFor returns the right that an action on a payment or a batch needs, unless it is an approval.
func RightFor(action payment.Action) Right {
	switch action {
	case payment.Cancel, payment.Replace:
		return Correct
	case payment.Return:
		return ReportReturn
	case payment.Decline:
		return Approve
	default:
		return Operate
	}
}

// A Role is a named set of rights.
type Role string

// The roles.
const (
	RoleSubmit  Role = "submit"
	RoleRead    Role = "read"
	RoleApprove Role = "approve"
	RoleOperate Role = "operate"
	RoleMetrics Role = "metrics"
	RoleReturns Role = "returns"
)

// Roles lists those that a person, or a customer's token, may have.
var Roles = []Role{RoleSubmit, RoleRead, RoleApprove, RoleOperate}

// TokenRoles lists those that a token of the institution may have.
var TokenRoles = append(slices.Clone(Roles), RoleMetrics, RoleReturns)

// No role has both Operate and Approve, so that paying and approving stay in different hands.
var rightsOf = map[Role][]Right{
	RoleSubmit:  {See, Submit, Correct},
	RoleRead:    {See, SeeAll, Monitor},
	RoleApprove: {See, SeeAll, Monitor, Approve},
	RoleOperate: {See, SeeAll, Monitor, Submit, Correct, Operate, Attest, ReportReturn, Administer, ManagePeople},
	RoleMetrics: {Monitor},
	RoleReturns: {ReportReturn},
}

// has gives SeeTotals and SeePayroll to every role that has See: only an actor's limits tell the three apart.
func (r Role) has(right Right) bool {
	if right == SeeTotals || right == SeePayroll {
		right = See
	}
	return slices.Contains(rightsOf[r], right)
}

// institutionOnly are the rights that no role gives to a customer's token.
var institutionOnly = []Right{Monitor, Attest, ReportReturn, Administer}

// unlimitedOnly are the rights that an actor with any limit lacks, since they could be used to lift it.
var unlimitedOnly = []Right{Administer, ManagePeople}

// A Refusal says why an actor may not do something.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Message implements [message.Carrier].
func (r Refusal) Message() message.Message { return message.Term(r) }

// The refusals that say more than that a role lacks a right.
const (
	ErrDisabled        = Refusal("this customer is disabled: ask the institution")
	ErrInstitutionOnly = Refusal("only the institution may do that")
	ErrNotApprover     = Refusal("only a token with the role approve may approve a batch. " +
		"To lift another hold of a batch that needed approval, name that hold, or all")
	ErrOnlyApproves  = Refusal("this token's role, approve, only allows approving a batch that needs it")
	ErrPeopleOnly    = Refusal("only a person who has signed in may manage a customer's people, or the institution")
	ErrLimited       = Refusal("your rights are limited, and only someone with no limits may do that")
	ErrPayrollHidden = Refusal("this may show a payroll's names and amounts, which your rights do not cover")
	ErrChangedBatch  = Refusal("a batch must be approved by someone who has neither sent nor changed any of its payments")
	ErrOwnBatch      = Refusal("a batch must be approved by someone other than its submitter")
)

// A Target is what a right is used on.
type Target struct {
	customer splitter.CustomerName
	// payer is empty for what is not one payer's alone.
	payer string
	batch *payment.BatchHeader
}

// OnBatch is a batch, or one of its payments.
func OnBatch(b *payment.BatchHeader) *Target {
	return &Target{customer: b.Customer, payer: b.Payer, batch: b}
}

// OnPayer is something of one payer's that is in no batch.
func OnPayer(customer splitter.CustomerName, payer string) *Target {
	return &Target{customer: customer, payer: payer}
}

// OnAccount is a bank account, or one of its retornos.
func OnAccount(a *account.Saved) *Target { return OnPayer(a.Customer, a.Payer) }

// OnFile is a file for a bank.
func OnFile(f *payment.BankFile) *Target { return OnPayer(f.Customer, f.Payer) }

// OnCustomer is something of a customer's that is not one payer's, such as a rejected file.
// An actor who is limited to some payers does not reach it.
func OnCustomer(name splitter.CustomerName) *Target { return &Target{customer: name} }

// Authorize returns nil if the actor may use a right on a target. With a nil target, it asks whether
// the actor has the right at all, as a route or a menu does. A target that the actor may not see
// is [payment.ErrNotFound], so that nobody learns that it exists. Any other error is a [Refusal].
func (a Actor) Authorize(right Right, on *Target) error {
	has := a.Role.has
	onBatch := on != nil && on.batch != nil
	switch {
	case on != nil && !a.IsInstitution() && on.customer != a.Customer, on != nil && !a.AllowsPayer(on.payer):
		return payment.ErrNotFound
	case onBatch && !has(SeeAll) && !has(ReportReturn) && on.batch.Submitter != a.Name:
		return payment.ErrNotFound
	case right == Approve && !has(Approve):
		return ErrNotApprover
	case onBatch && (right == Operate || right == Correct) && has(Approve):
		return ErrOnlyApproves
	case !has(right):
		why := message.New("this token's role, %s, does not allow that", message.Term(a.Role))
		return why.Wrap(Refusal(why.String()))
	case slices.Contains(institutionOnly, right) && !a.IsInstitution():
		return ErrInstitutionOnly
	case right == ManagePeople && !a.IsInstitution() && !a.inPerson:
		return ErrPeopleOnly
	case slices.Contains(unlimitedOnly, right) && a.Limited(), right == Monitor && len(a.Payers) > 0:
		return ErrLimited
	case a.HidePayroll && (right == SeePayroll || right == See && onBatch && !on.batch.IsOpenTo(a.Name)):
		return ErrPayrollHidden
	case onBatch && right == Approve && on.batch.Submitter == a.Name: // Its token may have been given the role since.
		return ErrOwnBatch
	}
	return nil
}

// May reports whether the actor has a right at all.
func (a Actor) May(right Right) bool { return a.Authorize(right, nil) == nil }

// MayOn reports whether the actor may use a right on a batch.
func (a Actor) MayOn(right Right, b *payment.BatchHeader) bool {
	return a.Authorize(right, OnBatch(b)) == nil
}
