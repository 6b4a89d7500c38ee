package tokens_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

type site struct {
	*direct.Site
	auth *auth.Authenticator
}

func newSite(t *testing.T) site {
	t.Helper()
	s := direct.New(t)
	_, err := s.SaveCustomer(t.Context(), auth.Admin, "acme", view.CustomerSettings{Payers: []string{rig.CNPJ(1)}})
	rig.Must(t, err)
	return site{s, &auth.Authenticator{Store: s.Journal, Now: s.Now, Tokens: func() []auth.Token { return nil }}}
}

func (s site) add(name string, grant account.Grant) string {
	s.T.Helper()
	token, err := s.Tokens.Add(s.T.Context(), auth.Admin, account.Institution, view.TokenRequest{Name: name, Grant: grant}, "")
	rig.Must(s.T, err)
	return token.Secret
}

// who describes the holder of a token, or why it is refused.
func (s site) who(secret string) string {
	actor, err := s.auth.Identify(s.T.Context(), auth.Credentials{Token: secret})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(actor.Name, " ", actor.Role, " ", actor.Limits)
}

func TestATokenExpiresAndItsUseIsSavedOnceAMinute(t *testing.T) {
	s := newSite(t)
	start := s.Time
	secret := s.add("erp", account.Grant{Role: "submit", ExpiresAt: start.Add(100 * time.Second)})
	writes := 0
	for second := range 110 {
		s.Time = start.Add(time.Duration(second) * time.Second)
		rig.Equal(t, fmt.Sprint("expired after ", second, " s"), s.who(secret) == auth.ErrExpired.Error(), second >= 100)
		rig.Must(t, s.auth.Uses.Save(t.Context(), func(ctx context.Context, uses map[string]time.Time) error {
			writes++
			return s.Journal.NoteTokenUses(ctx, uses)
		}))
	}
	list, err := s.Tokens.List(t.Context(), auth.Admin, account.Institution)
	rig.Must(t, err)
	rig.Equal(t, "writes", writes, 2)
	rig.Equal(t, "its last use", list[0].LastUsedAt.Sub(start), time.Minute)
	rig.Equal(t, "listed as expired", list[0].Expired, true)
}

func TestAPersonsTokenIsTheyAndNeverAllowsMore(t *testing.T) {
	s := newSite(t)
	one, two := rig.CNPJ(2), rig.CNPJ(3)
	ana := &account.Person{ID: "person:ANA", Email: "ana@example.com", Role: "operate"}
	save := func() { rig.Must(t, s.Journal.SavePerson(t.Context(), ana)) }
	save()
	secret := s.add("script", account.Grant{Role: "submit", Person: ana.ID, Limits: account.Limits{Payers: []string{one}}})
	rig.Equal(t, "at first", s.who(secret), "person:ANA submit {["+one+"] false}")

	ana.Limits = account.Limits{Payers: []string{one, two}, HidePayroll: true}
	save()
	rig.Equal(t, "with the limits of both", s.who(secret), "person:ANA submit {["+one+"] true}")
	for what, person := range map[string]account.Person{
		"no payer in common": {Role: "operate", Limits: account.Limits{Payers: []string{two}}},
		"another role":       {Role: "approve"},
		"removed":            {Role: "operate", Removed: true},
	} {
		ana.Role, ana.Limits, ana.Removed = person.Role, person.Limits, person.Removed
		save()
		rig.Equal(t, what, s.who(secret), auth.ErrBeyondPerson.Error())
	}
}

