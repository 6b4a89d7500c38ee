package console

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/web/httpx"
)

const signInPath = "/console/sign-in"

type signIn struct {
	// Next is where to go once signed in.
	Next   string
	Failed bool
	// Email is what was typed with a password, and Error is why that was refused.
	Email, Error string
	// Interrupted means that a form was sent after its session had ended.
	Interrupted bool
}

func (s *Console) askToSignIn(c *fiber.Ctx, page signIn) error {
	return s.render(c, "sign-in", httpx.LocaleOf(c).Text("Sign in"), page)
}

func (s *Console) signIn(c *fiber.Ctx, form url.Values) error {
	known, err := s.Guard.SignIn(c, form.Get("token"))
	if err != nil {
		return err
	}
	if !known {
		return s.askToSignIn(c.Status(fiber.StatusUnauthorized), signIn{Next: form.Get("next"), Failed: true})
	}
	return returnTo(c, form.Get("next"))
}

func (s *Console) signOut(c *fiber.Ctx) error {
	if err := s.Guard.SignOut(c); err != nil {
		return err
	}
	return c.Redirect(signInPath, fiber.StatusSeeOther)
}
