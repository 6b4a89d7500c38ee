package console

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/bankfiles"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

func filePath(id payment.FileID) string { return "/console/bank-files/" + string(id) }

type filePage struct {
	Account  *account.Saved
	File     operator.FileProgress
	Totals   []operator.Subtotal
	ShowsNSA bool
	// Readable is false if the file has a payment that is hidden from the viewer.
	Readable bool
	History  []view.Event
	Actions  []offer
	List     listing
}

// fileOf returns the file that the route names.
func (s *Console) fileOf(c *fiber.Ctx) (*payment.BankFile, error) {
	return s.BankFiles.File(c.UserContext(), access.ActorOf(c), payment.FileID(c.Params("fileId")))
}

func (s *Console) bankFile(c *fiber.Ctx) error {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	f, err := s.fileOf(c)
	if err != nil {
		return err
	}
	var page filePage
	if page.Account, err = s.Operator.BankAccount(ctx, actor, f.Account); err != nil {
		return err
	}
	if page.File, err = s.Operator.ProgressOf(ctx, f); err != nil {
		return err
	}
	if page.Totals, err = s.Operator.SubtotalsOf(ctx, f); err != nil {
		return err
	}
	if page.List, err = s.paymentsInFile(c, f); err != nil {
		return err
	}
	err = s.BankFiles.RequireReadable(ctx, actor, f)
	if page.Readable = err == nil; err != nil && !errors.Is(err, auth.ErrPayrollHidden) {
		return err
	}
	history, err := s.BankFiles.History(ctx, f)
	if err != nil {
		return err
	}
	for _, event := range history {
		page.History = append(page.History, view.OfEvent(event, s.Operator.NameOf))
	}
	b, _ := bankOf(page.Account.Bank)
	page.ShowsNSA, page.Actions = b.NSA != "", fileOffers(actor, page.File)
	return s.render(c, "bank-file", f.Name, page)
}

func (s *Console) paymentsInFile(c *fiber.Ctx, f *payment.BankFile) (listing, error) {
	var (
		page operator.Page[*payment.Entry]
		err  error
	)
	if page.Items, err = s.BankFiles.Payments(c.UserContext(), access.ActorOf(c), f, int64(c.QueryInt("after")), paymentsPerPage+1); err != nil {
		return listing{}, err
	}
	if len(page.Items) > paymentsPerPage {
		page.Items = page.Items[:paymentsPerPage]
		page.Next = strconv.FormatInt(page.Items[paymentsPerPage-1].Number, 10)
	}
	payments, err := s.Operator.DescribeAll(c.UserContext(), access.ActorOf(c), page.Items)
	return listing{Payments: payments, Pages: forwardPager(c, page.Next), Across: true, PayerNames: s.payerNamesFor(c)}, err
}

// fileOffers returns the buttons that would work on a file, for whoever asks.
func fileOffers(actor auth.Actor, f operator.FileProgress) []offer {
	return slices.DeleteFunc(slices.Clone(onFile), func(o offer) bool {
		action := payment.FileAction(o.Path)
		// A retorno about any of its payments proves that the bank has the file.
		arrived := !f.Waiting() && f.Unanswered.Count < f.Total
		return arrived || !slices.Contains(f.Allowed(), action) || !actor.May(bankfiles.RightFor(action)) ||
			action.Approves() != "" && (actor.Name == f.RequestedBy || slices.Contains(f.SignedBy, actor.Name))
	})
}

