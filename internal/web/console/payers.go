package console

import (
	"sync"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/web/access"
)

// payerNames reads the names that an actor may see, once, and only for a page that shows a payer.
type payerNames func() (map[string]string, error)

func (s *Console) payerNamesFor(c *fiber.Ctx) payerNames {
	return sync.OnceValues(func() (map[string]string, error) { return s.Operator.PayerNames(c.UserContext(), access.ActorOf(c)) })
}

// Show writes a payer's name and document. The document stays, since a company's branches share their name.
func (read payerNames) Show(payer string) string {
	names, _ := read() // The document will do if the journal cannot be read, as on an error page.
	if name := names[payer]; name != "" {
		return safe.Line(name) + " (" + locale.Document(payer) + ")"
	}
	return locale.Document(payer)
}
