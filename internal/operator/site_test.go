package operator_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

const today, tomorrow = direct.Today, direct.Tomorrow

var (
	erp = auth.Actor{Name: "erp", Role: auth.RoleSubmit}
	aud = auth.Actor{Name: "aud", Role: auth.RoleRead}
	ana = auth.Actor{Name: "ana", Role: auth.RoleOperate}
	bia = auth.Actor{Name: "bia", Role: auth.RoleApprove}
)

type site struct{ *direct.Site }

func newSite(t *testing.T) site {
	t.Parallel()
	return site{direct.New(t)}
}

type input = operator.ActionInput

// withReason returns the one input given, or an empty one, with a reason.
func withReason(in []input) *input {
	r := append(in, input{})[0]
	r.Reason = cmp.Or(r.Reason, "a test")
	return &r
}

func (s site) act(actor auth.Actor, e *payment.Entry, action payment.Action, in ...input) error {
	_, err := s.Act(s.T.Context(), actor, e.ID().String(), action, withReason(in))
	return err
}

func (s site) tryOnBatch(actor auth.Actor, b *payment.Batch, action payment.Action, in ...input) error {
	_, err := s.ActOnBatch(s.T.Context(), actor, b.ID, action, withReason(in))
	return err
}

func (s site) actOnBatch(actor auth.Actor, b *payment.Batch, action payment.Action, in ...input) *operator.Result {
	s.T.Helper()
	result, err := s.ActOnBatch(s.T.Context(), actor, b.ID, action, withReason(in))
	rig.Must(s.T, err)
	return result
}

func counts(r *operator.Result) string {
	return fmt.Sprintf("changed %d, left %d", r.Changed.Count, r.Left.Count)
}

func (s site) history(e *payment.Entry) string {
	s.T.Helper()
	e, err := s.Payment(s.T.Context(), ana, e.ID().String())
	rig.Must(s.T, err)
	described, err := s.Describe(s.T.Context(), ana, e)
	rig.Must(s.T, err)
	var lines []string
	for _, event := range described.History {
		lines = append(lines, event.Actor+" "+string(event.Event))
	}
	return strings.Join(lines, ", ")
}

// addCustomer returns an operator of a new customer.
func (s site) addCustomer(name splitter.CustomerName, payer string) auth.Actor {
	s.T.Helper()
	_, err := s.SaveCustomer(s.T.Context(), ana, name, view.CustomerSettings{Payers: []string{payer}})
	rig.Must(s.T, err)
	return auth.Actor{Name: string(name) + "/treasury", Role: auth.RoleOperate, Customer: name}
}

// requireConflict requires an error that says that the state of things does not allow an action.
func requireConflict(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !errors.As(err, new(payment.StateError)) {
		t.Fatalf("got %v, want a conflict", err)
	}
	rig.Contains(t, err.Error(), parts...)
}

func requireBadInput(t *testing.T, err error, field string) {
	t.Helper()
	if bad := new(operator.InputError); !errors.As(err, &bad) || bad.Field != field {
		t.Fatalf("got %v, want a fault in %s", err, field)
	}
}

func requireIs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func payroll(count int) []cnab.Order {
	return slices.Collect(rig.Many(1, count, tomorrow, rig.Pix))
}

func withAmount(cents int64, o cnab.Order) cnab.Order {
	o.AmountCents = cents
	return o
}

func blocked(o cnab.Order) cnab.Order {
	o.Action = cnab.IncludeBlocked
	return o
}
