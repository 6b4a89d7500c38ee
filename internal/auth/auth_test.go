package auth_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

func TestWhoHasEachRight(t *testing.T) {
	for right, want := range map[auth.Right]string{
		auth.See:        "submit read approve operate acme/submit acme/read acme/approve acme/operate",
		auth.SeeAll:     "read approve operate acme/read acme/approve acme/operate",
		auth.Submit:     "submit operate acme/submit acme/operate",
		auth.Operate:    "operate acme/operate",
		auth.Approve:    "approve acme/approve",
		auth.Monitor:    "read approve operate",
		auth.Attest:     "operate",
		auth.Administer: "operate",
	} {
		var holders []string
		for _, customer := range []splitter.CustomerName{account.Institution, "acme"} {
			for _, role := range auth.Roles {
				if (auth.Actor{Role: role, Customer: customer}).May(right) {
					holders = append(holders, strings.TrimPrefix(string(customer)+"/"+string(role), "/"))
				}
			}
		}
		rig.Equal(t, "holders", strings.Join(holders, " "), want)
		rig.Equal(t, "nobody has it", auth.Actor{}.May(right), false)
	}
}

func TestAnotherCustomersBatchIsNotFoundWhateverIsAsked(t *testing.T) {
	batch := auth.OnBatch(&payment.BatchHeader{Batch: splitter.Batch{Customer: "beta"}, Submitter: "erp"})
	for _, role := range auth.Roles {
		actor := auth.Actor{Name: "erp", Role: role, Customer: "acme"}.Within(account.Scope{Customer: "beta"})
		rig.Equal(t, "its scope", actor.Scope().Customer, "acme")
		for right := auth.See; right <= auth.Administer; right++ {
			rig.Equal(t, "not found", errors.Is(actor.Authorize(right, batch), payment.ErrNotFound), true)
		}
	}
}

func TestASessionLastsItsLifeAndNoLongerThanItsToken(t *testing.T) {
	s, ctx := direct.New(t), t.Context()
	a := &auth.Authenticator{Store: s.Journal, Now: s.Now, Tokens: func() []auth.Token { return []auth.Token{{Actor: auth.Admin, Secret: "the admin's secret"}} }}
	signIn := func(token, cookie string) string {
		cookie, err := a.SignIn(ctx, auth.Credentials{Token: token, Cookie: cookie})
		rig.Must(t, err)
		return cookie
	}
	who := func(cookie string) string {
		actor, err := a.Identify(ctx, auth.Credentials{Cookie: cookie})
		if err != nil {
			return err.Error()
		}
		return actor.Name
	}
	rig.Equal(t, "a cookie for a wrong token", signIn("wrong", ""), "")
	earlier := signIn("the admin's secret", "")
	cookie := signIn("the admin's secret", earlier)
	rig.Equal(t, "the session before signing in again", who(earlier), "")
	s.Time = s.Time.Add(12*time.Hour - time.Second)
	rig.Equal(t, "in its last second", who(cookie), "admin")
	s.Time = s.Time.Add(time.Second)
	rig.Equal(t, "after it", who(cookie), "")

	save := func(disabled bool) {
		_, err := s.SaveCustomer(ctx, auth.Admin, "acme", view.CustomerSettings{Payers: []string{rig.CNPJ(1)}, Disabled: disabled})
		rig.Must(t, err)
	}
	save(true)
	token, err := s.AddToken(ctx, auth.Admin, "acme", "erp", auth.RoleSubmit)
	rig.Must(t, err)
	save(false)
	cookie = signIn(token.Secret, "")
	save(true)
	rig.Equal(t, "while disabled", who(cookie), auth.ErrDisabled.Error())
	save(false)
	rig.Equal(t, "enabled again", who(cookie), "acme/erp")
	rig.Must(t, s.Tokens.Revoke(ctx, auth.Admin, "acme", "erp"))
	rig.Equal(t, "once its token is deleted", who(cookie), "")
}
