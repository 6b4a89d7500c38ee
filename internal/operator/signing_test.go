package operator_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

var (
	cid = auth.Actor{Name: "cid", Role: auth.RoleApprove}
	dan = auth.Actor{Name: "dan", Role: auth.RoleApprove}
)

func siteWithPolicy(t *testing.T, policy account.ApprovalPolicy) site {
	s := newSite(t)
	s.OnHost = []auth.Actor{bia, cid, dan}
	s.SetPolicy(policy)
	return s
}

var twoSignatures = account.ApprovalPolicy{AboveCents: 1, Signatures: 2}

func (s site) describe(b *payment.Batch) view.Batch {
	s.T.Helper()
	b, err := s.Batch(s.T.Context(), ana, b.ID)
	rig.Must(s.T, err)
	described, err := s.DescribeBatch(s.T.Context(), ana, b)
	rig.Must(s.T, err)
	return described
}

func (s site) requireSignatures(b *payment.Batch, want string) {
	s.T.Helper()
	var got []string
	for _, signature := range s.describe(b).Signatures {
		got = append(got, fmt.Sprint(signature.Signer, " ", signature.State))
	}
	rig.Equal(s.T, "signatures", strings.Join(got, ", "), want)
}

func asNewDate(o cnab.Order) cnab.Order {
	o.Action = cnab.ChangeDate
	return o
}

func TestSigning_NothingGoesOutBeforeTheLastSignature(t *testing.T) {
	s := siteWithPolicy(t, twoSignatures)
	b := s.Send("held=1", rig.Pix(1, today))
	shownToCid := s.actOnBatch(cid, b, payment.Release, input{DryRun: true}).Version
	s.requireSignatures(b, "")

	first := s.actOnBatch(bia, b, payment.Release)
	rig.Equal(t, "the first", fmt.Sprint(*first.Signed, *first.GoesOut), "{1 2} {0 0}")
	requireIs(t, s.tryOnBatch(bia, b, payment.Release), payment.ErrSignedAlready)
	s.Pay()
	s.RequirePaid("")
	s.requireSignatures(b, "bia valid")

	last := s.actOnBatch(cid, b, payment.Release, input{Version: shownToCid})
	rig.Equal(t, "the last", fmt.Sprint(*last.Signed, *last.GoesOut), "{2 2} {1 1001}")
	requireConflict(t, s.tryOnBatch(dan, b, payment.Release), "nothing in this batch awaits approval")
	s.Pay()
	s.RequirePaid("R1:[1001]")
	s.requireSignatures(b, "bia used, cid used")
}

func TestSigning_AtTheSameMomentIsOneSignature(t *testing.T) {
	s := siteWithPolicy(t, twoSignatures)
	b := s.Send("held=1", rig.Pix(1, today))
	var clicks sync.WaitGroup
	for range 8 {
		clicks.Go(func() {
			if err := s.tryOnBatch(bia, b, payment.Release); err != nil && !errors.Is(err, payment.ErrSignedAlready) {
				t.Error(err)
			}
		})
	}
	clicks.Wait()
	s.Require(b, "held=1")
	s.requireSignatures(b, "bia valid")
}

func TestSigning_AChangeVoidsIt(t *testing.T) {
	for name, change := range map[string]func(site, *payment.Batch){
		"a cancel":   func(s site, b *payment.Batch) { rig.Must(s.T, s.act(ana, s.Entries(b)[0], payment.Cancel)) },
		"a new date": func(s site, _ *payment.Batch) { s.Send("applied=1", asNewDate(rig.Pix(1, today))) },
		"a removal":  func(s site, _ *payment.Batch) { s.OnHost = []auth.Actor{cid, dan} },
	} {
		t.Run(name, func(t *testing.T) {
			s := siteWithPolicy(t, twoSignatures)
			b := s.Send("held=2", payroll(2)...)
			s.actOnBatch(bia, b, payment.Release)
			change(s, b)
			rig.Equal(t, "let go", s.actOnBatch(cid, b, payment.Release).Changed.Count, 0)
			s.requireSignatures(b, "bia void, cid valid")
			rig.Equal(t, "enough", s.actOnBatch(dan, b, payment.Release).Signed.IsEnough(), true)
		})
	}
}

func TestSigning_StartsAnewForAPaymentBroughtForward(t *testing.T) {
	s := siteWithPolicy(t, twoSignatures)
	b := s.Send("held=1", rig.Pix(1, tomorrow))
	s.actOnBatch(bia, b, payment.Release)
	s.actOnBatch(cid, b, payment.Release)
	s.SetPolicy(account.ApprovalPolicy{})
	// Dan has had another role meanwhile.
	s.SendAs(auth.Actor{Name: dan.Name, Role: auth.RoleOperate}, rig.Payer, "applied=1", asNewDate(rig.Pix(1, today)))
	requireIs(t, s.tryOnBatch(dan, b, payment.Release), auth.ErrChangedBatch)
	s.actOnBatch(bia, b, payment.Release)
	s.Pay()
	s.RequirePaid("")
	s.actOnBatch(cid, b, payment.Release)
	s.Pay()
	s.RequirePaid("R1:[1001]")
}

