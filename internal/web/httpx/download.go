package httpx

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/kit/safe"
)

const downloadBufferBytes = 64 << 10

// A Download is a file that is written while it is sent.
type Download struct {
	Name, ContentType string
	Write             func(context.Context, io.Writer) error
}

// DownloadOf is a download of what a reader has.
func DownloadOf(name, contentType string, content io.Reader) Download {
	return Download{name, contentType, func(_ context.Context, w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}}
}

// Send streams the file. A fault partway cuts the connection, so that half a
// file is never taken for all of it.
func (d Download) Send(c *fiber.Ctx, log *slog.Logger) error {
	c.Set(fiber.HeaderContentType, d.ContentType)
	c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": safe.FileName(d.Name, 255)}))
	ctx := c.UserContext()
	reader, writer := io.Pipe()
	go func() {
		buffered := bufio.NewWriterSize(writer, downloadBufferBytes)
		err := cmp.Or(panics.Catch(func() error { return d.Write(ctx, buffered) }), buffered.Flush())
		if err != nil && !errors.Is(err, io.ErrClosedPipe) {
			log.Error("a download was cut off", "error", err)
		}
		writer.CloseWithError(err)
	}()
	return c.SendStream(progress{reader, c.Context().Conn()})
}

// progress lets a download take as long as it keeps moving, as a million receipts may.
type progress struct {
	io.ReadCloser
	conn net.Conn
}

func (p progress) Read(b []byte) (int, error) {
	_ = p.conn.SetWriteDeadline(time.Now().Add(UploadTimeout))
	return p.ReadCloser.Read(b)
}

// SupportsBodyWriteTo has the server call WriteTo, instead of sending the file 4 KB at a time.
func (progress) SupportsBodyWriteTo() bool { return true }

func (p progress) WriteTo(w io.Writer) (int64, error) {
	return io.CopyBuffer(w, struct{ io.Reader }{p}, make([]byte, downloadBufferBytes))
}
