package console

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/settlement/bankfile"
)

// An uploadedRetorno is one of the files that were sent together, and what came of it.
type uploadedRetorno struct {
	Name string
	// Result is nil for a file that was not read. Error then says why.
	Result  *receive.Result
	Error   string
	NotCNAB bool
}

// Tone keeps green for a file that has nothing for a person to look into.
func (u uploadedRetorno) Tone() string {
	switch {
	case u.NotCNAB, u.Result != nil && u.Result.Replayed:
		return toneNeutral
	case u.Result == nil, u.Result.PausedAccount:
		return toneBad
	}
	changed := u.Result.Changed
	if u.Result.Unmatched+changed[payment.Held]+changed[payment.Refused]+changed[payment.Returned]+changed[payment.Cancelled] > 0 {
		return toneWarn
	}
	return toneGood
}

// A retornoHistory is what an account's bank has sent.
type retornoHistory struct {
	Retornos  []*bankrecord.Retorno
	Unmatched []*bankrecord.Record
}

// NameOf returns the name of a retorno's file, if it is among the listed ones.
func (h retornoHistory) NameOf(id bankrecord.RetornoID) string {
	for _, r := range h.Retornos {
		if r.ID == id {
			return r.Name
		}
	}
	return ""
}

func (s *Console) retornosOf(c *fiber.Ctx, name account.Name) (h retornoHistory, err error) {
	if h.Retornos, err = s.Operator.Retornos(c.UserContext(), access.ActorOf(c), name); err == nil {
		h.Unmatched, err = s.Operator.UnmatchedRecords(c.UserContext(), access.ActorOf(c), name)
	}
	return h, err
}

type retornosPage struct {
	Account  account.Name
	Uploaded []uploadedRetorno
	History  retornoHistory
	States   []payment.State
	// CutShort means that the request broke off, or was too large, after these files.
	CutShort bool
}

// uploadRetornos reads each file by itself, so that a bad one stops no other.
func (s *Console) uploadRetornos(c *fiber.Ctx) error {
	saved, err := s.accountOf(c)
	if err != nil {
		return err
	}
	page, body := retornosPage{Account: saved.Name, States: payment.States}, httpx.Body(c, ingest.MaxBytes+formOverhead)
	parts := multipart.NewReader(body, string(c.Request().Header.MultipartFormBoundary()))
	for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
		if part.FileName() != "" {
			page.Uploaded = append(page.Uploaded, s.takeRetorno(c, saved.Name, part))
		}
	}
	// A browser shows no response until it has sent everything.
	_, err = io.Copy(io.Discard, body)
	if len(page.Uploaded) == 0 {
		return cmp.Or[error](err, httpx.Fail(fiber.StatusUnprocessableEntity, "choose a file to upload"))
	}
	page.CutShort = err != nil
	if page.History, err = s.retornosOf(c, saved.Name); err != nil {
		return err
	}
	c.Set(fiber.HeaderContentLocation, accountPath(saved.Name))
	return s.render(c.Status(fiber.StatusOK), "retornos", httpx.LocaleOf(c).Text("What each file changed"), page)
}

func (s *Console) takeRetorno(c *fiber.Ctx, name account.Name, part *multipart.Part) uploadedRetorno {
	result, err := s.Operator.TakeRetorno(c.UserContext(), access.ActorOf(c), name, part.FileName(), part)
	if err != nil {
		bad, isBad := errors.AsType[*bankfile.BadRetorno](err)
		return uploadedRetorno{Name: part.FileName(), Error: s.refuse(c, err), NotCNAB: isBad && bad.NotCNAB}
	}
	return uploadedRetorno{Name: part.FileName(), Result: result}
}
