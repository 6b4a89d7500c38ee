package api

import (
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

const (
	defaultLimit = 100
	maxLimit     = 1_000
)

// BatchList is a page of batches. Next is null on the last, and Previous is missing from the first.
type BatchList struct {
	Remittances []view.Batch `json:"remittances"`
	Next        *string      `json:"next"`
	Previous    string       `json:"previous,omitzero"`
}

// PaymentList is a page of payments. Next is null on the last, and Previous is missing from the first.
type PaymentList struct {
	Payments []view.Payment `json:"payments"`
	Next     *string        `json:"next"`
	Previous string         `json:"previous,omitzero"`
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
		return 0, operator.Invalid("limit", "expected a number from 1 to 1000")
	}
	return min(limit, maxLimit), nil
}

func cursorOf(c *fiber.Ctx) (operator.Cursor, error) {
	limit, err := limitOf(c)
	return operator.Cursor{After: c.Query("after"), Before: c.Query("before"), Limit: limit}, err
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
	at, err := cursorOf(c)
	if err != nil {
		return err
	}
	page, err := s.Operator.Batches(c.UserContext(), access.ActorOf(c), at)
	if err != nil {
		return err
	}
	list := BatchList{Next: orNull(page.Next), Previous: page.Previous}
	for _, b := range page.Items {
		list.Remittances = append(list.Remittances, s.Operator.Summarize(b))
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
	return s.sendPayments(c, func(filter payment.Filter, at operator.Cursor) (operator.Page[*payment.Entry], error) {
		if c.Query("q") != "" {
			return s.search(c, &b.BatchHeader, filter, at)
		}
		return s.Operator.Payments(c.UserContext(), b, filter, at)
	})
}

func (s *Server) findPayments(c *fiber.Ctx) error {
	return s.sendPayments(c, func(filter payment.Filter, at operator.Cursor) (operator.Page[*payment.Entry], error) {
		if c.Query("q") == "" {
			return s.Operator.AllPayments(c.UserContext(), access.ActorOf(c), filter, at)
		}
		return s.search(c, nil, filter, at)
	})
}

func (s *Server) search(c *fiber.Ctx, within *payment.BatchHeader, filter payment.Filter, at operator.Cursor) (operator.Page[*payment.Entry], error) {
	if filter != (payment.Filter{}) {
		return operator.Page[*payment.Entry]{}, operator.Invalid("q", "a search looks through every state: give it with no filter")
	}
	return s.Operator.Search(c.UserContext(), access.ActorOf(c), c.Query("q"), within, at)
}

func (s *Server) sendPayments(c *fiber.Ctx, list func(payment.Filter, operator.Cursor) (operator.Page[*payment.Entry], error)) error {
	at, err := cursorOf(c)
	if err != nil {
		return err
	}
	filter, err := operator.ParseFilter(c.Queries())
	if err != nil {
		return err
	}
	page, err := list(filter, at)
	if err != nil {
		return err
	}
	payments, err := s.Operator.DescribeAll(c.UserContext(), access.ActorOf(c), page.Items)
	if err != nil {
		return err
	}
	return httpx.JSON(c, PaymentList{Payments: payments, Next: orNull(page.Next), Previous: page.Previous})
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

func (s *Server) breakdown(c *fiber.Ctx) error {
	breakdown, err := s.Operator.Breakdown(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	return httpx.JSON(c, view.OfBreakdown(breakdown))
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
