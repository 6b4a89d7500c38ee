package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator/bankfiles"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

// ClosedFiles are the files that a close has made.
type ClosedFiles struct {
	Files []view.BankFile `json:"files"`
}

// BankFileList is a page of bank files. Next is null on the last.
type BankFileList struct {
	Files []view.BankFile `json:"files"`
	Next  *string         `json:"next"`
}

func (s *Server) routeBankFiles(app *fiber.App) {
	seeAll, operate := access.Require(auth.SeeAll), access.Require(auth.Operate)
	app.Post("/accounts/:name/close", operate, withReason(s.closeAccount))
	app.Get("/bank-files", seeAll, asJSON(s.listBankFiles))
	app.Get("/bank-files/:fileId", seeAll, asJSON(s.showBankFile))
	app.Post("/bank-files/:fileId/download", operate, s.downloadBankFile)
	for _, action := range payment.FileActions {
		app.Post("/bank-files/:fileId/"+string(action), access.Require(bankfiles.RightFor(action)), s.actOnBankFile(action))
	}
}

func fileIDOf(c *fiber.Ctx) payment.FileID { return payment.FileID(c.Params("fileId")) }

func (s *Server) closeAccount(c *fiber.Ctx, input *bankfiles.Input) (ClosedFiles, error) {
	files, err := s.BankFiles.Close(c.UserContext(), access.ActorOf(c), accountOf(c), input)
	return ClosedFiles{view.OfBankFiles(files, s.Operator.NameOf)}, err
}

func (s *Server) listBankFiles(c *fiber.Ctx) (BankFileList, error) {
	at, err := cursorOf(c)
	if err != nil {
		return BankFileList{}, err
	}
	files, next, err := s.BankFiles.List(c.UserContext(), access.ActorOf(c), account.Name(c.Query("account")), at.After, at.Limit)
	return BankFileList{view.OfBankFiles(files, s.Operator.NameOf), orNull(next)}, err
}

func (s *Server) showBankFile(c *fiber.Ctx) (view.BankFile, error) {
	f, err := s.BankFiles.File(c.UserContext(), access.ActorOf(c), fileIDOf(c))
	if err != nil {
		return view.BankFile{}, err
	}
	shown := view.OfBankFile(f, s.Operator.NameOf)
	history, err := s.BankFiles.History(c.UserContext(), f)
	for _, e := range history {
		shown.History = append(shown.History, view.OfEvent(e, s.Operator.NameOf))
	}
	return shown, err
}

func (s *Server) downloadBankFile(c *fiber.Ctx) error {
	input, err := bodyOf[bankfiles.Input](c, exampleReason)
	if err != nil {
		return err
	}
	f, content, err := s.BankFiles.Download(c.UserContext(), access.ActorOf(c), fileIDOf(c), input)
	if err != nil {
		return err
	}
	return httpx.DownloadOf(f.Name, fiber.MIMEOctetStream, content).Send(c, s.Log)
}

func (s *Server) actOnBankFile(action payment.FileAction) fiber.Handler {
	return withReason(func(c *fiber.Ctx, input *bankfiles.Input) (view.BankFile, error) {
		if _, err := s.BankFiles.Act(c.UserContext(), access.ActorOf(c), fileIDOf(c), action, input); err != nil {
			return view.BankFile{}, err
		}
		return s.showBankFile(c)
	})
}
