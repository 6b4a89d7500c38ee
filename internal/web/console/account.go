package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/bankfiles"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/splitter"
)

const filesPerPage = 20

// A stepsPart is an account's next steps, and which of them the viewer may take.
type stepsPart struct {
	operator.NextSteps
	MayOperate, MayAdminister bool
}

// StepsOf is for the templates that show an account's next steps.
func (p *page) StepsOf(steps operator.NextSteps) stepsPart {
	return stepsPart{steps, p.MayOperate, p.MayAdminister}
}

type accountPage struct {
	Steps   operator.NextSteps
	Files   []*payment.BankFile
	Pages   pager
	History retornoHistory
}

func (s *Console) account(c *fiber.Ctx) error {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	saved, err := s.accountOf(c)
	if err != nil {
		return err
	}
	var page accountPage
	if page.Steps, err = s.Operator.NextSteps(ctx, actor, saved.Name); err != nil {
		return err
	}
	if page.History, err = s.retornosOf(c, saved.Name); err != nil {
		return err
	}
	files, next, err := s.BankFiles.List(ctx, actor, saved.Name, c.Query("after"), filesPerPage)
	if err != nil {
		return err
	}
	page.Files, page.Pages = files, forwardPager(c, next)
	return s.render(c, "account", string(saved.Name), page)
}

func (s *Console) pauseAccount(c *fiber.Ctx, chosen offer) error {
	saved, err := s.accountOf(c)
	if err != nil {
		return err
	}
	pausing := chosen.action == payment.Pause
	return s.confirm(c, &confirmation{offer: chosen, Subject: string(saved.Name), Back: accountPath(saved.Name)}, subject{
		describe: func(page *confirmation) error {
			page.Pointless = pointlessPause(httpx.LocaleOf(c), page.action, saved.Paused)
			return nil
		},
		act: func(r *operator.ActionInput) (string, error) {
			r.Version = "" // An account has none.
			return accountPath(saved.Name), s.Operator.SetAccountPaused(c.UserContext(), access.ActorOf(c), saved.Name, pausing, r)
		},
	})
}

// makeFiles leads to the file's page, or to the account's if the bank wants the payments in several.
func (s *Console) makeFiles(c *fiber.Ctx) error {
	ctx, actor, l := c.UserContext(), access.ActorOf(c), httpx.LocaleOf(c)
	saved, err := s.accountOf(c)
	if err != nil {
		return err
	}
	page := &confirmation{offer: makeFile, Subject: string(saved.Name), Back: accountPath(saved.Name)}
	return s.confirm(c, page, subject{
		describe: func(page *confirmation) error {
			steps, err := s.Operator.NextSteps(ctx, actor, saved.Name)
			page.Advice = l.Text("%d payment, %v, is ready for %v|%d payments, %v, are ready for %v",
				steps.Ready.Count, money.Reais(steps.Ready.Cents), bankName(saved.Bank)) + "."
			return err
		},
		act: func(r *operator.ActionInput) (string, error) {
			form, err := formOf(c)
			if err != nil {
				return "", err
			}
			page.Through = splitter.Date(form.Get("through"))
			files, err := s.BankFiles.Close(ctx, actor, saved.Name, &bankfiles.Input{Reason: r.Reason, Through: page.Through})
			switch {
			case err != nil:
				return "", err
			case len(files) == 0:
				return "", payment.StateError("no file was made, since no payment is ready for those days")
			case len(files) == 1:
				return filePath(files[0].ID), nil
			}
			return page.Back, nil
		},
	})
}
