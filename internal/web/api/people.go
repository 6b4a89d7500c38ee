package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator/people"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/view"
)

const examplePerson = `{"name": "Ana Souza", "email": "ana@example.com", "role": "read"}`

// PersonList is the people of a customer, or of the institution.
type PersonList struct {
	People []people.Person `json:"people"`
}

// A PersonWithBatches is a person, and the batches of theirs that are still to be paid.
type PersonWithBatches struct {
	people.Person
	Unfinished []view.Batch `json:"unfinished"`
}

func (s *Server) routePeople(app *fiber.App) {
	manage := access.Require(auth.ManagePeople)
	app.Get("/people", manage, asJSON(s.listPeople))
	app.Post("/people", manage, withBody(examplePerson, s.invitePerson))
	app.Get("/people/:personId", manage, asJSON(s.showPerson))
	app.Put("/people/:personId", manage, withBody(examplePerson, s.changePerson))
	app.Delete("/people/:personId", manage, asJSON(s.removePerson))
	app.Post("/people/:personId/reset", manage, asJSON(s.resetPerson))
}

func (s *Server) listPeople(c *fiber.Ctx) (PersonList, error) {
	list, err := s.People.List(c.UserContext(), access.ActorOf(c))
	return PersonList{list}, err
}

func (s *Server) showPerson(c *fiber.Ctx) (shown PersonWithBatches, err error) {
	if shown.Person, err = s.People.Person(c.UserContext(), access.ActorOf(c), access.PersonIn(c)); err != nil {
		return shown, err
	}
	batches, err := s.People.Unfinished(c.UserContext(), access.ActorOf(c), shown.ID)
	for _, b := range batches {
		shown.Unfinished = append(shown.Unfinished, s.Operator.Summarize(b))
	}
	return shown, err
}

func (s *Server) invitePerson(c *fiber.Ctx, settings *people.Settings) (people.Result, error) {
	result, err := s.People.Invite(c.UserContext(), access.ActorOf(c), *settings, "")
	acceptIfWaiting(c.Status(fiber.StatusCreated), result.Waiting)
	return result, err
}

func (s *Server) changePerson(c *fiber.Ctx, settings *people.Settings) (people.Result, error) {
	result, err := s.People.Change(c.UserContext(), access.ActorOf(c), access.PersonIn(c), *settings)
	acceptIfWaiting(c, result.Waiting)
	return result, err
}

func (s *Server) resetPerson(c *fiber.Ctx) (people.Result, error) {
	result, err := s.People.Reset(c.UserContext(), access.ActorOf(c), access.PersonIn(c))
	acceptIfWaiting(c, result.Waiting)
	return result, err
}

func (s *Server) removePerson(c *fiber.Ctx) (PersonWithBatches, error) {
	if err := s.People.Remove(c.UserContext(), access.ActorOf(c), access.PersonIn(c)); err != nil {
		return PersonWithBatches{}, err
	}
	return s.showPerson(c)
}
