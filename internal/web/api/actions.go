package api

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

const exampleReason = `{"reason": "…"}`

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

// withBody is [asJSON] for a function that takes the request's body.
func withBody[In, Out any](example string, handle func(*fiber.Ctx, *In) (Out, error)) fiber.Handler {
	return asJSON(func(c *fiber.Ctx) (none Out, err error) {
		body, err := bodyOf[In](c, example)
		if err != nil {
			return none, err
		}
		return handle(c, body)
	})
}

// withReason is [withBody] for an action, whose body has the reason.
func withReason[In, Out any](act func(*fiber.Ctx, *In) (Out, error)) fiber.Handler {
	return withBody(exampleReason, act)
}

// PaymentState is all that is told of a payment to a token that may act on it but not see it.
type PaymentState struct {
	PaymentID string        `json:"paymentId"`
	State     payment.State `json:"state"`
}

func (s *Server) actOnPayment(action payment.Action) fiber.Handler {
	return func(c *fiber.Ctx) error {
		ctx, actor, id := c.UserContext(), access.ActorOf(c), c.Params("paymentId")
		input, err := bodyOf[operator.ActionInput](c, exampleReason)
		if err != nil {
			return err
		}
		e, err := s.Operator.Act(ctx, actor, id, action, input)
		if err != nil {
			return err
		}
		if !actor.May(auth.See) {
			return httpx.JSON(c, PaymentState{PaymentID: id, State: e.State})
		}
		described, err := s.Operator.Describe(ctx, actor, e)
		if err != nil {
			return err
		}
		return httpx.JSON(c, described)
	}
}

func (s *Server) actOnBatch(action payment.Action) fiber.Handler {
	return withReason(func(c *fiber.Ctx, r *operator.ActionInput) (*operator.Result, error) {
		return s.Operator.ActOnBatch(c.UserContext(), access.ActorOf(c), c.Params("batchId"), action, r)
	})
}

func (s *Server) setPaused(paused bool) fiber.Handler {
	return withReason(func(c *fiber.Ctx, r *operator.ActionInput) (*operator.Overview, error) {
		if err := s.Operator.SetPaused(c.UserContext(), access.ActorOf(c), paused, r); err != nil {
			return nil, err
		}
		return s.status(c)
	})
}