func TestABadRequestNamesItsField(t *testing.T) {
	s := newSite(t)
	rig.Must(t, s.Journal.SavePerson(t.Context(), &account.Person{ID: "person:ANA", Email: "ana@example.com", Role: "operate"}))
	payers := func(list ...string) account.Limits { return account.Limits{Payers: list} }
	for _, c := range []struct {
		field string
		of    splitter.CustomerName
		name  string
		grant account.Grant
	}{
		{"name", "", "admin", account.Grant{Role: "approve"}},
		{"name", "", "acme/erp", account.Grant{Role: "read"}},
		{"role", "acme", "erp", account.Grant{Role: "metrics"}},
		{"expiresAt", "", "erp", account.Grant{Role: "read", ExpiresAt: s.Time}},
		{"payers", "", "erp", account.Grant{Role: "read", Limits: payers("123")}},
		{"payers", "", "erp", account.Grant{Role: "metrics", Limits: payers(rig.CNPJ(2))}},
		{"payers", "acme", "erp", account.Grant{Role: "read", Limits: payers(rig.CNPJ(2))}},
		{"person", "", "erp", account.Grant{Role: "read", Person: "person:NOBODY"}},
		{"person", "acme", "erp", account.Grant{Role: "read", Person: "person:ANA"}},
		{"person", "", "erp", account.Grant{Role: "approve", Person: "person:ANA"}},
	} {
		_, err := s.Tokens.Add(t.Context(), auth.Admin, c.of, view.TokenRequest{Name: c.name, Grant: c.grant}, "")
		if input, ok := errors.AsType[*operator.InputError](err); !ok || input.Field != c.field {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestUnderAPolicyAnApproversTokenWaitsForASignature(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	_, err := s.AddToken(ctx, auth.Admin, "acme", "cfo", auth.RoleApprove)
	rig.Must(t, err)
	_, err = s.SaveCustomer(ctx, auth.Admin, "acme", view.CustomerSettings{
		Payers: []string{rig.CNPJ(1)}, ApprovalPolicy: account.ApprovalPolicy{AboveCents: 100},
	})
	rig.Must(t, err)
	s.OnHost = []auth.Actor{auth.Admin}
	for _, of := range []splitter.CustomerName{"acme", account.Institution} {
		for role, waits := range map[auth.Role]bool{auth.RoleApprove: true, auth.RoleSubmit: false} {
			token, err := s.AddToken(ctx, auth.Admin, of, string(role), role)
			rig.Must(t, err)
			rig.Equal(t, "it waits", token.PendingChange != nil, waits)
			rig.Equal(t, "its author has no secret", token.Secret == "", waits)
			if waits {
				signed, err := s.Gate.Sign(ctx, auth.Actor{Name: "acme/cfo", Role: auth.RoleApprove, Customer: "acme"}, token.PendingChange.ID, "")
				rig.Must(t, err)
				rig.Equal(t, "the first half that the signer sees", signed.FirstHalf, "")
				rig.Equal(t, "who gets in with either half", s.who(token.PendingChange.FirstHalf)+s.who(signed.SecondHalf), s.who("rmc_")+s.who("rmc_"))
				token.Secret = token.PendingChange.FirstHalf + signed.SecondHalf
			}
			rig.Contains(t, s.who(token.Secret), string(role))
		}
	}
}

func TestRevocationsAtOnceLeaveAnApprover(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	names := []string{"a", "b", "c", "d", "e", "f"}
	for _, name := range names {
		_, err := s.AddToken(ctx, auth.Admin, "acme", name, auth.RoleApprove)
		rig.Must(t, err)
	}
	_, err := s.SaveCustomer(ctx, auth.Admin, "acme", view.CustomerSettings{
		Payers: []string{rig.CNPJ(1)}, ApprovalPolicy: account.ApprovalPolicy{AboveCents: 100, Signatures: len(names) - 1},
	})
	rig.Must(t, err)
	failures := make([]error, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { failures[i] = s.Tokens.Revoke(ctx, auth.Admin, "acme", name) })
	}
	all.Wait()
	left, err := s.Tokens.List(ctx, auth.Admin, "acme")
	rig.Must(t, err)
	rig.Equal(t, "approvers left", len(left), len(names)-1)
	rig.Contains(t, fmt.Sprint(failures), "too few could approve")
}
