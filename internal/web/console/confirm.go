package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/splitter"
)

// A confirmation is the page that shows what an action will change, and asks for a reason.
type confirmation struct {
	offer
	Subject, Why, Advice, Back string
	// Plan is the dry run of an action on a batch, and Due is what a pause keeps waiting today.
	Plan *operator.Result
	Due  *payment.Tally
	// FilesToVoid are the bank files that are in the action's way.
	FilesToVoid []operator.FileToVoid
	// Pointless, if set, says why the action would do nothing. The page then has no form.
	Pointless string
	// NeedsStatement asks, for one payment, whether the bank's statement was checked.
	NeedsStatement bool
	// Unanswered asks the same after the rail has failed to say whether the payment was paid.
	Unanswered bool
	// Through is the last day that was typed for a new file.
	Through splitter.Date
	// Version identifies the state that the page shows. RequestID is unique to the page, so
	// that submitting its form twice acts once.
	Version   etag.Tag
	RequestID string
	// Typed is what was sent, and Error why it was refused.
	Typed operator.ActionInput
	Error string
}

// Found reports whether a refused form had this answer to "was it paid?".
func (p *confirmation) Found(paid bool) bool { return p.Typed.Paid != nil && *p.Typed.Paid == paid }

// A subject is what an action applies to: a payment, a batch, a customer, an account, a file or all sending.
type subject struct {
	// describe fills in the page, as things stand now.
	describe func(*confirmation) error
	// act performs the action, and returns the page to go to.
	act func(*operator.ActionInput) (next string, err error)
}

// withOffer makes a handler of a function that takes the offer which the route names.
func withOffer(offers []offer, handle func(*fiber.Ctx, offer) error) fiber.Handler {
	return func(c *fiber.Ctx) error {
		i := slices.IndexFunc(offers, func(o offer) bool { return o.Path == c.Params("action") })
		if i < 0 {
			return fiber.ErrNotFound
		}
		return handle(c, offers[i])
	}
}

// confirm shows the page on a GET, and acts on a POST. A refusal shows the
// page again, with the cause and all that was typed.
func (s *Console) confirm(c *fiber.Ctx, page *confirmation, on subject) error {
	l := httpx.LocaleOf(c)
	if c.Method() == fiber.MethodPost {
		request, err := requestOf(c, page.hold)
		if err != nil {
			return err
		}
		next, err := on.act(request)
		if err == nil {
			return c.Redirect(next, fiber.StatusSeeOther)
		}
		page.Typed = *request
		// The form is not offered again, since it would carry a state that nobody has looked at.
		if errors.Is(err, payment.ErrChanged) {
			return s.render(c.Status(fiber.StatusConflict), "changed", l.Text("Nothing was done"), page)
		}
		page.Error, page.Unanswered = s.refuse(c, err), errors.Is(err, payment.ErrNoAnswer)
	}
	if err := on.describe(page); err != nil {
		return err
	}
	page.Version, page.RequestID = cmp.Or(page.Typed.Version, page.Version), rand.Text()
	return s.render(c, "confirm", l.Text(page.Label), page)
}

func requestOf(c *fiber.Ctx, hold string) (*operator.ActionInput, error) {
	form, err := formOf(c)
	if err != nil {
		return nil, err
	}
	request := &operator.ActionInput{
		Reason: form.Get("reason"), Hold: hold, RequestID: cmp.Or(form.Get("requestId"), rand.Text()),
		// A form with no version did not come from this release's pages. "none" matches no state.
		Version:          etag.Tag(cmp.Or(form.Get("version"), "none")),
		StatementChecked: form.Has("statementChecked"),
		RailID:           form.Get("railId"), PaidOn: splitter.Date(form.Get("paidOn")),
	}
	if paid, err := strconv.ParseBool(form.Get("paid")); err == nil {
		request.Paid = &paid
	}
	return request, nil
}
