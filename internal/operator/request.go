package operator

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

const (
	maxReasonLength = 500
	// customersHolds are those that a customer may lift.
	customersHolds = ^(payment.HoldRestore | payment.HoldUnverified | payment.HoldRail)
)

// An ActionInput gives the reason for an action, and what some actions need besides.
type ActionInput struct {
	Reason string `json:"reason"`
	// Version, if set, is the ETag of the state that the operator saw. The
	// action fails if the state has changed since.
	Version etag.Tag `json:"version,omitzero"`
	// RequestID, if set, makes the request idempotent: a repeat gets the first result.
	RequestID string `json:"requestId,omitzero"`
	// DryRun says what an action on a batch would do, and does nothing.
	DryRun bool `json:"dryRun,omitzero"`

	// Hold limits a release or a cancel to one reason to hold, or is "all".
	Hold string `json:"hold,omitzero"`
	// StatementChecked lets an action on a batch go through that needs the bank's statement checked first.
	StatementChecked bool `json:"statementChecked,omitzero"`
	// VoidFile lets a cancel or a replace void the bank files that are in its way, if they never left.
	VoidFile bool `json:"voidFile,omitzero"`
	// Attempt, if set, is the attempt that a retry or a finding is about.
	Attempt int `json:"attempt,omitzero"`
	// Paid, RailID and PaidOn are the finding of a resolve. RailID also says which payout was returned.
	Paid   *bool         `json:"paid,omitzero"`
	RailID string        `json:"railId,omitzero"`
	PaidOn splitter.Date `json:"paidOn,omitzero"`
	// PaidBy is the id of the payment that made an unpaid one good, if it is not the one that was guessed.
	PaidBy string `json:"paidBy,omitzero"`
}

// CauseOf checks the reason that an actor gives for an action.
func (s *Service) CauseOf(actor auth.Actor, typed string) (payment.Cause, error) {
	return s.causeOf(actor, &ActionInput{Reason: typed})
}

func (s *Service) causeOf(actor auth.Actor, r *ActionInput) (payment.Cause, error) {
	typed := strings.TrimSpace(r.Reason)
	cause := payment.Cause{At: s.Now(), Actor: actor.Name, Reason: reason.Words(typed)}
	if typed == "" && !r.DryRun || utf8.RuneCountInString(typed) > maxReasonLength {
		return cause, Invalid("reason", "say why, in up to 500 characters; it is kept in the history")
	}
	return cause, nil
}

// decisionOf checks a request. defaultHolds is what a release lifts if it names no hold.
func (s *Service) decisionOf(actor auth.Actor, action payment.Action, r *ActionInput, defaultHolds payment.Holds) (*payment.Decision, error) {
	cause, causeErr := s.causeOf(actor, r)
	lift, holdErr := holdsOf(r, defaultHolds)
	if err := actor.Authorize(auth.Attest, nil); err != nil {
		// These rest on the rail's statement, which only the institution has.
		isFinding := action.IsFinding() && !actor.May(auth.ReportReturn)
		if isFinding || r.StatementChecked || r.Hold != "all" && r.Hold != "" && lift&^customersHolds != 0 {
			return nil, err
		}
		lift &= customersHolds
	}
	finding, findingErr := findingOf(action, r, calendar.DateOf(cause.At))
	decision := &payment.Decision{
		Action: action, Cause: cause, Attempt: r.Attempt, Lift: lift, LiftNamed: r.Hold != "",
		Finding: finding, StatementChecked: r.StatementChecked, CanLookUp: s.Inquirer.CanAsk(), Limits: actor.Limits,
	}
	if action == payment.Decline {
		decision.Action, decision.OnlyHeld, decision.Declines = payment.Cancel, payment.HoldApproval, true
	}
	if action == payment.Cancel && r.Hold != "" {
		decision.OnlyHeld = lift
	}
	if !actor.May(auth.SeeAll) && !actor.May(auth.ReportReturn) {
		decision.OnlyFrom = actor.Name
	}
	return decision, errors.Join(causeErr, holdErr, findingErr)
}

func holdsOf(r *ActionInput, defaultHolds payment.Holds) (payment.Holds, error) {
	named := payment.HoldNamed(r.Hold)
	switch {
	case r.Hold == "":
		return defaultHolds, nil
	case r.Hold == "all":
		return payment.Releasable, nil
	case named&(payment.Releasable|defaultHolds) != 0:
		return named, nil
	}
	return 0, Invalid("hold", "expected all, or one of %s", strings.Join((payment.Releasable|defaultHolds).Names(), ", "))
}

func findingOf(action payment.Action, r *ActionInput, today splitter.Date) (payment.Finding, error) {
	switch {
	case action == payment.Resolve && r.Paid == nil:
		return payment.Finding{}, Invalid("paid", "say whether the payment was paid: true or false")
	case r.PaidOn != "" && (!calendar.IsDate(string(r.PaidOn)) || r.PaidOn > today):
		return payment.Finding{}, Invalid("paidOn", "expected a day as YYYY-MM-DD, no later than today")
	}
	return payment.Finding{Paid: r.Paid != nil && *r.Paid, RailID: strings.TrimSpace(r.RailID), PaidOn: r.PaidOn}, nil
}
