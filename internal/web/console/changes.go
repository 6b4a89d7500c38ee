package console

import (
	"crypto/rand"
	"net/url"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

func (s *Console) routeChanges(pages fiber.Router) {
	seeAll, approve, administer := access.Require(auth.SeeAll), access.Require(auth.Approve), access.Require(auth.Administer)
	pages.Get("/policy", administer, s.policy)
	pages.Post("/policy", administer, withForm(s.savePolicy))
	pages.Get("/trail", seeAll, s.trail)
	pages.Get("/changes/:changeId", seeAll, func(c *fiber.Ctx) error { return s.renderChange(c, changeOf(c), changePage{}) })
	pages.Post("/changes/:changeId/approve", approve, withForm(s.signChange))
	pages.Post("/changes/:changeId/decline", approve, withForm(s.declineChange))
	pages.Post("/changes/:changeId/withdraw", access.Require(auth.Operate), s.withdrawChange)
}

func changeOf(c *fiber.Ctx) pending.ID { return pending.ID(c.Params("changeId")) }

func changePath(id pending.ID) string { return "/console/changes/" + url.PathEscape(string(id)) }

type changePage struct {
	*controls.Shown
	Error string
	// FormID makes a signature that is sent twice give the same credential: see [access.SeedOf].
	FormID string
	// WebhookSecret is shown once, to whoever asks for a new customer.
	WebhookSecret string
	// Credential is shown once, to the last signer.
	Credential controls.Issued
}

func (s *Console) renderChange(c *fiber.Ctx, id pending.ID, page changePage) (err error) {
	if page.Shown, err = s.Operator.Gate.Change(c.UserContext(), access.ActorOf(c), id); err != nil {
		return err
	}
	page.FormID = rand.Text()
	c.Set(fiber.HeaderContentLocation, changePath(page.ID))
	return s.render(c, "pending-change", sentence(httpx.LocaleOf(c).Term(string(page.Action))), page)
}

// backToChange shows a change after something was done to it, or with why that was refused.
func (s *Console) backToChange(c *fiber.Ctx, err error) error {
	if err != nil {
		return s.renderChange(c, changeOf(c), changePage{Error: s.refuse(c, err)})
	}
	return c.Redirect(changePath(changeOf(c)), fiber.StatusSeeOther)
}

func (s *Console) signChange(c *fiber.Ctx, form url.Values) error {
	signed, err := s.Operator.Gate.Sign(c.UserContext(), access.ActorOf(c), changeOf(c), access.SeedOf(c, form))
	if err == nil && signed.Issued != (controls.Issued{}) {
		return s.renderChange(c, signed.ID, changePage{Credential: signed.Issued})
	}
	return s.backToChange(c, err)
}

func (s *Console) declineChange(c *fiber.Ctx, form url.Values) error {
	_, err := s.Operator.DeclineChange(c.UserContext(), access.ActorOf(c), changeOf(c), form.Get("reason"))
	return s.backToChange(c, err)
}

func (s *Console) withdrawChange(c *fiber.Ctx) error {
	_, err := s.Operator.Gate.Withdraw(c.UserContext(), access.ActorOf(c), changeOf(c))
	return s.backToChange(c, err)
}
