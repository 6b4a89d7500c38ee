package controls_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

type policy = account.ApprovalPolicy

var (
	ana  = auth.Actor{Name: "ana", Role: auth.RoleOperate}
	bia  = auth.Actor{Name: "bia", Role: auth.RoleApprove}
	caio = auth.Actor{Name: "caio", Role: auth.RoleApprove}
	dora = auth.Actor{Name: "dora", Role: auth.RoleApprove}
)

type site struct{ *direct.Site }

func newSite(t *testing.T, approvers ...auth.Actor) site {
	t.Parallel()
	s := site{direct.New(t)}
	s.OnHost = append([]auth.Actor{ana}, approvers...)
	return s
}

func (s site) savePolicy(p policy) *pending.Change {
	s.T.Helper()
	saved, err := s.SavePolicy(s.T.Context(), ana, p)
	rig.Must(s.T, err)
	return saved.PendingChange
}

func (s site) requirePolicy(want policy) {
	s.T.Helper()
	got, err := s.Journal.PolicyInForce(s.T.Context(), account.Institution)
	rig.Must(s.T, err)
	rig.Equal(s.T, "the policy in force", got, want)
}

func (s site) saveCustomer(name splitter.CustomerName, p policy, payers ...string) *pending.Change {
	s.T.Helper()
	saved, err := s.SaveCustomer(s.T.Context(), ana, name, view.CustomerSettings{Payers: payers, ApprovalPolicy: p})
	rig.Must(s.T, err)
	return saved.PendingChange
}

func (s site) addApprover(of splitter.CustomerName, name string) (auth.Actor, *pending.Change) {
	s.T.Helper()
	token, err := s.AddToken(s.T.Context(), ana, of, name, auth.RoleApprove)
	rig.Must(s.T, err)
	return auth.Actor{Name: account.Token{Customer: of, Name: name}.Actor(), Role: auth.RoleApprove, Customer: of}, token.PendingChange
}

func (s site) sign(actor auth.Actor, c *pending.Change, want pending.State) {
	s.T.Helper()
	shown, err := s.Gate.Sign(s.T.Context(), actor, c.ID, "")
	rig.Must(s.T, err)
	rig.Equal(s.T, "the state after "+actor.Name, shown.State, want)
}

func (s site) refuse(actor auth.Actor, c *pending.Change, want error) {
	s.T.Helper()
	if _, err := s.Gate.Sign(s.T.Context(), actor, c.ID, ""); !errors.Is(err, want) {
		s.T.Fatalf("%s signs: got %v, want %v", actor.Name, err, want)
	}
}

func (s site) trail(scope account.Scope) string {
	var lines strings.Builder
	for line, err := range s.Journal.Within(scope).Actions(s.T.Context(), s.Time, s.Time.Add(time.Hour)) {
		rig.Must(s.T, err)
		fmt.Fprintln(&lines, line.Actor, line.Verb, view.ChangesText(locale.English, line.Changes), line.Reason)
	}
	return lines.String()
}

func TestEveryLooseningWaitsAndNoTighteningDoes(t *testing.T) {
	s := newSite(t, bia, caio, dora)
	strict := policy{AboveCents: 500, DailyAboveCents: 900, ChangedAboveCents: 100, Signatures: 2}
	rig.Equal(t, "a first policy waits", s.savePolicy(strict) != nil, false)
	for _, loosen := range []func(*policy){
		func(p *policy) { p.AboveCents++ }, func(p *policy) { p.AboveCents = 0 },
		func(p *policy) { p.DailyAboveCents++ }, func(p *policy) { p.DailyAboveCents = 0 },
		func(p *policy) { p.ChangedAboveCents++ }, func(p *policy) { p.ChangedAboveCents = 0 },
		func(p *policy) { p.Signatures, p.AboveCents = 1, 1 }, func(p *policy) { *p = policy{} },
	} {
		looser := strict
		loosen(&looser)
		rig.Equal(t, fmt.Sprint(looser, " waits"), s.savePolicy(looser) != nil, true)
		s.requirePolicy(strict)
	}
	stricter := policy{AboveCents: 499, DailyAboveCents: 899, ChangedAboveCents: 99, Signatures: 3}
	rig.Equal(t, "a stricter policy waits", s.savePolicy(stricter) != nil, false)
	s.requirePolicy(stricter)
}

