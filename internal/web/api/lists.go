package api

import (
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

const (
	defaultLimit = 100
	maxLimit     = 1_000
)

// BatchList is a page of batches. Next is null on the last.
type BatchList struct {
	Remittances []view.Batch `json:"remittances"`
	Next        *string      `json:"next"`
}

// PaymentList is a page of payments. Next is null on the last.
type PaymentList struct {
	Payments []view.Payment `json:"payments"`
	Next     *string        `json:"next"`
}

func orNull(next string) *string {
	if next == "" {
		return nil
	}
	return &next
}

func limitOf(c *fiber.Ctx) (int, error) {
	limit, err := strconv.Atoi(c.Query("limit", strconv.Itoa(defaultLimit)))
	if err != nil || limit < 1 {
		return 0, &operator.InputError{Field: "limit", Cause: "expected a number from 1 to 1000"}
	}
	return min(limit, maxLimit), nil
}

func (s *Server) submit(c *fiber.Ctx) error {
	return s.Uploads.Post(c, access.OriginOf(c, c.Query("name")))
}

func (s *Server) withBatch(handle func(*fiber.Ctx, *payment.Batch) error) fiber.Handler {
	return func(c *fiber.Ctx) error {
		b, err := s.Operator.Batch(c.UserContext(), access.ActorOf(c), c.Params("batchId"))
		if err != nil {
			return err
		}
		return handle(c, b)
	}
}

func (s *Server) listBatches(c *fiber.Ctx) error {
	limit, err := limitOf(c)
	if err != nil {
		return err
	}
	page, err := s.Operator.Batches(c.UserContext(), access.ActorOf(c), c.Query("after"), limit)
	if err != nil {
		return err
	}
	list := BatchList{Next: orNull(page.Next)}
	for _, b := range page.Items {
		summary, err := s.Operator.Summarize(c.UserContext(), b)
		if err != nil {
			return err
		}
		list.Remittances = append(list.Remittances, summary)
	}
	return httpx.JSON(c, list)
}

func (s *Server) showBatch(c *fiber.Ctx, b *payment.Batch) error {
	batch, err := s.Operator.DescribeBatch(c.UserContext(), access.ActorOf(c), b)
	if err != nil {
		return err
	}
	return httpx.JSON(c, batch)
}

func (s *Server) listPayments(c *fiber.Ctx, b *payment.Batch) error {
	return s.sendPayments(c, func(state payment.State, limit int) (operator.Page[*payment.Entry], error) {
		return s.Operator.Payments(c.UserContext(), b, state, c.Query("after"), limit)
	})
}

func (s *Server) findPayments(c *fiber.Ctx) error {
	return s.sendPayments(c, func(state payment.State, limit int) (operator.Page[*payment.Entry], error) {
		if why := payment.Attention(c.Query("attention")); why != "" {
			return s.Operator.NeedingAttention(c.UserContext(), access.ActorOf(c), why, c.Query("after"), limit)
		}
		if c.Query("q") == "" {
			return s.Operator.InState(c.UserContext(), access.ActorOf(c), state, c.Query("after"), limit)
		}
		return s.Operator.Search(c.UserContext(), access.ActorOf(c), c.Query("q"), c.Query("after"), limit)
	})
}

func (s *Server) sendPayments(c *fiber.Ctx, list func(payment.State, int) (operator.Page[*payment.Entry], error)) error {
	limit, err := limitOf(c)
	if err != nil {
		return err
	}
	page, err := list(payment.State(c.Query("state")), limit)
	if err != nil {
		return err
	}
	payments, err := s.Operator.DescribeAll(c.UserContext(), access.ActorOf(c), page.Items)
	if err != nil {
		return err
	}
	return httpx.JSON(c, PaymentList{Payments: payments, Next: orNull(page.Next)})
}

func (s *Server) showPayment(c *fiber.Ctx) error {
	e, err := s.Operator.Payment(c.UserContext(), access.ActorOf(c), c.Params("paymentId"))
	if err != nil {
		return err
	}
	return s.describe(c, e)
}

func (s *Server) describe(c *fiber.Ctx, e *payment.Entry) error {
	described, err := s.Operator.Describe(c.UserContext(), access.ActorOf(c), e)
	if err != nil {
		return err
	}
	return httpx.JSON(c, described)
}

func (s *Server) status(c *fiber.Ctx) error {
	overview, err := s.Operator.Overview(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	return httpx.JSON(c, overview)
}

func (s *Server) reconcile(c *fiber.Ctx) error {
	days, err := s.Operator.ParseDays(c.Query("from"), c.Query("to"))
	if err != nil {
		return err
	}
	reconciliation, err := s.Operator.Reconcile(c.UserContext(), access.ActorOf(c), days)
	if err != nil {
		return err
	}
	return httpx.JSON(c, reconciliation)
}
