package operator_test

import (
	"testing"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

var crm = auth.Actor{Name: "crm", Role: auth.RoleSubmit}

func TestASubmitterReplacesAndCancelsTheirOwn(t *testing.T) {
	s := newSite(t)
	run := payroll(4)
	first := s.SendAs(erp, rig.Payer, "scheduled=4", run...)
	second := s.SendAs(erp, rig.Payer, "held=1 refused=2", withAmount(5_000, run[0]), run[1], run[2])
	requireIs(t, s.tryOnBatch(crm, second, payment.Replace), payment.ErrNotFound)
	requireIs(t, s.act(crm, s.Entries(first)[1], payment.Cancel), payment.ErrNotFound)
	s.actOnBatch(erp, second, payment.Replace)
	s.Require(first, "scheduled=2 cancelled=2")
	rig.Must(t, s.act(erp, s.Entries(first)[1], payment.Cancel))
	s.actOnBatch(erp, first, payment.Cancel)
	s.Require(first, "cancelled=4")
}

func TestASubmitterReplacesNobodyElses(t *testing.T) {
	s := newSite(t)
	run := payroll(4)
	first := s.SendAs(crm, rig.Payer, "scheduled=4", run...)
	second := s.SendAs(erp, rig.Payer, "held=1 refused=2", withAmount(5_000, run[0]), run[1], run[2])
	requireIs(t, s.tryOnBatch(erp, second, payment.Replace), payment.ErrAnothersPayment)
	requireIs(t, s.act(erp, s.Entries(second)[0], payment.Replace), payment.ErrAnothersPayment)
	s.Require(first, "scheduled=4")

	s.actOnBatch(ana, second, payment.Replace)
	s.actOnBatch(erp, second, payment.Cancel)
	s.Require(first, "scheduled=2 cancelled=2")
}

func TestCancel_OnlyTheHeldRepeats(t *testing.T) {
	s := newSite(t)
	first := s.Send("scheduled=1", rig.Pix(1, tomorrow))
	b := s.Send("scheduled=3 held=2", withAmount(5_000, rig.Pix(1, tomorrow)), blocked(rig.Pix(2, tomorrow)),
		rig.Pix(3, tomorrow), rig.Pix(4, tomorrow), rig.Pix(5, tomorrow))
	requireBadInput(t, s.tryOnBatch(ana, b, payment.Cancel, input{Hold: "repeats"}), "hold")
	requireConflict(t, s.act(ana, s.Entries(b)[2], payment.Cancel, input{Hold: "repeat"}), "not held")
	rig.Equal(t, "the result", counts(s.actOnBatch(ana, b, payment.Cancel, input{Hold: "repeat"})), "changed 1, left 0")
	s.Require(b, "scheduled=3 held=1 cancelled=1")
	s.Require(first, "scheduled=1")
}
