package operator

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// A FileToVoid is a bank file that never left, and that keeps a cancel or a replace from reaching a payment.
type FileToVoid struct {
	FileID payment.FileID `json:"fileId"`
	Name   string         `json:"name"`
}

// A FileInTheWayError refuses an action that would work once a file is voided.
type FileInTheWayError struct{ FileToVoid }

func (e *FileInTheWayError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the [payment.StateError] that a caller of the API is told.
func (e *FileInTheWayError) Unwrap() error {
	return payment.StateErrorf("bank file %s (%s) is in the way, and has not left yet. Void it, or ask again with voidFile (--void-file): its other payments then go in a new file",
		e.FileID, e.Name)
}

func cancelsPayments(action payment.Action) bool {
	return action == payment.Cancel || action == payment.Replace
}

// FilesToVoid lists the files that are in the way of an action on one payment.
func (s *Service) FilesToVoid(ctx context.Context, e *payment.Entry, action payment.Action) ([]FileToVoid, error) {
	return s.filesToVoid(ctx, e.Number, e.Number, action)
}

func (s *Service) filesToVoid(ctx context.Context, first, last int64, action payment.Action) (list []FileToVoid, err error) {
	if !cancelsPayments(action) {
		return nil, nil
	}
	files, err := s.journal.VoidableFiles(ctx, first, last, action == payment.Replace)
	for _, f := range files {
		list = append(list, FileToVoid{f.ID, f.Name})
	}
	return list, err
}

// voidableFiles has those of every batch, since an action on one also reaches its earlier versions.
func (s *Service) voidableFiles(ctx context.Context, action payment.Action) (map[payment.FileID]FileToVoid, error) {
	files, err := s.filesToVoid(ctx, 0, math.MaxInt64, action)
	byID := map[payment.FileID]FileToVoid{}
	for _, f := range files {
		byID[f.FileID] = f
	}
	return byID, err
}

// voidIfAsked voids the files that are in an action's way, if the request says so.
func (s *Service) voidIfAsked(
	ctx context.Context, actor auth.Actor, b *payment.BatchHeader, d *payment.Decision, r *ActionInput, inTheWay func() ([]FileToVoid, error),
) error {
	if !r.VoidFile || !cancelsPayments(d.Action) {
		return nil
	}
	if r.Version != "" || r.DryRun {
		return Invalid("voidFile", "voiding changes the payments, so it cannot go with a version or a dry run: void the file first")
	}
	// A file has other submitters' payments too, so the right to correct one's own is not enough.
	if err := actor.Authorize(auth.Operate, auth.OnPayer(b.Customer, b.Payer)); err != nil {
		return err
	}
	files, err := inTheWay()
	if err != nil {
		return err
	}
	for _, file := range files {
		f, err := s.journal.BankFile(ctx, file.FileID)
		if err != nil {
			return err
		}
		if err := s.VoidFile(ctx, f, d.Cause); err != nil {
			return err
		}
	}
	return nil
}

// filedObstacle returns the payment that an action on e could not cancel for being in a bank file, or nil.
func filedObstacle(e *payment.Entry, action payment.Action, refusal error) *payment.Entry {
	var repeated *payment.OriginalInFileError
	switch {
	case errors.As(refusal, &repeated):
		return repeated.Original
	case action == payment.Cancel && errors.Is(refusal, payment.ErrInFile):
		return e
	}
	return nil
}

// leave records a payment that the run could not change and, if a filed payment was in the way, what a person can do about that.
func (run *batchRun) leave(e, filed *payment.Entry, why error) {
	r := &run.result
	if filed == nil {
		r.addLeft(e, why)
		return
	}
	if f, voidable := run.voidable[filed.BankOrder.File]; voidable {
		r.addLeft(e, payment.StateErrorf("bank file %s is in the way, and has not left yet", f.Name))
		if !slices.Contains(r.FilesToVoid, f) {
			r.FilesToVoid = append(r.FilesToVoid, f)
		}
		return
	}
	r.addLeft(e, why)
	r.AtBank = r.AtBank.Plus(filed.Tally())
	if len(r.AtBankPayments) < maxListed {
		p := view.OfPayment(filed)
		p.BankOrder = view.OfBankOrder(filed, run.Sandbox)
		r.AtBankPayments = append(r.AtBankPayments, p)
	}
}

// nothingReplaced is the refusal of a replace that left every payment as it was.
func (r *Result) nothingReplaced() error {
	if r.AtBank.Count > 0 {
		var numbers []string
		for _, p := range r.AtBankPayments {
			numbers = append(numbers, p.BankOrder.SeuNumero)
		}
		if r.AtBank.Count > len(numbers) {
			numbers = append(numbers, "…")
		}
		return payment.StateErrorf("nothing could be replaced: first cancel %s in internet banking, and upload the retorno that says so. By seu número: %s",
			payment.Counted(r.AtBank.Count), strings.Join(numbers, ", "))
	}
	if len(r.FilesToVoid) > 0 {
		return &FileInTheWayError{r.FilesToVoid[0]}
	}
	return payment.StateErrorf("nothing could be replaced: %s", r.LeftPayments[0].Reason)
}

// requireFileLeft refuses a finding about a payment whose file is yet to go. The bank could pay it just after.
func (s *Service) requireFileLeft(ctx context.Context, e *payment.Entry) error {
	f, err := s.journal.BankFile(ctx, e.BankOrder.File)
	if err == nil && f.Waiting() {
		return payment.StateErrorf("its bank file, %s, is waiting to be handed over, so there is nothing to find at the bank yet", f.ID)
	}
	return err
}
