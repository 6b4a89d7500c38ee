package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/view"
)

// TokenList is the tokens of a customer, or of the institution.
type TokenList struct {
	Tokens []view.Token `json:"tokens"`
}

// routeTokens gives both the same handlers: where the path names no customer, the tokens are the institution's.
func (s *Server) routeTokens(app *fiber.App) {
	administer := access.Require(auth.Administer)
	for _, path := range []string{"/tokens", "/customers/:name/tokens"} {
		app.Get(path, administer, asJSON(s.listTokens))
		app.Post(path, administer, withBody(`{"name": "erp", "role": "submit"}`, s.addToken))
		app.Delete(path+"/:tokenName", administer, s.deleteToken)
	}
	app.Post("/customers/:name/webhook-secret", administer, asJSON(s.replaceWebhookSecret))
}

func (s *Server) listTokens(c *fiber.Ctx) (TokenList, error) {
	tokens, err := s.Tokens.List(c.UserContext(), access.ActorOf(c), customerOf(c))
	return TokenList{tokens}, err
}

func (s *Server) addToken(c *fiber.Ctx, request *view.TokenRequest) (view.Token, error) {
	token, err := s.Tokens.Add(c.UserContext(), access.ActorOf(c), customerOf(c), *request, "")
	acceptIfWaiting(c.Status(fiber.StatusCreated), token.PendingChange)
	return token, err
}

func (s *Server) deleteToken(c *fiber.Ctx) error {
	if err := s.Tokens.Revoke(c.UserContext(), access.ActorOf(c), customerOf(c), c.Params("tokenName")); err != nil {
		return err
	}
	return c.SendStatus(fiber.StatusNoContent)
}

func (s *Server) replaceWebhookSecret(c *fiber.Ctx) (view.WebhookSecret, error) {
	return s.Tokens.ReplaceWebhookSecret(c.UserContext(), access.ActorOf(c), customerOf(c), "")
}
