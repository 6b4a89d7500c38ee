package console

import (
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// A rejectionLine is a line of the outbox's text. Those that quote the file, and the totals, are not wrapped.
type rejectionLine struct {
	Text   string
	Quotes bool
}

func (s *Console) rejection(c *fiber.Ctx) error {
	answer, text, err := s.Operator.Rejection(c.UserContext(), httpx.LocaleOf(c), access.ActorOf(c), c.Query("answer"))
	if err != nil {
		return err
	}
	var lines []rejectionLine
	for line := range strings.Lines(text) {
		lines = append(lines, rejectionLine{Text: strings.TrimRight(line, "\r\n"), Quotes: strings.HasPrefix(line, " ")})
	}
	return s.render(c, "rejection", answer.About, struct {
		*outbound.Answer
		Lines []rejectionLine
	}{answer, lines})
}
