package console

import (
	"fmt"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

const (
	linesPerPage   = 100
	positionLayout = "%d.%d.%d"
)

type trailPage struct {
	calendar.Days
	Lines []audit.Line
	// Next is the position of the last line, if more follow.
	Next string
}

func (s *Console) trail(c *fiber.Ctx) (err error) {
	var page trailPage
	if page.Days, err = s.Operator.ParseDays(c.Query("from"), c.Query("to")); err != nil {
		return err
	}
	var after audit.Position
	if _, err := fmt.Sscanf(c.Query("after", "0.0.0"), positionLayout, &after[0], &after[1], &after[2]); err != nil {
		return operator.Invalid("after", "this address names no page of the list")
	}
	if page.Lines, err = s.Operator.Trail(c.UserContext(), access.ActorOf(c), page.Days, after, linesPerPage+1); err != nil {
		return err
	}
	if len(page.Lines) > linesPerPage {
		last := page.Lines[linesPerPage-1].Position
		page.Lines, page.Next = page.Lines[:linesPerPage], fmt.Sprintf(positionLayout, last[0], last[1], last[2])
	}
	return s.render(c, "trail", httpx.LocaleOf(c).Text("Audit trail"), page)
}
