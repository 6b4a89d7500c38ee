package console

import (
	"cmp"
	"html/template"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

const (
	batchesPerPage  = 20
	paymentsPerPage = 50
)

func (s *Console) overview(c *fiber.Ctx) error {
	var data struct {
		*operator.Overview
		Batches []operator.Listed
		Pages   pager
		// OwnDeclined is for a sender who gets no Overview.
		OwnDeclined []view.Batch
	}
	ctx, actor := c.UserContext(), access.ActorOf(c)
	page, err := s.Operator.Batches(ctx, actor, cursorOf(c, batchesPerPage))
	if err != nil {
		return err
	}
	for _, b := range page.Items {
		listed, err := s.Operator.CountOnce(ctx, actor, b)
		if err != nil {
			return err
		}
		data.Batches = append(data.Batches, listed)
	}
	data.Pages = pagerOf(c, payment.Filter{}, page)
	if actor.May(auth.SeeAll) {
		data.Overview, err = s.Operator.Overview(ctx, actor)
	} else {
		data.OwnDeclined, err = s.Operator.RecentlyDeclined(ctx, actor)
	}
	if err != nil {
		return err
	}
	return s.render(c, "overview", httpx.LocaleOf(c).Text("Overview"), data)
}

type batchPage struct {
	Batch    view.Batch
	List     listing
	Actions  []offer
	Retornos []*outbound.Answer
	// CSVQuery has the list's filter.
	CSVQuery                                       template.URL
	IsFiltered, HasEntries, HasReport, HasReceipts bool
	// ReceiptRanges is set if the receipts are too many for one zip.
	ReceiptRanges []export.Range
}

func (s *Console) batch(c *fiber.Ctx) error {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	b, err := s.Operator.BatchTotals(ctx, actor, c.Params("batchId"))
	if err != nil {
		return err
	}
	filter, err := paymentFilterOf(c)
	if err != nil {
		return err
	}
	page, err := s.Operator.Payments(ctx, actor, b, filter, cursorOf(c, paymentsPerPage))
	if err != nil {
		return err
	}
	data := batchPage{
		ReceiptRanges: export.ReceiptRanges(b), CSVQuery: linkTo(c, filter, nil), IsFiltered: filter != payment.Filter{},
		HasEntries: b.Sealed && b.SetAside.IsZero(), HasReport: b.Rounds > 0, HasReceipts: b.Run().Tallies[payment.Settled].Count > 0,
	}
	if data.Batch, err = s.Operator.DescribeBatch(ctx, actor, b); err != nil {
		return err
	}
	if data.List, err = s.listingOf(c, filter, page, data.Batch.Breakdown); err != nil {
		return err
	}
	if data.Retornos, err = s.Operator.Answers(ctx, b, outbound.AnswerRetorno); err != nil {
		return err
	}
	if data.Actions, err = s.batchOffers(c, b, &data.Batch); err != nil {
		return err
	}
	return s.render(c, "batch", cmp.Or(b.FileName, b.ID), data)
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
	file, err := s.Operator.FileOf(c.UserContext(), e)
	if err != nil {
		return err
	}
	return s.render(c, "payment", httpx.LocaleOf(c).Text("Payment %s", described.BankReference), struct {
		Payment view.Payment
		Actions []offer
		File    *payment.BankFile
	}{described, offers, file})
}
