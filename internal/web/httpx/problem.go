// Package httpx holds what every HTTP route shares: errors as problem
// documents, and request bodies that are streamed within limits.
package httpx

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/message"
)

// A Problem is an error as RFC 9457 writes it.
type Problem struct {
	Type   string          `json:"type"`
	Title  string          `json:"title"`
	Status int             `json:"status"`
	Detail message.Message `json:"detail"`
	Errors []Fault         `json:"errors,omitempty"`
	// MoreErrors counts the faults that are not listed.
	MoreErrors int `json:"moreErrors,omitzero"`
	// Notes say what else is unusual about a file that is rejected.
	Notes []message.Message `json:"notes,omitempty"`
}

// A Fault is one thing wrong with a request, and where.
type Fault struct {
	Detail  string `json:"detail"`
	Pointer string `json:"pointer,omitzero"`
	Cell    string `json:"cell,omitzero"`
	Line    int    `json:"line,omitzero"`
	Columns string `json:"columns,omitzero"`
	Field   string `json:"field,omitzero"`
	Code    string `json:"code,omitzero"`
}

// Fail returns a problem for a handler to return.
func Fail(status int, format string, values ...any) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: message.New(format, values...)}
}

func (p *Problem) Error() string { return p.Detail.String() }

// Message implements [message.Carrier].
func (p *Problem) Message() message.Message { return p.Detail }

// Send writes the problem as the response.
func (p *Problem) Send(c *fiber.Ctx) error {
	err := JSON(c.Status(p.Status), p)
	c.Set(fiber.HeaderContentType, "application/problem+json")
	return err
}

// FromPerson reports whether a browser is to show the response. Every browser asks for XHTML
// when it follows a link. Asking for HTML is no sign, since Java's HTTP client does so by default.
func FromPerson(c *fiber.Ctx) bool {
	return strings.Contains(c.Get(fiber.HeaderAccept), "application/xhtml+xml") && c.Get(fiber.HeaderAuthorization) == ""
}

// JSON writes a value as the response.
func JSON[T any](c *fiber.Ctx, value T) error {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON)
	return c.Send(append(body, '\n'))
}