func TestAChangeTakesAsManyDifferentApproversAsThePolicy(t *testing.T) {
	s := newSite(t, bia, caio, dora)
	s.savePolicy(policy{AboveCents: 500, Signatures: 2})
	change := s.savePolicy(policy{})
	s.refuse(ana, change, controls.ErrOwnChange)
	s.refuse(auth.Actor{Name: ana.Name, Role: auth.RoleApprove}, change, controls.ErrOwnChange)
	s.refuse(auth.Actor{Name: "aud", Role: auth.RoleRead}, change, controls.ErrNotItsSigner)
	s.refuse(auth.Actor{Name: "one-payer", Role: auth.RoleApprove, Limits: account.Limits{Payers: []string{rig.CNPJ(1)}}}, change, controls.ErrNoChange)
	s.sign(bia, change, pending.Waiting)
	s.refuse(bia, change, controls.ErrSignedBefore)

	s.OnHost = []auth.Actor{ana, caio, dora} // So bia's signature no longer counts.
	s.sign(caio, change, pending.Waiting)
	s.requirePolicy(policy{AboveCents: 500, Signatures: 2})
	s.sign(dora, change, pending.Applied)
	s.requirePolicy(policy{})
	s.refuse(bia, change, controls.ErrEnded)
	rig.Contains(t, s.trail(account.Scope{}), "ana asked for a change", "dora signed a change",
		"ana changed the approval policy approval threshold: R$ 5,00 → —. signatures: 2 → —")
}

func TestSignersAtOnceMakeAChangeOnce(t *testing.T) {
	s := newSite(t, bia, caio, dora)
	s.savePolicy(policy{AboveCents: 500})
	_, change := s.addApprover(account.Institution, "eva")
	var signers sync.WaitGroup
	for _, actor := range []auth.Actor{bia, caio, dora} {
		signers.Go(func() { _, _ = s.Gate.Sign(t.Context(), actor, change.ID, "") })
	}
	signers.Wait()
	shown, err := s.Gate.Change(t.Context(), ana, change.ID)
	rig.Must(t, err)
	rig.Equal(t, "state, signatures, tokens", fmt.Sprint(shown.State, len(shown.Signatures), strings.Count(s.trail(account.Scope{}), "added a token")), "applied1 1")
}

func TestAChangeThatHasEndedIsNeverMade(t *testing.T) {
	s, ctx := newSite(t, bia), t.Context()
	strict := policy{AboveCents: 500}
	s.savePolicy(strict)

	change := s.savePolicy(policy{})
	if _, err := s.DeclineChange(ctx, bia, change.ID, " "); err == nil {
		t.Error("it was declined without a reason")
	}
	declined, err := s.DeclineChange(ctx, bia, change.ID, "ask the board")
	rig.Must(t, err)
	rig.Equal(t, "the reason", declined.EndedBy+": "+declined.Reason, "bia: ask the board")
	s.refuse(bia, change, controls.ErrEnded)

	change = s.savePolicy(policy{})
	_, err = s.Gate.Withdraw(ctx, ana, change.ID)
	rig.Must(t, err)
	s.refuse(bia, change, controls.ErrEnded)

	change = s.savePolicy(policy{})
	s.savePolicy(strict)
	s.refuse(bia, change, controls.ErrEnded)

	change = s.savePolicy(policy{AboveCents: 600})
	strict.AboveCents = 400
	s.SetPolicy(strict)
	s.refuse(bia, change, controls.ErrVoid)

	change = s.savePolicy(policy{})
	s.OnHost = []auth.Actor{bia} // Its author is gone.
	s.refuse(bia, change, controls.ErrVoid)
	s.requirePolicy(strict)
	rig.Contains(t, s.trail(account.Scope{}), "bia declined a change approval threshold: R$ 5,00 → — ask the board", "ana withdrew a change", "remessa voided a change")
}

