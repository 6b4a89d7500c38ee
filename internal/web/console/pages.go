package console

import (
	"cmp"
	"html/template"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/internal/web/access"
)

const (
	batchesPerPage  = 20
	paymentsPerPage = 50
)

func (s *Console) overview(c *fiber.Ctx) (err error) {
	var data struct {
		*operator.Overview
		Batches     []view.Batch
		After, Next string
	}
	ctx, actor := c.UserContext(), access.ActorOf(c)
	data.After = c.Query("after")
	if actor.May(operator.RoleRead) && data.After == "" {
		if data.Overview, err = s.Operator.Overview(ctx, access.ActorOf(c)); err != nil {
			return err
		}
	}
	page, err := s.Operator.Batches(ctx, actor, operator.Cursor{After: data.After, Limit: batchesPerPage})
	if err != nil {
		return err
	}
	for _, b := range page.Items {
		data.Batches = append(data.Batches, view.OfBatch(b, s.Operator.Sandbox))
	}
	data.Next = page.Next
	return s.render(c, "overview", "Overview", data)
}

// A listing is a page of payments.
type listing struct {
	Payments    []view.Payment
	State       payment.State
	Attention   payment.Attention
	Filter      template.URL
	After, Next string
	// Across is set when the payments may come from several batches.
	Across bool
}

func (s *Console) fill(c *fiber.Ctx, list *listing, page operator.Page[*payment.Entry]) (err error) {
	list.Next, list.Filter = page.Next, filterOf(access.ActorOf(c))
	list.Payments, err = s.Operator.DescribeAll(c.UserContext(), access.ActorOf(c), page.Items)
	return err
}

func (s *Console) batch(c *fiber.Ctx) error {
	ctx := c.UserContext()
	b, err := s.Operator.Batch(ctx, access.ActorOf(c), c.Params("batchId"))
	if err != nil {
		return err
	}
	list := listing{State: payment.State(c.Query("state")), After: c.Query("after")}
	page, err := s.Operator.Payments(ctx, b, payment.Filter{State: list.State}, operator.Cursor{After: list.After, Limit: paymentsPerPage})
	if err != nil {
		return err
	}
	if err := s.fill(c, &list, page); err != nil {
		return err
	}
	batch, err := s.Operator.DescribeBatch(ctx, access.ActorOf(c), b)
	if err != nil {
		return err
	}
	retornos, err := s.Operator.Answers(ctx, b, payment.AnswerRetorno)
	if err != nil {
		return err
	}
	offers, err := s.batchOffers(c, b)
	if err != nil {
		return err
	}
	return s.render(c, "batch", cmp.Or(b.FileName, b.ID), struct {
		Batch     view.Batch
		List      listing
		Retornos  []*payment.Answer
		HasReport bool
		Actions   []offer
	}{batch, list, retornos, b.Rounds > 0, offers})
}

func (s *Console) payments(c *fiber.Ctx) (err error) {
	list := listing{State: payment.State(c.Query("state")), After: c.Query("after"), Across: true}
	var page operator.Page[*payment.Entry]
	var title string
	list.Attention = payment.Attention(c.Query("attention"))
	switch {
	case list.Attention != "":
		title = view.AttentionLabels[list.Attention]
		page, err = s.Operator.AllPayments(c.UserContext(), access.ActorOf(c), payment.Filter{Attention: list.Attention}, operator.Cursor{After: list.After, Limit: paymentsPerPage})
	case list.State == "":
		return s.search(c)
	default:
		title = sentence(string(list.State)) + " payments"
		page, err = s.Operator.AllPayments(c.UserContext(), access.ActorOf(c), payment.Filter{State: list.State}, operator.Cursor{After: list.After, Limit: paymentsPerPage})
	}
	if err == nil {
		err = s.fill(c, &list, page)
	}
	if err != nil {
		return err
	}
	return s.render(c, "payments", title, list)
}

func (s *Console) payment(c *fiber.Ctx) error {
	e, err := s.Operator.Payment(c.UserContext(), access.ActorOf(c), c.Params("paymentId"))
	if err != nil {
		return err
	}
	described, err := s.Operator.Describe(c.UserContext(), access.ActorOf(c), e)
	if err != nil {
		return err
	}
	offers, err := s.paymentOffers(c, e)
	if err != nil {
		return err
	}
	return s.render(c, "payment", "Payment "+described.BankReference, struct {
		Payment view.Payment
		Actions []offer
	}{described, offers})
}