func (s *Console) actOnFile(c *fiber.Ctx, chosen offer) error {
	ctx, actor, l, action := c.UserContext(), access.ActorOf(c), httpx.LocaleOf(c), payment.FileAction(chosen.Path)
	f, err := s.fileOf(c)
	if err != nil {
		return err
	}
	page := &confirmation{offer: chosen, Subject: f.Name + " · " + l.Payments(f.Total) + " · " + money.Reais(f.AmountCents), Back: filePath(f.ID)}
	return s.confirm(c, page, subject{
		describe: func(page *confirmation) error {
			page.Version = f.ETag()
			switch {
			case action.Approves() != "" && action.Approves() != f.Requested:
				page.Pointless = sentence(l.Say(s.ProblemOf(f.NotRequested()))) + "."
			case !slices.Contains(f.Allowed(), action):
				page.Pointless = sentence(l.Say(s.ProblemOf(f.Refusal()))) + "."
			case action.Approves() != "":
				page.Advice = s.requestText(l, f)
			case f.NeedsApproval && action != payment.FileVoid:
				page.Advice = l.Text("Its batches needed approval, so this takes effect only when as many approvers agree.")
			}
			return nil
		},
		act: func(r *operator.ActionInput) (string, error) {
			_, err := s.BankFiles.Act(ctx, actor, f.ID, action, &bankfiles.Input{Reason: r.Reason, Version: r.Version})
			return page.Back, err
		},
	})
}

func (s *Console) downloadFile(c *fiber.Ctx, form url.Values) error {
	f, content, err := s.BankFiles.Download(c.UserContext(), access.ActorOf(c), payment.FileID(c.Params("fileId")), &bankfiles.Input{Reason: form.Get("reason")})
	if err != nil {
		return err
	}
	return httpx.DownloadOf(f.Name, fiber.MIMEOctetStream, content).Send(c, s.Operator.Log)
}

func badgeOfFile(l locale.Locale, f *payment.BankFile) badge {
	switch {
	case f.Waiting():
		return badge{l.Text("not handed over"), toneWarn}
	case f.State == payment.FileVoided:
		return badge{l.Text("made void"), toneNeutral}
	case f.State == payment.FileNotReceived:
		return badge{l.Text("never received"), toneBad}
	}
	return badge{l.Text("handed over"), toneNeutral}
}

func (s *Console) requestText(l locale.Locale, f *payment.BankFile) string {
	if f.Requested == payment.FileAgain {
		return l.Text("%v asks to hand it over again, which needs an approver.", s.actorName(l, f.RequestedBy))
	}
	return l.Text("%v asks to record that the bank never got it, which needs an approver.", s.actorName(l, f.RequestedBy))
}

// fileStep says what a file waits for. It is empty once each of its payments has an outcome.
// byHand means that a person carries the account's files and retornos.
func (s *Console) fileStep(l locale.Locale, f operator.FileProgress, bank string, byHand bool) string {
	switch {
	case f.Requested != "":
		return s.requestText(l, f.BankFile)
	case f.Waiting() && byHand:
		return l.Text("%v, %v: download the file, and take it to %v.", l.Payments(f.Total), money.Reais(f.AmountCents), bank)
	case f.Waiting():
		return l.Text("%v, %v: the file is about to leave for %v.", l.Payments(f.Total), money.Reais(f.AmountCents), bank)
	}
	var steps []string
	switch {
	case f.Unanswered.Count == f.Total && byHand:
		steps = append(steps, l.Text("Taken by %v on %v, and no answer yet: upload the retorno.", s.actorName(l, f.TakenBy), l.Minute(f.TakenAt)))
	case f.Unanswered.Count == f.Total:
		steps = append(steps, l.Text("Handed over on %v, and no answer yet.", l.Minute(f.TakenAt)))
	case f.Unanswered.Count > 0:
		steps = append(steps, l.Text("%d payment is in no retorno yet.|%d payments are in no retorno yet.", f.Unanswered.Count))
	}
	if f.Accepted.Count > 0 {
		steps = append(steps, l.Text("%d payment, %v, is accepted, and waiting for authorisation at the bank or for its date.|%d payments, %v, are accepted, and waiting for authorisation at the bank or for their date.",
			f.Accepted.Count, money.Reais(f.Accepted.Cents)))
	}
	if f.Held.Count > 0 {
		steps = append(steps, l.Text("%d payment is held: look it up at the bank.|%d payments are held: look them up at the bank.", f.Held.Count))
	}
	return strings.Join(steps, " ")
}
