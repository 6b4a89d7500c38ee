package console

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

const (
	// formOverhead is room for the multipart framing around the largest file.
	formOverhead  = 64 << 10
	maxFieldBytes = 100
)

var errExpired = httpx.Fail(fiber.StatusGone, "the preview has expired, and nothing was paid: upload the file again")

// An uploadForm is a file that is kept but is not a batch yet, and what was given with it.
type uploadForm struct {
	Upload         payment.BlobID
	FileName, Date string
	// PaidBy is not named payer, which on every page is a filter.
	PaidBy string
	// Account is empty if the batch is to name one, or its payer has one alone.
	Account string
	Payroll bool
	Answers format.Answers
	// Resubmit, if set, is the batch whose file stands in for an upload.
	Resubmit string
}

func uploadFormOf(values url.Values) uploadForm {
	return uploadForm{
		Upload: payment.BlobID(values.Get("upload")), FileName: values.Get("name"),
		Date: values.Get("date"), PaidBy: values.Get("paidBy"), Answers: format.AnswersOf(values), Resubmit: values.Get("resubmit"),
		Account: values.Get("account"), Payroll: values.Has("payroll"),
	}
}

// open returns the file that a form names, and how it comes.
func (s *Console) open(c *fiber.Ctx, f uploadForm) (file io.Reader, origin ingest.Origin, err error) {
	origin = access.OriginOf(c, f.FileName)
	if f.Resubmit != "" {
		earlier, err := s.Operator.Batch(c.UserContext(), access.ActorOf(c), f.Resubmit)
		if err != nil {
			return nil, origin, err
		}
		return s.Uploads.Reopen(c.UserContext(), earlier, origin)
	}
	if origin.Given, err = upload.ParseGiven(f.Date, f.PaidBy, f.Answers); err == nil {
		origin.Given.Account, origin.Given.Payroll = f.Account, f.Payroll
		file, err = s.openUpload(c, f.Upload)
	}
	return file, origin, err
}

// ownerLine is stored in front of an upload, and says who sent it for which customer.
func ownerLine(c *fiber.Ctx) string {
	actor := access.ActorOf(c)
	return fmt.Sprintf("%q %q\n", actor.Name, actor.Scope().Customer)
}

// openUpload returns a file that this same actor uploaded. Its id is in the preview's address, and
// so is no secret. Anyone else's upload, and any other stored file, looks like one that has expired.
func (s *Console) openUpload(c *fiber.Ctx, id payment.BlobID) (io.Reader, error) {
	file, owner := s.Operator.OpenFile(c.UserContext(), id), ownerLine(c)
	start, err := io.ReadAll(io.LimitReader(file, int64(len(owner))))
	if errors.Is(err, payment.ErrNotFound) || err == nil && string(start) != owner {
		return nil, errExpired
	}
	return file, err
}

