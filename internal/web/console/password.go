package console

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"image/color"
	"net/url"
	"strings"

	"github.com/boombuler/barcode/qr"
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

func (s *Console) signInWithPassword(c *fiber.Ctx, form url.Values) error {
	p, err := s.Login.Check(c.UserContext(), s.Guard.AttemptOf(c, form))
	if err == nil {
		err = s.Guard.Admit(c, p, auth.ByPassword)
	}
	if err == nil {
		return returnTo(c, form.Get("next"))
	}
	s.Guard.NoteRefusal(c, err)
	page := signIn{Next: form.Get("next"), Email: form.Get("email"), Error: s.refuse(c, err)}
	if errors.Is(err, login.ErrWrong) {
		c.Status(fiber.StatusUnauthorized)
	}
	return s.askToSignIn(c, page)
}

type welcomePage struct {
	login.Identity
	// IsFirst means that the link makes the first administrator, who has yet to say who they are.
	IsFirst                 bool
	Link, CodeSecret, Error string
	QR                      qrCode
	// AppLink is for a phone, which cannot scan its own screen.
	AppLink template.URL
}

type secondHalfPage struct {
	FirstHalf string
	Failed    bool
}

// welcome uses nothing up, since a mail scanner may open the link before its owner does.
func (s *Console) welcome(c *fiber.Ctx) error {
	link, secondHalf := c.Query("link"), strings.ToUpper(strings.TrimSpace(c.Query("secondHalf")))
	err := s.showWelcome(c, welcomePage{Link: link + secondHalf, CodeSecret: login.NewCodeSecret()})
	if errors.As(err, new(payment.StateError)) && strings.HasSuffix(link, pending.HalfMark) {
		return s.render(c, "second-half", httpx.LocaleOf(c).Text("Welcome"), secondHalfPage{FirstHalf: link, Failed: secondHalf != ""})
	}
	return err
}

func (s *Console) showWelcome(c *fiber.Ctx, page welcomePage) error {
	p, err := s.Login.Invited(c.UserContext(), page.Link)
	if err != nil {
		return err
	}
	if page.IsFirst = p.ID == ""; !page.IsFirst {
		page.Identity = login.Identity{Name: p.Name, Email: p.Email}
	}
	address, err := login.CodeURL(page.CodeSecret, cmp.Or(p.Email, "admin"))
	if err != nil {
		return err
	}
	page.AppLink = template.URL(address) //nolint:gosec // It is an otpauth URL, whose parts are escaped.
	if page.QR, err = qrCodeOf(address); err != nil {
		return err
	}
	return s.render(c, "welcome", httpx.LocaleOf(c).Text("Welcome"), page)
}

func (s *Console) enrol(c *fiber.Ctx, form url.Values) error {
	e := login.Enrolment{
		Link: form.Get("link"), Identity: identityIn(form), NewPassword: newPasswordIn(form),
		CodeSecret: form.Get("codeSecret"), Code: form.Get("code"), Language: string(httpx.LocaleOf(c)),
	}
	p, err := s.Login.Enrol(c.UserContext(), e)
	if err != nil {
		return s.showWelcome(c, welcomePage{Identity: e.Identity, Link: e.Link, CodeSecret: e.CodeSecret, Error: s.refuse(c, err)})
	}
	if err := s.Guard.Admit(c, p, auth.ByLink); err != nil {
		return err
	}
	return returnTo(c, "/")
}

func identityIn(form url.Values) login.Identity {
	return login.Identity{Name: form.Get("name"), Email: form.Get("email")}
}

func newPasswordIn(form url.Values) login.NewPassword {
	return login.NewPassword{Password: form.Get("newPassword"), Again: form.Get("again")}
}

type passwordPage struct{ Email, Error string }

func (s *Console) passwordPage(c *fiber.Ctx) error { return s.showPassword(c, "") }

func (s *Console) showPassword(c *fiber.Ctx, fault string) error {
	p, err := s.People.Self(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	return s.render(c, "password", httpx.LocaleOf(c).Text("Change your password"), passwordPage{Email: p.Email, Error: fault})
}

func (s *Console) changePassword(c *fiber.Ctx, form url.Values) error {
	p, err := s.People.Self(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	attempt := s.Guard.AttemptOf(c, form)
	attempt.Email = p.Email
	if err := s.Login.ChangePassword(c.UserContext(), attempt, newPasswordIn(form)); err != nil {
		s.Guard.NoteRefusal(c, err)
		return s.showPassword(c, s.refuse(c, err))
	}
	if _, err := s.Guard.SignInPerson(c, p.ID, auth.ByPassword); err != nil {
		return err
	}
	return returnTo(c, "/")
}

// A qrCode is drawn as SVG inside its page, so that its secret is in no image's address.
type qrCode struct {
	Size int
	Path string
}

func qrCodeOf(text string) (qrCode, error) {
	const margin = 4 // Readers need this many blank modules on each side.
	code, err := qr.Encode(text, qr.M, qr.Auto)
	if err != nil {
		return qrCode{}, err
	}
	var path strings.Builder
	size := code.Bounds().Dx()
	for y := range size {
		for x := range size {
			if code.At(x, y) == color.Black {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x+margin, y+margin)
			}
		}
	}
	return qrCode{Size: size + 2*margin, Path: path.String()}, nil
}
