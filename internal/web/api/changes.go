package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/view"
)

// ChangeList is the changes that wait for signatures.
type ChangeList struct {
	Changes []*controls.Shown `json:"changes"`
}

// ChangeRefusal declines a change.
type ChangeRefusal struct {
	Reason string `json:"reason"`
}

func (s *Server) routeChanges(app *fiber.App) {
	seeAll, approve, administer := access.Require(auth.SeeAll), access.Require(auth.Approve), access.Require(auth.Administer)
	app.Get("/policy", administer, asJSON(s.showPolicy))
	app.Put("/policy", administer, withBody(`{"approvalAboveCents": 5000000}`, s.savePolicy))
	app.Get("/changes", seeAll, asJSON(s.listChanges))
	app.Get("/changes/:changeId", seeAll, asJSON(s.showChange))
	app.Post("/changes/:changeId/approve", approve, asJSON(s.signChange))
	app.Post("/changes/:changeId/decline", approve, withReason(s.declineChange))
	app.Post("/changes/:changeId/withdraw", access.Require(auth.Operate), asJSON(s.withdrawChange))
}

func changeOf(c *fiber.Ctx) pending.ID { return pending.ID(c.Params("changeId")) }

func (s *Server) showPolicy(c *fiber.Ctx) (view.Policy, error) {
	return s.Operator.Policy(c.UserContext(), access.ActorOf(c))
}

func (s *Server) savePolicy(c *fiber.Ctx, policy *account.ApprovalPolicy) (view.Policy, error) {
	saved, err := s.Operator.SavePolicy(c.UserContext(), access.ActorOf(c), *policy)
	acceptIfWaiting(c, saved.PendingChange)
	return saved, err
}

// acceptIfWaiting answers 202 if what was asked for waits for signatures.
func acceptIfWaiting(c *fiber.Ctx, waiting *pending.Change) {
	if waiting != nil {
		c.Status(fiber.StatusAccepted)
	}
}

func (s *Server) listChanges(c *fiber.Ctx) (ChangeList, error) {
	changes, err := s.Operator.Gate.Waiting(c.UserContext(), access.ActorOf(c))
	return ChangeList{changes}, err
}

func (s *Server) showChange(c *fiber.Ctx) (*controls.Shown, error) {
	return s.Operator.Gate.Change(c.UserContext(), access.ActorOf(c), changeOf(c))
}

func (s *Server) signChange(c *fiber.Ctx) (*controls.Shown, error) {
	return s.Operator.Gate.Sign(c.UserContext(), access.ActorOf(c), changeOf(c), "")
}

func (s *Server) declineChange(c *fiber.Ctx, refusal *ChangeRefusal) (*controls.Shown, error) {
	return s.Operator.DeclineChange(c.UserContext(), access.ActorOf(c), changeOf(c), refusal.Reason)
}

func (s *Server) withdrawChange(c *fiber.Ctx) (*controls.Shown, error) {
	return s.Operator.Gate.Withdraw(c.UserContext(), access.ActorOf(c), changeOf(c))
}
