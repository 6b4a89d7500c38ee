package operator

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// NextSteps is what an account's payments wait for: a file, a person to take it, or the bank.
type NextSteps struct {
	Account view.BankAccount `json:"account"`
	// Ready is what a file would have, if it were made now.
	Ready payment.Tally `json:"ready"`
	// Files are the oldest of those that have a payment with no outcome.
	Files []FileProgress `json:"files,omitempty"`
	// AtRisk and Late tally today's payments that have not left for the bank.
	// The first will miss CutOff, which is near, and the others have missed theirs.
	CutOff time.Time     `json:"cutOff,omitzero"`
	AtRisk payment.Tally `json:"atRisk"`
	Late   payment.Tally `json:"late"`
}

// FileProgress is a file, and how far the bank has come with it.
type FileProgress struct {
	// BankFile is nil in a client of the API, which has File alone.
	*payment.BankFile `json:"-"`
	File              view.BankFile `json:"file"`
	// Unanswered is in no retorno, and Accepted is yet to be paid. Held needs a person to look at the bank.
	Unanswered payment.Tally `json:"unanswered"`
	Accepted   payment.Tally `json:"accepted"`
	Held       payment.Tally `json:"held"`
}

// IsIdle reports whether the account has nothing to do, and waits for nothing.
func (n NextSteps) IsIdle() bool { return !n.Account.Paused && n.Ready.Count+len(n.Files) == 0 }

// needsPerson is false of a folder that works, since its files come and go by themselves.
func (n NextSteps) needsPerson() bool {
	for _, f := range n.Files {
		if f.File.Requested != "" {
			return true
		}
	}
	return n.Account.Paused || n.AtRisk.Count+n.Late.Count > 0 || n.Account.Channel == account.Download && !n.IsIdle()
}

func (s *Service) fillAccounts(ctx context.Context, actor auth.Actor, o *Overview) error {
	accounts, err := s.BankAccounts(ctx, actor)
	if err != nil {
		return err
	}
	o.NeedsAccount = s.PaysByFile && len(accounts) == 0
	for _, a := range accounts {
		steps, err := s.NextSteps(ctx, actor, a.Name)
		if err != nil {
			return err
		}
		if !steps.IsIdle() {
			o.Accounts = append(o.Accounts, steps)
		}
	}
	return nil
}

// NextSteps says what an account's payments wait for.
func (s *Service) NextSteps(ctx context.Context, actor auth.Actor, name account.Name) (NextSteps, error) {
	if err := actor.Authorize(auth.SeeAll, nil); err != nil {
		return NextSteps{}, err
	}
	saved, err := s.BankAccount(ctx, actor, name)
	if err != nil {
		return NextSteps{}, err
	}
	steps, hours, now := NextSteps{Account: view.OfBankAccount(saved, s.NameOf)}, saved.HoursOver(s.Rules.Hours), s.Now()
	if steps.Ready, err = s.journal.ReadyForFile(ctx, name, saved.Through(s.Rules.Hours, now)); err != nil {
		return steps, err
	}
	unsent, err := s.journal.NotHandedOver(ctx, name, calendar.DateOf(now))
	if err != nil {
		return steps, err
	}
	for _, part := range unsent {
		steps.addToday(part, hours, now)
	}
	open, err := s.journal.OpenBankFiles(ctx, name, itemsShown)
	if err != nil {
		return steps, err
	}
	for _, id := range open {
		f, err := s.journal.BankFile(ctx, id)
		if err != nil {
			return steps, err
		}
		progress, err := s.ProgressOf(ctx, f)
		if err != nil {
			return steps, err
		}
		steps.Files = append(steps.Files, progress)
	}
	return steps, nil
}

// addToday counts payments that should be at the bank today, if their cut-off is near or has passed.
func (n *NextSteps) addToday(part journal.Subtotal, hours *account.Hours, now time.Time) {
	switch cutOff := hours.CutOff(part.Method, now); {
	case part.Method == splitter.Pix, !hours.Calendar.IsBusinessDay(calendar.DateOf(now)):
	case cutOff.IsZero():
		n.Late = n.Late.Plus(part.Tally)
	case cutOff.Sub(now) < cutOffWarningPeriod:
		n.AtRisk = n.AtRisk.Plus(part.Tally)
		if n.CutOff.IsZero() || cutOff.Before(n.CutOff) {
			n.CutOff = cutOff
		}
	}
}

// ProgressOf says how far the bank has come with a file that the actor has been found to see.
func (s *Service) ProgressOf(ctx context.Context, f *payment.BankFile) (progress FileProgress, err error) {
	progress.BankFile, progress.File = f, view.OfBankFile(f, s.NameOf)
	progress.Unanswered, progress.Accepted, progress.Held, err = s.journal.OpenInFile(ctx, f.ID)
	return progress, err
}

// FileOf returns the file that has a payment's current attempt, or nil. For an unchanged line of a corrected
// run, that is the file of the payment that it stands for.
func (s *Service) FileOf(ctx context.Context, e *payment.Entry) (*payment.BankFile, error) {
	shown, err := s.ShownBy(ctx, e)
	if err != nil || !shown.InFile() {
		return nil, err
	}
	return s.journal.BankFile(ctx, shown.BankOrder.File)
}

// A Subtotal tallies the payments of one method and date.
type Subtotal = journal.Subtotal

// SubtotalsOf tallies a file by method and date. Lots would not do, since a bank may regroup them.
func (s *Service) SubtotalsOf(ctx context.Context, f *payment.BankFile) ([]Subtotal, error) {
	return s.journal.SubtotalsOfFile(ctx, f.ID)
}
