package console

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// formOverhead is room for the multipart framing around the largest file.
const formOverhead = 64 << 10

type preview struct {
	*ingest.Report
	FileName string
	// Upload names the stored copy. It is not a batch yet, and expires by itself.
	Upload payment.BlobID
	// Taken means that a stored batch has this id, and Replay that it also has the same content.
	Taken, Replay bool
	// Notice says what became of a replay, and Seen whether its page may be opened.
	Notice string
	Seen   bool
}

// preview verifies an upload, and pays nothing.
func (s *Console) preview(c *fiber.Ctx) error {
	ctx, body := c.UserContext(), httpx.Body(c, ingest.MaxBytes+formOverhead)
	part, err := multipart.NewReader(body, string(c.Request().Header.MultipartFormBoundary())).NextPart()
	if errors.As(err, new(*httpx.Problem)) {
		return err
	}
	if err != nil || part.FileName() == "" {
		return httpx.Fail(fiber.StatusUnprocessableEntity, "choose a file to upload")
	}
	p := preview{FileName: part.FileName()}
	err = s.Uploads.Receive(ctx, access.OriginOf(c, p.FileName), part, func(acceptor *ingest.Acceptor, verified *ingest.Copy) (err error) {
		p.Report = verified.Report
		if !p.Accepted {
			return nil
		}
		existing, err := s.Operator.AnyBatch(ctx, access.ActorOf(c), p.BatchID)
		if !errors.Is(err, payment.ErrNotFound) {
			p.Taken, p.Replay = true, err == nil && existing.Key == p.Batch("").Key
			if p.Replay {
				p.Notice, p.Seen = access.OriginOf(c, "").ReplayNotice(existing), access.ActorOf(c).Sees(&existing.Identity)
			}
			return err
		}
		p.Upload, err = acceptor.Store(ctx, verified)
		return err
	})
	// A browser shows no response until it has sent everything.
	_, drainErr := io.Copy(io.Discard, body)
	if err = cmp.Or(err, drainErr); err != nil {
		return err
	}
	return s.render(c, "preview", "Preview of "+p.FileName, p)
}

func (s *Console) submit(c *fiber.Ctx) error {
	form, err := formOf(c)
	if err != nil {
		return err
	}
	ctx := c.UserContext()
	batch, _, err := s.Uploads.Submit(ctx, s.Operator.OpenFile(ctx, payment.BlobID(form.Get("upload"))),
		access.OriginOf(c, form.Get("name")))
	if errors.Is(err, payment.ErrNotFound) {
		return httpx.Fail(fiber.StatusGone, "the preview has expired, and nothing was paid: upload the file again")
	}
	if err != nil {
		return err
	}
	return c.Redirect("/console/batches/"+batch.ID+view.CustomerQuery(batch.Customer), fiber.StatusSeeOther)
}
