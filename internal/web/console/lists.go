package console

import (
	"cmp"
	"html/template"
	"maps"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

// A listing is a page of payments, with the links that filter it.
type listing struct {
	Payments []view.Payment
	Filter   payment.Filter
	// Parts and Reasons are the two rows of filters.
	Parts, Reasons []choice
	Pages          pager
	// Across is set when the payments may come from several batches. Each then shows its payer, from PayerNames.
	Across     bool
	PayerNames payerNames
}

// A pager has the links to the pages around this one. Each is empty where there is no such page.
type pager struct{ First, Previous, Next template.URL }

func cursorOf(c *fiber.Ctx, limit int) operator.Cursor {
	return operator.Cursor{After: c.Query("after"), Before: c.Query("before"), Limit: limit}
}

func pagerOf[T any](c *fiber.Ctx, f payment.Filter, page operator.Page[T]) (p pager) {
	// A page whose rows have all moved to another list still needs a way back.
	if page.Previous != "" || len(page.Items) == 0 && c.Query("after")+c.Query("before") != "" {
		p.First = linkTo(c, f, nil)
	}
	if page.Previous != "" {
		p.Previous = linkTo(c, f, url.Values{"before": {page.Previous}})
	}
	if page.Next != "" {
		p.Next = linkTo(c, f, url.Values{"after": {page.Next}})
	}
	return p
}

// forwardPager is for a list that cannot be read backwards.
func forwardPager(c *fiber.Ctx, next string) (p pager) {
	if c.Query("after") != "" {
		p.First = linkTo(c, payment.Filter{}, nil)
	}
	if next != "" {
		p.Next = linkTo(c, payment.Filter{}, url.Values{"after": {next}})
	}
	return p
}

// linkTo leads to this page with another filter, within the same search, customer and payer.
func linkTo(c *fiber.Ctx, f payment.Filter, cursor url.Values) template.URL {
	query := operator.QueryOf(f)
	maps.Copy(query, cursor)
	for _, name := range []string{"q", "batch"} {
		if value := c.Query(name); value != "" {
			query.Set(name, value)
		}
	}
	return template.URL("?" + strings.Trim(query.Encode()+"&"+string(filterOf(access.ActorOf(c))), "&")) //nolint:gosec // Encode has escaped both.
}

// paymentFilterOf takes a state to mean payments alone, so that copies do not crowd out the refused.
func paymentFilterOf(c *fiber.Ctx) (payment.Filter, error) {
	f, err := operator.ParseFilter(c.Queries())
	if f.Kind == "" && f.State != "" && f.State != payment.Applied {
		f.Kind = payment.KindPayment
	}
	return f, err
}

func (s *Console) listingOf(c *fiber.Ctx, f payment.Filter, page operator.Page[*payment.Entry], counts view.Breakdown) (listing, error) {
	payments, err := s.Operator.DescribeAll(c.UserContext(), access.ActorOf(c), page.Items)
	return listing{
		Payments: payments, Filter: f, Pages: pagerOf(c, f, page),
		Parts: partChoices(c, f, counts), Reasons: reasonChoices(c, f, counts),
	}, err
}

// payments lists those of every batch.
func (s *Console) payments(c *fiber.Ctx) error {
	if c.Query("q") != "" {
		return c.Redirect("/console/search?"+c.Context().QueryArgs().String(), fiber.StatusSeeOther)
	}
	ctx, actor := c.UserContext(), access.ActorOf(c)
	filter, err := paymentFilterOf(c)
	if err != nil {
		return err
	}
	filter.Unpaid = filter.Unpaid || filter.State == "" && filter.Attention == ""
	page, err := s.Operator.AllPayments(ctx, actor, filter, cursorOf(c, paymentsPerPage))
	if err != nil {
		return err
	}
	counts, err := s.Operator.Breakdown(ctx, actor)
	if err != nil {
		return err
	}
	list, err := s.listingOf(c, filter, page, view.OfBreakdown(counts))
	if err != nil {
		return err
	}
	list.Across, list.PayerNames = true, s.payerNamesFor(c)
	return s.render(c, "payments", titleOf(httpx.LocaleOf(c), filter), list)
}

func titleOf(l locale.Locale, f payment.Filter) string {
	return l.Term(cmp.Or(view.AttentionLabels[f.Attention], kindTitles[f.Kind], stateTitles[f.State], "Not paid"))
}

var kindTitles = map[payment.Kind]string{
	payment.KindCopy:        "Copies of other payments",
	payment.KindMadeGood:    "Made good by later payments",
	payment.KindReordered:   "Ordered again, and still unpaid",
	payment.KindRepeat:      "Repeats that were cancelled",
	payment.KindReplaced:    "Replaced payments",
	payment.KindDeclined:    "Declined payments",
	payment.KindLeftOut:     "Payments left out of a new version",
	payment.KindInstruction: "Instructions",
}

var stateTitles = map[payment.State]string{
	payment.Applied:   "Instructions",
	payment.Scheduled: "Scheduled payments",
	payment.Held:      "Held payments",
	payment.Refused:   "Refused payments",
	payment.Returned:  "Returned payments",
	payment.Cancelled: "Cancelled payments",
}