func (s *Console) uploadPage(c *fiber.Ctx) error {
	accounts, err := s.Operator.BankAccounts(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	return s.render(c, "upload", httpx.LocaleOf(c).Text("Upload a batch"), accounts)
}

// keepUpload pays nothing. It leads to a preview with an address of its own, so that Back and Reload work.
func (s *Console) keepUpload(c *fiber.Ctx) error {
	body := httpx.Body(c, ingest.MaxBytes+formOverhead)
	query, _ := url.ParseQuery(string(filterOf(access.ActorOf(c))))
	err := s.readParts(c, multipart.NewReader(body, string(c.Request().Header.MultipartFormBoundary())), query)
	// A browser shows no response until it has sent everything.
	_, drainErr := io.Copy(io.Discard, body)
	if err = cmp.Or(err, drainErr); err != nil {
		return err
	}
	if !query.Has("upload") {
		return httpx.Fail(fiber.StatusUnprocessableEntity, "choose a file to upload")
	}
	return c.Redirect("/console/upload/preview?"+query.Encode(), fiber.StatusSeeOther)
}

func (s *Console) readParts(c *fiber.Ctx, parts *multipart.Reader, into url.Values) error {
	for {
		part, err := parts.NextPart()
		switch {
		case errors.As(err, new(*httpx.Problem)):
			return err
		case err != nil:
			return nil //nolint:nilerr // The form has ended, or the rest counts as left out.
		case part.FileName() != "" && !into.Has("upload"):
			id, err := s.Uploads.Keep(c.UserContext(), access.ActorOf(c).Scope().Customer, io.MultiReader(strings.NewReader(ownerLine(c)), part))
			if err != nil {
				return err
			}
			into.Set("upload", string(id))
			into.Set("name", part.FileName())
		case slices.Contains([]string{"date", "account", "payroll"}, part.FormName()):
			value, _ := io.ReadAll(io.LimitReader(part, maxFieldBytes)) // The next part meets the error again.
			into.Set(part.FormName(), string(value))
		}
	}
}

type previewPage struct {
	uploadForm
	Report *ingest.Report
	// Preview is nil for a file that would not be accepted. Error says why, unless the report does.
	Preview *view.Preview
	Error   string
	// Payers are those to choose from, for a spreadsheet that names none.
	Payers     []string
	PayerNames payerNames
	// Accounts are those to choose from, for a batch that could be paid from several.
	Accounts []view.BankAccount
	// Stale means that a submission was refused, since it would not have done what the last preview showed.
	Stale bool
}

func (s *Console) preview(c *fiber.Ctx) error {
	query, _ := url.ParseQuery(string(c.Request().URI().QueryString())) // What cannot be read counts as left out.
	return s.showPreview(c, previewPage{uploadForm: uploadFormOf(query)})
}

func (s *Console) showPreview(c *fiber.Ctx, page previewPage) error {
	ctx := c.UserContext()
	file, origin, err := s.open(c, page.uploadForm)
	if err != nil {
		return err
	}
	page.FileName, page.PayerNames = cmp.Or(origin.FileName, page.Resubmit), s.payerNamesFor(c)
	page.Report, page.Preview, err = s.Uploads.Preview(ctx, file, origin)
	switch {
	case errors.Is(err, payment.ErrNotFound):
		return errExpired
	case page.Report == nil:
		return err
	case err != nil && page.Report.Accepted:
		page.Error = httpx.LocaleOf(c).Say(s.ProblemOf(err))
	case page.Report.Missing.Payer:
		acceptor, err := s.Uploads.ForOrigin(ctx, origin)
		if err != nil {
			return err
		}
		page.Payers = acceptor.Policy.Payers
	}
	if page.Report.Missing.Account {
		if page.Accounts, err = s.Operator.BankAccounts(ctx, access.ActorOf(c)); err != nil {
			return err
		}
	}
	return s.render(c, "preview", httpx.LocaleOf(c).Text("Preview of %s", page.FileName), page)
}

func (s *Console) submit(c *fiber.Ctx, values url.Values) error {
	ctx, form := c.UserContext(), uploadFormOf(values)
	file, origin, err := s.open(c, form)
	if err != nil {
		return err
	}
	origin.Shown = etag.Tag(values.Get("version"))
	batch, _, err := s.Uploads.Submit(ctx, file, origin)
	if errors.Is(err, upload.ErrStale) {
		return s.showPreview(c.Status(fiber.StatusConflict), previewPage{uploadForm: form, Stale: true})
	}
	if errors.Is(err, payment.ErrNotFound) {
		return errExpired
	}
	if err != nil {
		return err
	}
	if !access.ActorOf(c).MayOn(auth.See, &batch.BatchHeader) {
		return httpx.Fail(fiber.StatusConflict, "%s", origin.ReplayNotice(batch))
	}
	next := "/console/batches/" + batch.ID
	// The replace has a confirmation of its own, since the earlier payments may have gone out after the preview.
	if values.Has("replace") && s.Uploads.AwaitConfirms(ctx, batch).VersionOf != 0 {
		next += "/" + replace.Path
	}
	return c.Redirect(next+view.CustomerQuery(batch.Customer), fiber.StatusSeeOther)
}
