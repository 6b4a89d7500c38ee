package operator_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestOnlyAnOperatorActs(t *testing.T) {
	s := newSite(t)
	b := s.SendAs(erp, rig.Payer, "scheduled=1", rig.Pix(1, tomorrow))
	for _, actor := range []auth.Actor{erp, aud, bia} {
		errs := []error{s.SetPaused(t.Context(), actor, true, withReason(nil))}
		for _, action := range payment.PaymentActions {
			if actor.Name != erp.Name || action != payment.Cancel && action != payment.Replace {
				errs = append(errs, s.act(actor, s.Entries(b)[0], action))
			}
		}
		for _, action := range payment.BatchActions {
			if actor.Name != erp.Name || action != payment.Cancel && action != payment.Replace {
				errs = append(errs, s.tryOnBatch(actor, b, action))
			}
		}
		for _, err := range errs {
			rig.Equal(t, fmt.Sprint(actor.Name, " is refused with ", err), errors.As(err, new(auth.Refusal)), true)
		}
	}
	s.Require(b, "scheduled=1")
}

func TestABatchIsSeenOnlyByItsSubmitterAndItsCustomersReaders(t *testing.T) {
	s := newSite(t)
	acme, beta := s.addCustomer("acme", rig.CNPJ(1)), s.addCustomer("beta", rig.CNPJ(2))
	own := s.Entries(s.SendAs(erp, rig.Payer, "settled=1", rig.Pix(1, today)))[0]
	acmes := s.Entries(s.SendAs(acme, rig.CNPJ(1), "settled=1", rig.Pix(2, today)))[0]
	want := []string{"true false 1", "false false 0", "true true 2", "false true 1", "false false 0"}
	for i, actor := range []auth.Actor{erp, crm, aud, acme, beta} {
		_, ownErr := s.Payment(t.Context(), actor, own.ID().String())
		_, acmesErr := s.Payment(t.Context(), actor, acmes.ID().String())
		page, err := s.Batches(t.Context(), actor, operator.Cursor{Limit: 10})
		rig.Must(t, err)
		rig.Equal(t, actor.Name, fmt.Sprint(ownErr == nil, acmesErr == nil, len(page.Items)), want[i])
	}
	_, err := s.Narrow(t.Context(), beta, "acme", "")
	requireIs(t, err, operator.ErrNoCustomer)
	narrowed, err := s.Narrow(t.Context(), aud, "acme", "")
	rig.Must(t, err)
	rig.Equal(t, "the scope", narrowed.Scope().Customer, "acme")
}

func TestApproval_NoOperatorGivesIt(t *testing.T) {
	s := newSite(t)
	s.RequireApproval(1)
	b := s.Send("held=1", rig.Pix(1, today))
	requireIs(t, s.tryOnBatch(ana, b, payment.Release), auth.ErrNotApprover)
	requireIs(t, s.tryOnBatch(ana, b, payment.Release, input{Hold: "approval"}), auth.ErrNotApprover)
	requireConflict(t, s.act(ana, s.Entries(b)[0], payment.Release, input{Hold: "all"}), "awaits approval")
	requireBadInput(t, s.act(ana, s.Entries(b)[0], payment.Release, input{Hold: "approval"}), "hold")
	for _, action := range []payment.Action{payment.Pause, payment.Resume, payment.Release, payment.Retry, payment.Replace} {
		s.actOnBatch(ana, b, action, input{Hold: "all"})
	}
	s.Pay()
	s.RequirePaid("")
	s.actOnBatch(bia, b, payment.Release)
	s.Pay()
	rig.Equal(t, "approved by", s.Require(b, "settled=1").ApprovedBy, "bia")
}

func TestApproval_AnApproverDoesNothingElse(t *testing.T) {
	s := newSite(t)
	s.RequireApproval(1001)
	small, large := s.Send("held=1", blocked(rig.Pix(1, today))), s.Send("held=1", blocked(rig.Pix(2, today)))
	for _, action := range payment.BatchActions {
		requireIs(t, s.tryOnBatch(bia, small, action), auth.ErrOnlyApproves)
		requireIs(t, s.tryOnBatch(bia, large, action, input{Hold: "all"}), auth.ErrOnlyApproves)
	}
	s.actOnBatch(bia, large, payment.Release)
	rig.Equal(t, "holds", fmt.Sprint(s.Entries(small)[0].Holds.Names(), s.Entries(large)[0].Holds.Names()), "[blocked] [blocked]")
}

func TestApproval_IsNotForOnesOwnBatch(t *testing.T) {
	s := newSite(t)
	s.RequireApproval(1)
	b := s.SendAs(auth.Actor{Name: bia.Name, Role: auth.RoleSubmit}, rig.Payer, "held=1", rig.Pix(1, today))
	requireIs(t, s.tryOnBatch(bia, b, payment.Release), auth.ErrOwnBatch)
	rig.Equal(t, "offered", operator.MayApprove(bia, b), false)
	rig.Equal(t, "offered to another", operator.MayApprove(auth.Actor{Name: "cid", Role: auth.RoleApprove}, b), true)
}

func TestACustomerCannotAttestOrAdminister(t *testing.T) {
	s := newSite(t)
	acme := s.addCustomer("acme", rig.CNPJ(1))
	b := s.SendAs(acme, rig.CNPJ(1), "settled=1", rig.Pix(1, today))
	_, listErr := s.Customers(t.Context(), acme)
	_, tokenErr := s.AddToken(t.Context(), acme, "acme", "cfo", auth.RoleApprove)
	for _, err := range []error{
		s.act(acme, s.Entries(b)[0], payment.Resolve, input{Paid: new(false)}),
		s.act(acme, s.Entries(b)[0], payment.Return),
		s.tryOnBatch(acme, b, payment.Release, input{StatementChecked: true}),
		s.tryOnBatch(acme, b, payment.Release, input{Hold: "unverified"}),
		s.SetPaused(t.Context(), acme, true, withReason(nil)),
		s.SetCustomerPaused(t.Context(), acme, "acme", false, withReason(nil)),
		listErr, tokenErr,
	} {
		requireIs(t, err, auth.ErrInstitutionOnly)
	}
}
