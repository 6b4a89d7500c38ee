package operator_test

import (
	"fmt"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

var (
	headOffice, branch = rig.Branch(1, 1), rig.Branch(1, 2)

	branchClerk = auth.Actor{Name: "caio", Role: auth.RoleOperate, Limits: account.Limits{Payers: []string{branch}}}
	clerk       = auth.Actor{Name: "davi", Role: auth.RoleOperate, Limits: account.Limits{HidePayroll: true}}
	director    = auth.Actor{Name: "eva", Role: auth.RoleApprove, Limits: account.Limits{HidePayroll: true}}
)

func (s site) found(actor auth.Actor, text string) int {
	s.T.Helper()
	page, err := s.Search(s.T.Context(), actor, text, nil, operator.Cursor{Limit: 10})
	rig.Must(s.T, err)
	return len(page.Items)
}

func TestAnyTransferThatMayGoToAPersonMakesABatchAPayroll(t *testing.T) {
	s := newSite(t)
	pix := func(members string) string { return `{"method": "pix", "amountCents": 100, ` + members + `}` }
	company := pix(`"payee": {"taxId": "` + rig.CNPJ(7) + `", "pixKey": "loja@example.com"}`)
	for i, c := range []struct {
		payments string
		want     bool
	}{
		{company, false},
		{pix(`"payee": {"pixKey": "` + rig.CNPJ(7) + `"}`), false},
		{`{"method": "boleto", "amountCents": 1001, "barcode": "` + rig.Boleto(1, today).Barcode + `"}`, false},
		{pix(`"payee": {"taxId": "` + rig.CPF(1) + `", "pixKey": "ana@example.com"}`), true},
		{pix(`"payee": {"taxId": "12345678900", "pixKey": "mistyped@example.com"}`), true},
		{pix(`"payee": {"pixKey": "+5511987654321"}`), true},
		{pix(`"payroll": true, "payee": {"pixKey": "` + rig.CNPJ(8) + `"}`), true},
		{company + "," + pix(`"payee": {"pixKey": "bia@example.com"}`) + "," + company, true},
	} {
		b := s.Stage(ana, fmt.Appendf(nil, `{"batchId": "b%d", "payments": [%s]}`, i, c.payments))
		rig.Equal(t, c.payments, s.Entries(b)[0].Batch.Payroll, c.want)
	}
}

func TestAPayrollIsApprovedByItsTotal(t *testing.T) {
	s := newSite(t)
	s.RequireApproval(1)
	b := s.Send("held=2", rig.Pix(1, today), rig.Pix(2, today))

	_, err := s.Batch(t.Context(), director, b.ID)
	requireIs(t, err, auth.ErrPayrollHidden)
	_, err = s.Payment(t.Context(), director, s.Entries(b)[0].ID().String())
	requireIs(t, err, payment.ErrNotFound)
	overview, err := s.Overview(t.Context(), director)
	rig.Must(t, err)
	rig.Equal(t, "what awaits them", overview.AwaitingApproval[0].AmountCents, 2003)

	plan := s.actOnBatch(director, b, payment.Release, input{DryRun: true})
	rig.Equal(t, "what goes out", *plan.GoesOut, payment.Tally{Count: 2, Cents: 2003})
	rig.Equal(t, "payments shown", len(plan.Shown), 0)
	s.actOnBatch(director, b, payment.Release, input{Version: plan.Version})
	s.Pay()
	s.RequirePaid("R1:[1001] R2:[1002]")
}

func TestSearchConfirmsNoGuessAboutWhatIsHidden(t *testing.T) {
	s := newSite(t)
	e := s.Entries(s.SendAs(ana, headOffice, "settled=1", rig.Pix(4200, today)))[0]
	for _, guess := range []string{"exemplo", rig.CPF(4200), "52,00", "R4200", "p4200@example.com", e.ID().String(), e.BankReference()} {
		rig.Equal(t, guess, fmt.Sprint(s.found(aud, guess), s.found(clerk, guess), s.found(branchClerk, guess)), "1 0 0")
	}
}

func TestAPayrollStaysOpenOnlyToWhoeverSentItUnderTheLimit(t *testing.T) {
	s := newSite(t)
	s.SendAs(auth.Actor{Name: clerk.Name, Role: clerk.Role}, rig.Payer, "settled=1", rig.Pix(1, today))
	s.SendAs(clerk, rig.Payer, "settled=1", rig.Pix(2, today))
	rig.Equal(t, "sent before the limit", s.found(clerk, "R1"), 0)
	rig.Equal(t, "sent under it", s.found(clerk, "R2"), 1)
	rig.Equal(t, "by a colleague with the same limit", s.found(director, "R2"), 0)
}

// A company's branches are compared for repeats, so one branch's file can bear on another's payments.
func TestAFileCannotReachWhatIsHiddenFromItsSender(t *testing.T) {
	for payer, sender := range map[string]auth.Actor{branch: branchClerk, headOffice: clerk} {
		t.Run(sender.Name, func(t *testing.T) {
			s := newSite(t)
			order := rig.Pix(1, tomorrow)
			hidden := s.SendAs(ana, headOffice, "scheduled=1", order)

			cancellation := order
			cancellation.Action = cnab.Cancel
			s.SendAs(sender, payer, "refused=1", cancellation)

			order.AmountCents++
			correction := s.SendAs(sender, payer, "held=1", order)
			described, err := s.Describe(t.Context(), sender, s.Entries(correction)[0])
			rig.Must(t, err)
			rig.Equal(t, "the original is shown", described.Repeats != nil, false)
			requireIs(t, s.act(sender, s.Entries(correction)[0], payment.Replace), payment.ErrAnothersPayment)
			s.Require(hidden, "scheduled=1")
		})
	}
}

func TestTheReasonForDecliningAPayrollIsHiddenWithIt(t *testing.T) {
	s := newSite(t)
	s.RequireApproval(1)
	b := s.Send("held=1", rig.Pix(1, today))
	s.actOnBatch(bia, b, payment.Decline, input{Reason: "Ana earns less"})
	for _, actor := range []auth.Actor{aud, director} {
		described, err := s.DescribeBatch(t.Context(), actor, s.Require(b, "cancelled=1"))
		rig.Must(t, err)
		rig.Equal(t, actor.Name+" reads it", described.Declined.Reason.String() == "Ana earns less", !actor.HidePayroll)
	}
}