func TestNoWayRoundACustomersPolicyTakesOnePerson(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	strict := policy{AboveCents: 500}
	s.saveCustomer("acme", policy{}, rig.CNPJ(1), rig.CNPJ(2))
	s.saveCustomer("other", policy{}, rig.CNPJ(3))
	own, _ := s.addApprover("acme", "cfo")
	stranger, waiting := s.addApprover("other", "cfo")
	rig.Equal(t, "an approver under no policy waits", waiting != nil, false)
	s.saveCustomer("acme", strict, rig.CNPJ(1), rig.CNPJ(2))

	for name, ask := range map[string]func() *pending.Change{
		"no threshold":                 func() *pending.Change { return s.saveCustomer("acme", policy{}, rig.CNPJ(1), rig.CNPJ(2)) },
		"a payer taken away":           func() *pending.Change { return s.saveCustomer("acme", strict, rig.CNPJ(2)) },
		"an approver of its own":       func() *pending.Change { _, c := s.addApprover("acme", "mine"); return c },
		"an institution-wide approver": func() *pending.Change { _, c := s.addApprover(account.Institution, "mine"); return c },
	} {
		change := ask()
		if change == nil {
			t.Fatalf("%s was made at once", name)
		}
		s.refuse(stranger, change, controls.ErrNoChange)
		_, err := s.Gate.Decline(ctx, own, change.ID, "no")
		rig.Must(t, err)
	}
	if _, err := s.SaveCustomer(ctx, ana, "other", view.CustomerSettings{Payers: []string{rig.CNPJ(1)}}); err == nil {
		t.Error("another customer took the payer")
	}
	s.sign(own, s.saveCustomer("acme", strict, rig.CNPJ(2)), pending.Applied)
	rig.Equal(t, "taking a payer that was let go waits", s.saveCustomer("other", policy{}, rig.CNPJ(1)) != nil, false)

	rig.Contains(t, s.trail(account.Scope{Customer: "acme"}), "ana changed a customer payers: ", "acme/cfo signed a change")
	rig.Equal(t, "another's trail has a change", strings.Contains(s.trail(account.Scope{Customer: "other"}), "asked for a change"), false)
	rig.Equal(t, "one payer's trail", s.trail(account.Scope{Limits: account.Limits{Payers: []string{rig.CNPJ(2)}}}), "")
}

func TestACompanyCannotPayPastItsPolicyAsItsOwnCustomer(t *testing.T) {
	s := newSite(t, bia)
	s.savePolicy(policy{AboveCents: 500})
	change := s.saveCustomer("myself", policy{}, rig.CNPJ(1))
	if _, err := s.Customer(t.Context(), ana, "myself"); err == nil {
		t.Fatal("the customer was made at once")
	}
	s.sign(bia, change, pending.Applied)
	_, err := s.Customer(t.Context(), ana, "myself")
	rig.Must(t, err)

	s.OwnPayers = []string{rig.CNPJ(9)}
	rig.Equal(t, "a payer that the institution cannot pay as waits", s.saveCustomer("acme", policy{}, rig.CNPJ(2)) != nil, false)
}

func TestRemovingApproversDoesNotLowerWhatAChangeNeeds(t *testing.T) {
	s := newSite(t, bia, caio)
	s.savePolicy(policy{AboveCents: 500, Signatures: 2})
	s.OnHost = []auth.Actor{ana, bia}
	_, change := s.addApprover(account.Institution, "caio")
	s.sign(bia, change, pending.Waiting)
	shown, err := s.Gate.Change(t.Context(), ana, change.ID)
	rig.Must(t, err)
	rig.Equal(t, "missing, and locked out", fmt.Sprint(shown.Missing, shown.TooFewApprovers), "1 true")
}

func TestTheTrailHasNoSecretOfAWebhook(t *testing.T) {
	s := newSite(t)
	for _, secret := range []string{"hunter2", "hunter3"} {
		_, err := s.SaveCustomer(t.Context(), ana, "acme", view.CustomerSettings{
			Payers: []string{rig.CNPJ(1)}, WebhookURL: fmt.Sprintf("https://u:%s@erp.example/%[1]s?k=%[1]s", secret),
		})
		rig.Must(t, err)
	}
	trail := s.trail(account.Scope{})
	rig.Contains(t, trail, "ana changed a customer webhook URL: https://erp.example/")
	rig.Equal(t, "a secret is in the trail", strings.Contains(trail, "hunter") || strings.Contains(trail, "whsec"), false)
}

