// Package bankfiles is what a person can see of the remessas for a bank, and do to them.
package bankfiles

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	store "github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/pipeline/transmit"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// ErrNoFile means that no file that the actor may see has that id.
var ErrNoFile = message.Errorf("there is no such bank file")

const errAwaitsApproval = payment.StateError("handing this file over again needs approval. " +
	"The request is recorded: download the file once it is approved")

// A Service does what people ask about files.
type Service struct {
	Operator    *operator.Service
	Journal     *journal.Journal
	Transmitter *transmit.Transmitter
}

// An Input gives the reason for an action, and what some actions need besides.
type Input struct {
	Reason string `json:"reason"`
	// Through is the last date of the payments that a close takes.
	Through splitter.Date `json:"through,omitzero"`
	// Again lets a download repeat one that was made before.
	Again bool `json:"again,omitzero"`
	// Version, if set, is that of the file as the person saw it. The action fails if it has another by now.
	Version etag.Tag `json:"version,omitzero"`
}

func (s *Service) authorize(actor auth.Actor, right auth.Right, on *auth.Target, in *Input) (payment.Cause, error) {
	if err := actor.Authorize(right, on); err != nil {
		return payment.Cause{}, err
	}
	return s.Operator.CauseOf(actor, in.Reason)
}

// Close puts an account's payments into files, and returns those. There are none if no payment was ready.
func (s *Service) Close(ctx context.Context, actor auth.Actor, name account.Name, in *Input) ([]*payment.BankFile, error) {
	a, err := s.Operator.BankAccount(ctx, actor, name)
	if err != nil {
		return nil, err
	}
	cause, err := s.authorize(actor, auth.Operate, auth.OnAccount(a), in)
	if err != nil {
		return nil, err
	}
	if in.Through != "" && !calendar.IsDate(string(in.Through)) {
		return nil, operator.Invalid("through", "expected a day as YYYY-MM-DD")
	}
	return s.Transmitter.Close(ctx, name, cmp.Or(in.Through, s.Transmitter.Through(a)), cause)
}

// List returns a page of the files of an account, or of all if it is "", newest first. next, unless it is "", is the following page's after.
func (s *Service) List(ctx context.Context, actor auth.Actor, name account.Name, after string, limit int) (files []*payment.BankFile, next string, err error) {
	if err := actor.Authorize(auth.SeeAll, nil); err != nil {
		return nil, "", err
	}
	if name != "" {
		if _, err := s.Operator.BankAccount(ctx, actor, name); err != nil {
			return nil, "", err
		}
	}
	filter := store.Filter{Scope: actor.Scope(), Account: name, Limit: limit + 1}
	if after != "" {
		second, err := strconv.ParseUint(after, 10, 40)
		if err != nil {
			return nil, "", operator.Invalid("after", "expected the next of an earlier page")
		}
		filter.Before = time.Unix(int64(second), 0)
	}
	if files, err = s.Journal.BankFiles(ctx, filter); len(files) <= limit {
		return files, "", err
	}
	return files[:limit], strconv.FormatInt(files[limit-1].CreatedAt.Unix(), 10), err
}

// File returns a file that the actor may see. A file spans batches, so one who sees only their own batches sees none.
func (s *Service) File(ctx context.Context, actor auth.Actor, id payment.FileID) (*payment.BankFile, error) {
	f, err := s.Journal.BankFile(ctx, id)
	if err == nil {
		err = actor.Authorize(auth.SeeAll, auth.OnFile(f))
	}
	if errors.Is(err, payment.ErrNotFound) {
		return nil, ErrNoFile
	}
	return f, err
}

// History returns what was done to a file, oldest first.
func (s *Service) History(ctx context.Context, f *payment.BankFile) ([]payment.Event, error) {
	return s.Journal.BankFileEvents(ctx, f.ID)
}

// Payments returns a page of those of a file's payments that the actor may see, after a number.
func (s *Service) Payments(ctx context.Context, actor auth.Actor, f *payment.BankFile, after int64, limit int) ([]*payment.Entry, error) {
	return s.Journal.Within(actor.Scope()).EntriesInFile(ctx, f.ID, after, limit)
}

func (s *Service) fileToChange(ctx context.Context, actor auth.Actor, right auth.Right, id payment.FileID, in *Input) (*payment.BankFile, payment.Cause, error) {
	f, err := s.File(ctx, actor, id)
	if err != nil {
		return nil, payment.Cause{}, err
	}
	cause, err := s.authorize(actor, right, auth.OnFile(f), in)
	if err == nil && in.Version != "" && in.Version != f.ETag() {
		err = payment.ErrChanged
	}
	return f, cause, err
}

// RequireReadable refuses an actor from whom any of a file's payments is hidden.
func (s *Service) RequireReadable(ctx context.Context, actor auth.Actor, f *payment.BankFile) error {
	refusal := actor.Authorize(auth.SeePayroll, auth.OnFile(f))
	if refusal == nil {
		return nil
	}
	visible, err := s.Journal.Within(actor.Scope()).CountInFile(ctx, f.ID)
	if err == nil && visible < f.Total {
		return refusal
	}
	return err
}

// Download records that the actor has taken a file, and returns its bytes.
func (s *Service) Download(ctx context.Context, actor auth.Actor, id payment.FileID, in *Input) (*payment.BankFile, io.Reader, error) {
	f, cause, err := s.fileToChange(ctx, actor, auth.Operate, id, in)
	if err == nil {
		err = s.RequireReadable(ctx, actor, f)
	}
	if err != nil {
		return nil, nil, err
	}
	content, err := s.Transmitter.Download(ctx, f, in.Again, cause)
	if err == nil && content == nil {
		err = errAwaitsApproval
	}
	return f, content, err
}

// RightFor returns the right that an action on a file needs. The account is its payer's own,
// so unlike a finding about the rail, one about a file is a customer's to make too.
func RightFor(action payment.FileAction) auth.Right {
	if action.Approves() != "" {
		return auth.Approve
	}
	return auth.Operate
}

// Act does something to a file, and returns it as it then is. If its Requested is set, the action awaits an approver.
func (s *Service) Act(ctx context.Context, actor auth.Actor, id payment.FileID, action payment.FileAction, in *Input) (*payment.BankFile, error) {
	f, cause, err := s.fileToChange(ctx, actor, RightFor(action), id, in)
	if err != nil {
		return nil, err
	}
	switch action {
	case payment.FileVoid:
		return f, s.Transmitter.Void(ctx, f, cause)
	case payment.FileAgain, payment.FileNeverArrived:
		return f, s.Transmitter.Decide(ctx, f, action, cause)
	case payment.FileApproveAgain, payment.FileApproveNeverArrived:
		approvers, err := s.Operator.ApproversOf(ctx, &payment.BatchHeader{Batch: splitter.Batch{Customer: f.Customer}, Payer: f.Payer})
		if err != nil {
			return nil, err
		}
		return f, s.Transmitter.Decide(ctx, f, action, cause, approvers...)
	}
	return nil, payment.ErrNotFound
}
