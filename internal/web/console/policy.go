package console

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// A policyForm is an approval policy as it is typed.
type policyForm struct{ Above, DailyAbove, ChangedAbove, Signatures string }

func savedPolicy(p account.ApprovalPolicy) policyForm {
	limit := func(cents int64) string {
		if cents == 0 {
			return ""
		}
		return money.Reais(cents)
	}
	f := policyForm{Above: limit(p.AboveCents), DailyAbove: limit(p.DailyAboveCents), ChangedAbove: limit(p.ChangedAboveCents)}
	if p.Signatures > 0 {
		f.Signatures = strconv.Itoa(p.Signatures)
	}
	return f
}

func typedPolicy(form url.Values) policyForm {
	typed := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	return policyForm{typed("approvalAbove"), typed("approvalDailyAbove"), typed("approvalChangedAbove"), typed("approvalSignatures")}
}

func (f policyForm) policy() (p account.ApprovalPolicy, err error) {
	for _, limit := range []struct {
		member, typed string
		cents         *int64
	}{
		{"approvalAboveCents", f.Above, &p.AboveCents},
		{"approvalDailyAboveCents", f.DailyAbove, &p.DailyAboveCents},
		{"approvalChangedAboveCents", f.ChangedAbove, &p.ChangedAboveCents},
	} {
		var ok bool
		if *limit.cents, ok = money.ParseReais(limit.typed); !ok && limit.typed != "" {
			return p, operator.Invalid(limit.member, "expected an amount in reais, such as 50.000,00")
		}
		// Zero turns a limit off, but whoever types it usually means that every batch needs approval.
		if *limit.cents == 0 && limit.typed != "" {
			return p, operator.Invalid(limit.member, "type 0,01 for the strictest limit, or leave it blank for no limit")
		}
	}
	if p.Signatures, err = strconv.Atoi("0" + f.Signatures); err != nil {
		return p, operator.Invalid("approvalSignatures", "expected from 1 to %d", account.MaxSignatures)
	}
	return p, nil
}

type policyPage struct {
	Form policyForm
	// Floor has, as new values, what the daemon's settings demand.
	Floor []audit.Change
	// InForce is false when no limit is set, here or in the settings, so that no batch awaits approval.
	InForce bool
	Saved   bool
	Error   string
}

func (s *Console) policy(c *fiber.Ctx) error {
	return s.renderPolicy(c, &policyPage{Saved: c.QueryBool("saved")})
}

// renderPolicy shows the stored policy, unless the page has one that was refused.
func (s *Console) renderPolicy(c *fiber.Ctx, page *policyPage) error {
	policy, err := s.Operator.Policy(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	if page.Floor, err = audit.Compare(account.ApprovalPolicy{}, policy.Floor); err != nil {
		return err
	}
	page.InForce = policy.InForce.InForce()
	if page.Error == "" {
		page.Form = savedPolicy(policy.ApprovalPolicy)
	}
	return s.render(c, "policy", httpx.LocaleOf(c).Text("Approval policy"), page)
}

func (s *Console) savePolicy(c *fiber.Ctx, form url.Values) error {
	typed := typedPolicy(form)
	refuse := func(err error) error { return s.renderPolicy(c, &policyPage{Form: typed, Error: s.refuse(c, err)}) }
	policy, err := typed.policy()
	if err != nil {
		return refuse(err)
	}
	saved, err := s.Operator.SavePolicy(c.UserContext(), access.ActorOf(c), policy)
	switch {
	case err != nil:
		return refuse(err)
	case saved.PendingChange != nil:
		return c.Redirect(changePath(saved.PendingChange.ID), fiber.StatusSeeOther)
	}
	return c.Redirect("/console/policy?saved=true", fiber.StatusSeeOther)
}
