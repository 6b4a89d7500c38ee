package operator

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/splitter"
)

const maxReasonLength = 500

// A Request gives the reason for an action, and what some actions need besides.
type Request struct {
	Reason string `json:"reason"`
	// Version, if set, is that of the state which the action was decided on.
	Version payment.Version `json:"version,omitzero"`
	// RequestID, if set, makes a request that arrives again get its first result.
	RequestID string `json:"requestId,omitzero"`
	// DryRun says what an action on a batch would do, and does nothing.
	DryRun bool `json:"dryRun,omitzero"`

	// Hold limits a release to one reason to hold, or is "all".
	Hold string `json:"hold,omitzero"`
	// StatementChecked lets an action on a batch go through that needs the bank's statement checked first.
	StatementChecked bool `json:"statementChecked,omitzero"`
	// Attempt, if set, is the attempt that a retry or a finding is about.
	Attempt int `json:"attempt,omitzero"`
	// Paid, RailID and PaidOn are the finding of a resolve.
	Paid   *bool         `json:"paid,omitzero"`
	RailID string        `json:"railId,omitzero"`
	PaidOn splitter.Date `json:"paidOn,omitzero"`
}

func (d *Service) causeOf(actor Actor, r *Request) (payment.Cause, error) {
	cause := payment.Cause{At: d.Now(), Actor: actor.Name, Reason: strings.TrimSpace(r.Reason)}
	if cause.Reason == "" && !r.DryRun || utf8.RuneCountInString(cause.Reason) > maxReasonLength {
		return cause, &InputError{"reason", "say why, in up to 500 characters; it is kept in the history"}
	}
	return cause, nil
}

// decisionOf checks a request. unnamed is what a release lifts if it names no hold.
func (d *Service) decisionOf(actor Actor, action payment.Action, r *Request, unnamed payment.Holds) (*payment.Decision, error) {
	cause, causeErr := d.causeOf(actor, r)
	lift, holdErr := holdsOf(r, unnamed)
	finding, findingErr := findingOf(action, r, calendar.DateOf(cause.At))
	return &payment.Decision{
		Action: action, Cause: cause, Attempt: r.Attempt, Lift: lift, LiftNamed: r.Hold != "",
		Finding: finding, CanLookUp: d.Inquirer.CanAsk(),
	}, errors.Join(causeErr, holdErr, findingErr)
}

func holdsOf(r *Request, unnamed payment.Holds) (payment.Holds, error) {
	named := payment.HoldNamed(r.Hold)
	switch {
	case r.Hold == "":
		return unnamed, nil
	case r.Hold == "all":
		return payment.Releasable, nil
	case named&(payment.Releasable|unnamed) != 0:
		return named, nil
	}
	return 0, &InputError{"hold", "expected all, or one of " + strings.Join((payment.Releasable|unnamed).Names(), ", ")}
}

func findingOf(action payment.Action, r *Request, today splitter.Date) (payment.Finding, error) {
	switch {
	case action == payment.Resolve && r.Paid == nil:
		return payment.Finding{}, &InputError{"paid", "say whether the payment was paid: true or false"}
	case r.PaidOn != "" && (!calendar.IsDate(string(r.PaidOn)) || r.PaidOn > today):
		return payment.Finding{}, &InputError{"paidOn", "expected a day as YYYY-MM-DD, no later than today"}
	}
	return payment.Finding{Paid: r.Paid != nil && *r.Paid, RailID: strings.TrimSpace(r.RailID), PaidOn: r.PaidOn}, nil
}

const (
	// requestIsAbandoned is when an action with no result is taken to have died with its process.
	requestIsAbandoned = 2 * time.Minute
	requestPoll        = 25 * time.Millisecond
)

// once acts unless the very same request has come before. Then it waits for
// that one, on whichever machine it runs, and returns its result. A request
// that failed has no result, and may come again.
func (d *Service) once(ctx context.Context, actor Actor, subject string, r *Request, act func() (*Result, error)) (*Result, error) {
	if r.RequestID == "" || r.DryRun {
		return act()
	}
	content, err := json.Marshal(r, view.Lenient)
	if err != nil {
		return nil, err
	}
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", actor.Name, subject, content)))
	for {
		begun, err := d.journal.BeginRequest(ctx, id, time.Now().Add(-requestIsAbandoned))
		if err != nil {
			return nil, err
		}
		if begun {
			return d.actAndKeep(ctx, id, act)
		}
		stored, err := d.journal.RequestResult(ctx, id)
		if err == nil {
			var result Result
			return &result, json.Unmarshal([]byte(stored), &result)
		}
		if !errors.Is(err, payment.ErrNotFound) || !loop.Sleep(ctx, requestPoll) {
			return nil, errors.Join(err, ctx.Err())
		}
	}
}

func (d *Service) actAndKeep(ctx context.Context, id string, act func() (*Result, error)) (*Result, error) {
	var stored []byte
	result, err := act()
	if err == nil {
		stored, err = json.Marshal(result, view.Lenient)
	}
	// The action stands even if its result cannot be kept.
	if keepErr := d.journal.EndRequest(ctx, id, string(stored)); keepErr != nil {
		d.Log.Warn("cannot keep an action's result", "error", keepErr)
	}
	return result, err
}