func TestSigning_IsNotForWhoReleasedAPayment(t *testing.T) {
	s := siteWithPolicy(t, account.ApprovalPolicy{AboveCents: 1, Signatures: 3})
	b := s.Send("held=1", blocked(rig.Pix(1, today)))
	rig.Equal(t, "too few at first", s.describe(b).TooFewApprovers, false)
	rig.Must(t, s.act(auth.Actor{Name: bia.Name, Role: auth.RoleOperate}, s.Entries(b)[0], payment.Release))
	requireIs(t, s.tryOnBatch(bia, b, payment.Release), auth.ErrChangedBatch)
	rig.Equal(t, "too few now", s.describe(b).TooFewApprovers, true)
}

func TestDeclining_CancelsOnlyWhatAwaitsApproval(t *testing.T) {
	s := siteWithPolicy(t, account.ApprovalPolicy{AboveCents: 1500})
	b := s.Send("held=2", payroll(2)...)
	s.actOnBatch(bia, b, payment.Release)
	requireConflict(t, s.tryOnBatch(cid, b, payment.Decline), "nothing in this batch awaits approval")
	s.Send("applied=1", asNewDate(rig.Pix(1, today)))

	requireIs(t, s.tryOnBatch(ana, b, payment.Decline), auth.ErrNotApprover)
	requireBadInput(t, s.tryOnBatch(cid, b, payment.Decline, input{Reason: " "}), "reason")
	s.actOnBatch(cid, b, payment.Decline, input{Reason: "too early", Hold: "all"})
	s.Require(b, "scheduled=1 cancelled=1")
	declined := s.describe(b).Declined
	rig.Equal(t, "the decline", declined.By+": "+declined.Reason.String(), "cid: too early")
	rig.Equal(t, "the payment's reason", s.Entries(b)[0].Reason.Message().String(), "too early (declined by an approver)")
}

func TestPolicy_NeedsEnoughDifferentApprovers(t *testing.T) {
	s := newSite(t)
	customer := &account.Customer{Name: "acme", Payers: []string{rig.CNPJ(1), rig.CNPJ(2)}, Approval: twoSignatures}
	limited := cid
	limited.Payers = []string{rig.CNPJ(1)}
	for _, tooFew := range [][]auth.Actor{{bia, ana}, {bia, bia}, {bia, limited}} {
		s.OnHost = tooFew
		requireBadInput(t, s.RequireApprovers(t.Context(), customer), "approvalSignatures")
	}
	s.OnHost = []auth.Actor{bia, cid}
	rig.Must(t, s.RequireApprovers(t.Context(), customer))
}

func TestDeclining_LeavesNoDebtAndIsShownForSomeDays(t *testing.T) {
	s := siteWithPolicy(t, account.ApprovalPolicy{AboveCents: 1})
	b := s.Send("held=1", withAmount(4_100_000, rig.Pix(1, tomorrow)))
	s.actOnBatch(cid, b, payment.Decline)
	e := s.Entries(b)[0]
	rig.Equal(t, "its kind", e.Kind(), payment.KindDeclined)
	rig.Equal(t, "why it is not sent again", s.whyNotSendAgain(e), "an approver declined it")
	rig.Equal(t, "unpaid", s.describe(b).Breakdown.Unpaid.Count, 0)

	e.ForgetReason()
	rig.Equal(t, "its kind past retention", e.Kind(), payment.KindDeclined)

	shownTo := func(actor auth.Actor) int {
		list, err := s.RecentlyDeclined(t.Context(), actor)
		rig.Must(t, err)
		return len(list)
	}
	rig.Equal(t, "shown to an operator", shownTo(ana), 1)
	rig.Equal(t, "shown to another sender", shownTo(auth.Actor{Name: "other", Role: auth.RoleSubmit}), 0)
	s.Time = s.Time.AddDate(0, 0, 5)
	rig.Equal(t, "shown five days later", shownTo(ana), 0)
}

func (s site) whyNotSendAgain(e *payment.Entry) string {
	s.T.Helper()
	load, err := s.Journal.Loader(s.T.Context(), nil)
	rig.Must(s.T, err)
	why, err := e.WhyNotSendAgain(load)
	rig.Must(s.T, err)
	return why.String()
}

func TestDeclining_ReachesTheCopiesInASmallerBatch(t *testing.T) {
	s := siteWithPolicy(t, account.ApprovalPolicy{DailyAboveCents: 2500})
	declined := s.Send("held=3", payroll(3)...)
	copies := s.Send("refused=2", payroll(2)...)
	s.actOnBatch(cid, declined, payment.Decline)

	const why = "it is a copy of a payment that an approver declined"
	rig.Equal(t, "why it is not sent again", s.whyNotSendAgain(s.Entries(copies)[0]), why)
	rig.Must(t, s.act(ana, s.Entries(copies)[0], payment.Cancel))
	rig.Equal(t, "once it is cancelled", s.whyNotSendAgain(s.Entries(copies)[0]), why)
	rig.Must(t, s.act(ana, s.Entries(copies)[1], payment.Retry))
	rig.Equal(t, "the holds of a retry", s.Entries(copies)[1].Holds, payment.HoldApproval)
}
