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

func cursorOf(c *fiber.Ctx) (operator.Cursor, error) {
	limit, err := strconv.Atoi(c.Query("limit", strconv.Itoa(defaultLimit)))
	if err != nil || limit < 1 {
		return operator.Cursor{}, operator.Invalid("limit", "expected a number from 1 to 1000")
	}
	return operator.Cursor{After: c.Query("after"), Before: c.Query("before"), Limit: min(limit, maxLimit)}, nil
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

func (s *Server) listBatches(c *fiber.Ctx) (BatchList, error) {
	at, err := cursorOf(c)
	if err != nil {
		return BatchList{}, err
	}
	page, err := s.Operator.Batches(c.UserContext(), access.ActorOf(c), at)
	list := BatchList{Next: orNull(page.Next), Previous: page.Previous}
	for _, b := range page.Items {
		list.Remittances = append(list.Remittances, s.Operator.Summarize(b))
	}
	return list, err
}

func (s *Server) showBatch(c *fiber.Ctx) (view.Batch, error) {
	b, err := s.Operator.BatchTotals(c.UserContext(), access.ActorOf(c), c.Params("batchId"))
	if err != nil {
		return view.Batch{}, err
	}
	return s.Operator.DescribeBatch(c.UserContext(), access.ActorOf(c), b)
}

// listPayments lists or searches a batch's payments or, if b is nil, those of every batch.
func (s *Server) listPayments(c *fiber.Ctx, b *payment.Batch) error {
	at, err := cursorOf(c)
	if err != nil {
		return err
	}
	filter, err := operator.ParseFilter(c.Queries())
	if err != nil {
		return err
	}
	ctx, actor := c.UserContext(), access.ActorOf(c)
	var page operator.Page[*payment.Entry]
	switch text := c.Query("q"); {
	case text == "" && b == nil:
		page, err = s.Operator.AllPayments(ctx, actor, filter, at)
	case text == "":
		page, err = s.Operator.Payments(ctx, actor, b, filter, at)
	case filter != payment.Filter{}:
		err = operator.Invalid("q", "a search looks through every state: give it with no filter")
	case b == nil:
		page, err = s.Operator.Search(ctx, actor, text, nil, at)
	default:
		page, err = s.Operator.Search(ctx, actor, text, &b.BatchHeader, at)
	}
	if err != nil {
		return err
	}
	payments, err := s.Operator.DescribeAll(ctx, actor, page.Items)
	if err != nil {
		return err
	}
	return httpx.JSON(c, PaymentList{Payments: payments, Next: orNull(page.Next), Previous: page.Previous})
}

func (s *Server) showPayment(c *fiber.Ctx) (view.Payment, error) {
	e, err := s.Operator.Payment(c.UserContext(), access.ActorOf(c), c.Params("paymentId"))
	if err != nil {
		return view.Payment{}, err
	}
	return s.Operator.Describe(c.UserContext(), access.ActorOf(c), e)
}

func (s *Server) status(c *fiber.Ctx) (*operator.Overview, error) {
	return s.Operator.Overview(c.UserContext(), access.ActorOf(c))
}

func (s *Server) breakdown(c *fiber.Ctx) (view.Breakdown, error) {
	breakdown, err := s.Operator.Breakdown(c.UserContext(), access.ActorOf(c))
	return view.OfBreakdown(breakdown), err
}

func (s *Server) reconcile(c *fiber.Ctx) (*operator.Reconciliation, error) {
	days, err := s.Operator.ParseDays(c.Query("from"), c.Query("to"))
	if err != nil {
		return nil, err
	}
	return s.Operator.Reconcile(c.UserContext(), access.ActorOf(c), days)
}
