package console

import (
	"crypto/rand"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/operator/people"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

func (s *Console) routePeople(pages fiber.Router) {
	pages.Post("/sign-in/password", withForm(s.signInWithPassword))
	pages.Get(strings.TrimPrefix(login.LinkPath, "/console"), s.welcome)
	pages.Post(strings.TrimPrefix(login.LinkPath, "/console"), withForm(s.enrol))
	see, manage := access.Require(auth.See), access.Require(auth.ManagePeople)
	pages.Get("/password", see, s.passwordPage)
	pages.Post("/password", see, withForm(s.changePassword))
	pages.Get("/people", manage, func(c *fiber.Ctx) error {
		return s.showPeople(c, peoplePage{Form: people.Settings{Role: auth.RoleRead}})
	})
	pages.Post("/people", manage, withForm(s.invitePerson))
	pages.Get("/people/:personId", manage, func(c *fiber.Ctx) error { return s.showPerson(c, "person", peoplePage{}) })
	pages.Post("/people/:personId", manage, withForm(s.changePerson))
	pages.Get("/people/:personId/reset", manage, func(c *fiber.Ctx) error { return s.showPerson(c, "person-reset", peoplePage{}) })
	pages.Post("/people/:personId/reset", manage, s.resetPerson)
	pages.Get("/people/:personId/remove", manage, func(c *fiber.Ctx) error { return s.showPerson(c, "person-remove", peoplePage{}) })
	pages.Post("/people/:personId/remove", manage, s.removePerson)
}

// peoplePage is for the list, and for the pages of one person.
type peoplePage struct {
	People     []people.Person
	Person     people.Person
	Unfinished []view.Batch
	// Form is what the fields hold, and Error is why it was refused.
	Form  people.Settings
	Error string
	// FormID makes an invitation that is sent twice give the same link: see [access.SeedOf].
	FormID string
	// Done is what the last form did.
	Done people.Result
}

// Roles lists what a person may be.
func (peoplePage) Roles() []auth.Role { return auth.Roles }

func settingsIn(form url.Values) people.Settings {
	return people.Settings{Identity: identityIn(form), Role: auth.Role(form.Get("role")), Limits: account.Limits{
		Payers: listIn(form.Get("payers")), HidePayroll: form.Get("seesPayroll") == "",
	}}
}

func (s *Console) showPeople(c *fiber.Ctx, page peoplePage) (err error) {
	if page.People, err = s.People.List(c.UserContext(), access.ActorOf(c)); err != nil {
		return err
	}
	page.FormID = rand.Text()
	return s.render(c, "people", httpx.LocaleOf(c).Text("People"), page)
}

func (s *Console) invitePerson(c *fiber.Ctx, form url.Values) error {
	result, err := s.People.Invite(c.UserContext(), access.ActorOf(c), settingsIn(form), access.SeedOf(c, form))
	if err != nil {
		return s.showPeople(c, peoplePage{Form: settingsIn(form), Error: s.refuse(c, err)})
	}
	return s.showPeople(c, peoplePage{Form: people.Settings{Role: auth.RoleRead}, Done: result})
}

func (s *Console) showPerson(c *fiber.Ctx, template string, page peoplePage) (err error) {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	if page.Person, err = s.People.Person(ctx, actor, access.PersonIn(c)); err != nil {
		return err
	}
	batches, err := s.People.Unfinished(ctx, actor, page.Person.ID)
	if err != nil {
		return err
	}
	for _, b := range batches {
		page.Unfinished = append(page.Unfinished, view.OfBatch(b, s.Operator.Sandbox))
	}
	if page.Error == "" {
		page.Form = page.Person.Settings
	}
	c.Set(fiber.HeaderContentLocation, "/console/people/"+string(page.Person.ID))
	return s.render(c, template, page.Person.Name, page)
}

func (s *Console) changePerson(c *fiber.Ctx, form url.Values) error {
	result, err := s.People.Change(c.UserContext(), access.ActorOf(c), access.PersonIn(c), settingsIn(form))
	if err != nil {
		return s.showPerson(c, "person", peoplePage{Form: settingsIn(form), Error: s.refuse(c, err)})
	}
	return s.showPerson(c, "person", peoplePage{Done: result})
}

func (s *Console) resetPerson(c *fiber.Ctx) error {
	result, err := s.People.Reset(c.UserContext(), access.ActorOf(c), access.PersonIn(c))
	if err != nil {
		return err
	}
	return s.showPerson(c, "person", peoplePage{Done: result})
}

func (s *Console) removePerson(c *fiber.Ctx) error {
	if err := s.People.Remove(c.UserContext(), access.ActorOf(c), access.PersonIn(c)); err != nil {
		return err
	}
	return returnTo(c, "/console/people/"+string(access.PersonIn(c)))
}
