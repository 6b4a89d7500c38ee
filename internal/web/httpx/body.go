package httpx

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"github.com/gofiber/fiber/v2"
)

// Limits on reading a request.
const (
	// StallTimeout is the longest wait for the headers, or for more of the body.
	StallTimeout = 15 * time.Second
	// UploadTimeout is the longest that a whole body may take.
	UploadTimeout = 15 * time.Minute

	smallBodyBytes = 16 << 10
)

type bodyReadKey struct{}

// CloseIfUnread is middleware that ends the connection after a request whose
// body was not read whole, since the rest would be taken for the next request.
func CloseIfUnread(c *fiber.Ctx) error {
	err := c.Next()
	if length := c.Request().Header.ContentLength(); (length > 0 || length == chunked) && c.Locals(bodyReadKey{}) == nil {
		c.Context().SetConnectionClose()
	}
	return err
}

const chunked = -1

// Body streams the request's body. Its errors are problems, ready to return.
func Body(c *fiber.Ctx, limit int64) io.Reader {
	stream := c.Context().RequestBodyStream()
	if stream == nil {
		stream = bytes.NewReader(c.Request().Body())
	}
	return &body{c: c, stream: stream, limit: limit, deadline: time.Now().Add(UploadTimeout)}
}

type body struct {
	c           *fiber.Ctx
	stream      io.Reader
	read, limit int64
	deadline    time.Time
}

func (b *body) Read(p []byte) (int, error) {
	declared := int64(b.c.Request().Header.ContentLength())
	if max(declared, b.read) > b.limit {
		return 0, Fail(fiber.StatusRequestEntityTooLarge, "the body is larger than the limit of %d bytes", b.limit)
	}
	if b.c.Locals(bodyReadKey{}) != nil {
		return 0, io.EOF
	}
	_ = b.c.Context().Conn().SetReadDeadline(time.Now().Add(min(StallTimeout, time.Until(b.deadline))))
	n, err := b.stream.Read(p)
	b.read += int64(n)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF) && b.read >= declared:
		b.c.Locals(bodyReadKey{}, true)
		return n, nil // The next call checks the limit once more, and ends.
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, Fail(fiber.StatusRequestTimeout, "the upload stalled; nothing was stored")
	}
	return n, Fail(fiber.StatusBadRequest, "the body was cut off; nothing was stored")
}

// SmallBody reads a body that is no more than a form or a few fields of JSON.
func SmallBody(c *fiber.Ctx) ([]byte, error) { return io.ReadAll(Body(c, smallBodyBytes)) }