func TestPagesOfTheTrailLoseAndRepeatNothing(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	start := s.Time
	for i := range 4 {
		s.Time = start.Add(time.Duration(i/2) * time.Millisecond)
		rig.Must(t, s.RecordDownload(ctx, ana, "", fmt.Sprint(i)))
		s.Send("settled=1", rig.Pix(i+1, direct.Today))
	}
	var verbs []string
	for after := (audit.Position{}); ; {
		page, err := s.Journal.Everything().ActionsAfter(ctx, after, start.Add(time.Hour), 1)
		if rig.Must(t, err); len(page) == 0 {
			break
		}
		after, verbs = page[0].Position, append(verbs, string(page[0].Verb)+page[0].Subject)
	}
	rig.Equal(t, "lines", fmt.Sprint(verbs), "[accepted accepted downloaded0 downloaded1 accepted accepted downloaded2 downloaded3]")
}

func TestABankAccountCannotBeSavedUnderAPayerWithNoPolicy(t *testing.T) {
	s := newSite(t, bia)
	s.saveCustomer("lax", policy{}, rig.CNPJ(2))
	s.savePolicy(policy{AboveCents: 500})
	save := func(name account.Name, payer, number, agreement string) error {
		_, _, err := s.SaveBankAccount(s.T.Context(), ana, name, account.BankAccount{
			Payer: payer, PayerName: "ACME", Bank: "237", Branch: "1234-5", Account: number, Agreement: agreement, NextNSA: 1,
		})
		return err
	}
	rig.Must(t, save("main", rig.CNPJ(1), "12345-6", "111"))
	rig.Contains(t, fmt.Sprint(save("copy", rig.CNPJ(2), "012345-6", "222")), "under another payer")
	rig.Must(t, save("second", rig.CNPJ(1), "12345-6", "222"))
}

func TestAChangeThatANodeDiedMakingIsFinished(t *testing.T) {
	s, ctx := newSite(t, bia), t.Context()
	dieAfterSigning := func(change *pending.Change) {
		_, err := s.Journal.EditPendingChange(ctx, change.ID, func(c *pending.Change) ([]audit.Entry, error) {
			c.State, c.SignedAt, c.Signatures = pending.Signed, s.Time, []pending.Signature{{Party: pending.Party{Name: bia.Name}}}
			return nil, nil
		})
		rig.Must(t, err)
	}
	finish := func(c *pending.Change, after time.Duration, want pending.State) {
		t.Helper()
		s.Time = s.Time.Add(after)
		rig.Must(t, s.Gate.Finish(ctx))
		shown, err := s.Gate.Change(ctx, ana, c.ID)
		rig.Must(t, err)
		rig.Equal(t, "the state", shown.State, want)
	}
	s.savePolicy(policy{AboveCents: 500})
	change := s.savePolicy(policy{AboveCents: 600})
	dieAfterSigning(change)
	finish(change, time.Second, pending.Signed)
	finish(change, time.Minute, pending.Applied)
	s.requirePolicy(policy{AboveCents: 600})

	change = s.savePolicy(policy{AboveCents: 700})
	dieAfterSigning(change)
	s.SetPolicy(policy{AboveCents: 700}) // It died after it had made the change.
	finish(change, time.Minute, pending.Applied)

	_, change = s.addApprover(account.Institution, "eva")
	dieAfterSigning(change)
	finish(change, time.Minute, pending.Waiting) // Its secret was lost.
	s.sign(bia, change, pending.Applied)
}

func TestADoubleClickOnSignGivesOneToken(t *testing.T) {
	s := newSite(t, bia, caio)
	s.savePolicy(policy{AboveCents: 500})
	_, change := s.addApprover(account.Institution, "eva")
	var tokens [3]string
	click := func(i int) {
		if shown, err := s.Gate.Sign(t.Context(), bia, change.ID, "a form"); err == nil {
			tokens[i] = shown.SecondHalf
		}
	}
	var clicks sync.WaitGroup
	clicks.Go(func() { click(0) })
	clicks.Go(func() { click(1) })
	clicks.Wait()
	click(2)
	rig.Equal(t, "the length of the second half", len(tokens[0]), 26)
	rig.Equal(t, "the tokens shown", tokens, [3]string{tokens[0], tokens[0], tokens[0]})
	rig.Equal(t, "the tokens made", strings.Count(s.trail(account.Scope{}), "added a token"), 1)

	for seed, actor := range map[string]auth.Actor{"another form": bia, "": bia, "a form": caio} {
		if _, err := s.Gate.Sign(t.Context(), actor, change.ID, seed); !errors.Is(err, controls.ErrEnded) {
			t.Errorf("%s with %q: got %v", actor.Name, seed, err)
		}
	}
}
