package console

import (
	"cmp"
	"errors"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

// showErrors is middleware that gives the console's own routes a page for an error, whoever asks.
func (s *Console) showErrors(c *fiber.Ctx) error {
	if err := c.Next(); err != nil {
		return s.ShowError(c, err)
	}
	return nil
}

type errorPage struct {
	Cause string
	// Back is the page that the person came from, if any.
	Back string
}

// ShowError sends an error as a page.
func (s *Console) ShowError(c *fiber.Ctx, err error) error {
	c.Response().Header.Del(fiber.HeaderContentDisposition)
	cause := s.refuse(c, err)
	status := c.Response().StatusCode()
	if status == fiber.StatusUnauthorized {
		reloadIfLinked(c)
		return s.askToSignIn(c, signIn{Next: afterSignIn(c), Interrupted: c.Method() == fiber.MethodPost})
	}
	// It shows no pauses, since the error may be that the journal cannot be read.
	return s.sendHTML(c, "error", "frame", s.pageFor(c, errorTitle(httpx.LocaleOf(c), status), errorPage{Cause: cause, Back: referrerOf(c)}))
}

// refuse sets the response's status for an error, and returns its cause as a person is told it, in their language.
func (s *Console) refuse(c *fiber.Ctx, err error) string {
	l, problem := httpx.LocaleOf(c), s.ProblemOf(err)
	c.Status(problem.Status)
	var input *operator.InputError
	var inTheWay *operator.FileInTheWayError
	switch {
	case errors.As(err, &inTheWay):
		return l.Text("bank file %s is in the way, and has not left yet", inTheWay.Name)
	case errors.As(err, &input):
		return inputFault(l, input)
	case errors.Is(err, payment.ErrNotFound):
		return l.Text("there is no such batch or payment, or this token may not see it")
	case errors.Is(err, access.ErrOtherOrigin):
		return l.Text("this request came from another site, so nothing was done: open the console, and do it there")
	case errors.Is(err, auth.ErrNotApprover):
		return l.Text("only someone with the role of approver may approve a batch")
	case problem.Status == fiber.StatusRequestEntityTooLarge:
		return l.Text("what was sent is too large, and nothing was kept: a file may have up to %d MiB, and a form a few lines of text", ingest.MaxBytes>>20)
	case problem.Status == fiber.StatusMethodNotAllowed:
		return l.Text("this address cannot be opened in that way, and nothing was done: use the console's buttons")
	case problem.Status == fiber.StatusNotFound && errors.As(err, new(*fiber.Error)):
		return l.Text("there is no such page")
	case errors.As(err, new(*fiber.Error)):
		return l.Text("the browser's request could not be read")
	}
	return l.Say(problem)
}

// inputFault names a field as the console's forms do. Days are picked there from a calendar, in no format of ours.
func inputFault(l locale.Locale, input *operator.InputError) string {
	switch input.Field {
	case "from", "to":
		return l.Text("choose a first day and a last day, in that order")
	case "paidOn":
		return l.Text("the day it was paid must be today or earlier")
	case "after", "before":
		return l.Text("this address names no page of the list")
	}
	return l.Term(cmp.Or(view.SettingNames[input.Field], input.Field)) + ": " + l.Say(input.Cause)
}

func errorTitle(l locale.Locale, status int) string {
	switch {
	case status == fiber.StatusNotFound:
		return l.Text("Not found")
	case status == fiber.StatusGone:
		return l.Text("No longer kept")
	case status == fiber.StatusForbidden:
		return l.Text("Not allowed")
	case status >= fiber.StatusInternalServerError:
		return l.Text("Something went wrong")
	}
	return l.Text("That could not be done")
}
