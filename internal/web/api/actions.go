package api

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// bodyOf decodes a small JSON body. example shows its shape in the error.
func bodyOf[T any](c *fiber.Ctx, example string) (*T, error) {
	body, err := httpx.SmallBody(c)
	if err != nil {
		return nil, err
	}
	var value T
	if err := json.Unmarshal(body, &value, json.RejectUnknownMembers(true)); err != nil {
		problem := httpx.Fail(fiber.StatusUnprocessableEntity, "the body must be a JSON object such as "+example)
		var semantic *json.SemanticError
		if errors.As(err, &semantic) {
			problem.Errors = []httpx.Fault{{Pointer: string(semantic.JSONPointer), Detail: "the key is unknown, or its value has the wrong type"}}
		}
		return nil, problem
	}
	return &value, nil
}

func withRequest(handle func(*fiber.Ctx, *operator.ActionInput) error) fiber.Handler {
	return func(c *fiber.Ctx) error {
		input, err := bodyOf[operator.ActionInput](c, `{"reason": "…"}`)
		if err != nil {
			return err
		}
		return handle(c, input)
	}
}

func (s *Server) actOnPayment(action payment.Action) fiber.Handler {
	return withRequest(func(c *fiber.Ctx, r *operator.ActionInput) error {
		e, err := s.Operator.Act(c.UserContext(), access.ActorOf(c), c.Params("paymentId"), action, r)
		if err != nil {
			return err
		}
		return s.describe(c, e)
	})
}

func (s *Server) actOnBatch(action payment.Action) fiber.Handler {
	return withRequest(func(c *fiber.Ctx, r *operator.ActionInput) error {
		result, err := s.Operator.ActOnBatch(c.UserContext(), access.ActorOf(c), c.Params("batchId"), action, r)
		if err != nil {
			return err
		}
		return httpx.JSON(c, result)
	})
}

func (s *Server) setPaused(paused bool) fiber.Handler {
	return withRequest(func(c *fiber.Ctx, r *operator.ActionInput) error {
		if err := s.Operator.SetPaused(c.UserContext(), access.ActorOf(c), paused, r); err != nil {
			return err
		}
		return s.status(c)
	})
}
