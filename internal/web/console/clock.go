package console

import (
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// longJumpDays is the longest move of the clock that is made without asking, since there is no way back.
const longJumpDays = 7

type clockPage struct {
	Typed, Error string
	// To and Days are set while the page asks about a long jump.
	To   time.Time
	Days int
}

func (s *Console) clock(c *fiber.Ctx) error {
	return s.renderClock(c, clockPage{Typed: string(calendar.AddDays(calendar.DateOf(s.Operator.Now()), 1)) + "T10:00"})
}

func (s *Console) moveClock(c *fiber.Ctx, form url.Values) error {
	page, actor := clockPage{Typed: form.Get("now")}, access.ActorOf(c)
	to, _ := calendar.ParseTime(page.Typed) // The check refuses the zero time.
	days := calendar.DayNumber(calendar.DateOf(to)) - calendar.DayNumber(calendar.DateOf(s.Operator.Now()))
	if s.Operator.CheckClockMove(actor, to) == nil && days > longJumpDays && !form.Has("confirmed") {
		page.To, page.Days = to, days
		return s.renderClock(c, page)
	}
	if err := s.Operator.MoveClock(c.UserContext(), actor, to); err != nil {
		page.Error = s.refuse(c, err)
		return s.renderClock(c, page)
	}
	return c.Redirect("/console/clock", fiber.StatusSeeOther)
}

func (s *Console) renderClock(c *fiber.Ctx, page clockPage) error {
	return s.render(c, "clock", httpx.LocaleOf(c).Text("The sandbox's clock"), page)
}
