package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

const waitPoll = 200 * time.Millisecond

type submitCommand struct {
	remoteFlags
	outputFlags
	answerFlags
	previewFlag
	Date    string        `placeholder:"YYYY-MM-DD" help:"The date of a spreadsheet's rows that have none."`
	Account string        `placeholder:"NAME" help:"The bank account that pays it, if its payer has several."`
	Payroll bool          `help:"Pay every payment as a salary, if a bank account pays it."`
	DryRun  bool          `xor:"mode" help:"Say what would happen, and store nothing."`
	Wait    bool          `xor:"mode" help:"Wait until nothing is in flight."`
	Timeout time.Duration `default:"1h" help:"How long to wait."`
	File    string        `arg:"" help:"A CNAB 240 remessa, a JSON batch or a spreadsheet."`
}

func (submitCommand) Help() string {
	return `Sending the same file again is safe. Exit status:

	0  accepted, even if payments are held or refused, which standard error then says;
	   with --wait, every payment is settled
	1  rejected; with --wait, some payment was not made;
	   with --dry-run, some payment would be refused, or held for more than approval
	2  could not run, or no response: the batch may or may not be in
	3  with --wait, none has failed but some are scheduled, held or pending

Example:

	remessa submit --dry-run --date 2027-01-05 folha.xlsx
	remessa submit --wait folha.rem`
}

func (s *submitCommand) Run(ctx context.Context, t *terminal) error {
	if s.DryRun {
		return s.preview(ctx, t)
	}
	receipt, err := sendFile[upload.Receipt](ctx, s, t, "/remittances")
	if err != nil {
		return err
	}
	if !s.JSON {
		t.printReceipt(&receipt)
	}
	if !s.Wait {
		t.warnIfStopped(ctx, receipt.BatchID)
		return show(t, s.outputFlags, receipt, func() {})
	}
	b, err := s.await(ctx, t, receipt)
	if statusOf(err) == http.StatusNotFound {
		return errors.New("the batch was first sent by someone else, and this token cannot follow it")
	}
	if err != nil {
		return err
	}
	if b.State == payment.Splitting || b.State == payment.Settling {
		t.printError(errors.New("stopped waiting; the batch goes on"))
	}
	err = show(t, s.outputFlags, b, func() {
		if receipt.Replayed {
			t.printf("What follows is the outcome of that first delivery.\n")
		}
		t.printOutcome(&b)
	})
	if err != nil {
		return err
	}
	switch {
	case b.Counts[payment.Refused]+b.Counts[payment.Cancelled]+b.Counts[payment.Returned] > 0:
		return exitStatus(exitProblems)
	case b.State != payment.Complete:
		return exitStatus(exitUnfinished)
	}
	return nil
}

func (t *terminal) printReceipt(receipt *upload.Receipt) {
	if receipt.Replayed {
		t.printf("Batch %s is not new: %s.\n", receipt.BatchID, receipt.Notice)
	} else {
		t.printf("Batch %s: %s accepted.\n", receipt.BatchID, money.Payments(receipt.Total))
	}
	t.printNotes(receipt.Notes)
}

// warnIfStopped says what is held or refused so far, since a batch is accepted even if none of it will be paid.
// It writes to standard error, because scripts read the receipt.
func (t *terminal) warnIfStopped(ctx context.Context, id string) {
	switch b, err := get[view.Batch](ctx, t.api, batchPath(id)); {
	case statusOf(err) == http.StatusNotFound: // Someone else sent it first, as the receipt says.
	case err != nil || b.State == payment.Splitting || !b.SetAside.IsZero():
		t.printError(fmt.Errorf("its payments may yet be held or refused: see %s", t.suggestFor(b.Customer, "status %s", id)))
	case b.Counts[payment.Held]+b.Counts[payment.Refused] > 0:
		t.printError(fmt.Errorf("the batch has %s: see why with %s", summaryOf(&b), t.suggestFor(b.Customer, "payments %s", id)))
	}
}

// preview has a route of its own, since an older daemon would pass over a parameter, and pay.
func (s *submitCommand) preview(ctx context.Context, t *terminal) error {
	preview, err := sendFile[view.Preview](ctx, s, t, "/remittances/preview")
	if err == nil {
		err = show(t, s.outputFlags, preview, func() { t.printPreview(&preview) })
	}
	if err == nil && !preview.Clean() {
		return exitStatus(exitProblems)
	}
	return err
}

// sendFile posts the file to a route. If it is rejected, sendFile says why, and returns the exit status.
func sendFile[Response any](ctx context.Context, s *submitCommand, t *terminal, path string) (response Response, err error) {
	file, size, err := openInput(s.File)
	if err != nil {
		return response, err
	}
	defer file.Close()
	if size > ingest.MaxBytes {
		return response, s.showRejection(t, httpx.Fail(http.StatusRequestEntityTooLarge, "%s", ingest.TooLarge().Problems[0].Why))
	}
	bar := t.progress(size, "sending", true)
	query := format.Answers(s.answerFlags).Query()
	query.Set("name", filepath.Base(s.File))
	query.Set("date", s.Date)
	if s.Account != "" {
		query.Set("account", s.Account)
	}
	if s.Payroll {
		query.Set("payroll", "true")
	}
	if s.AsPreviewed != "" {
		query.Set("version", string(s.AsPreviewed))
	}
	response, err = fetch[Response](ctx, t.api, http.MethodPost, path+"?"+query.Encode(), io.TeeReader(file, bar))
	_ = bar.Clear() // It only draws.
	switch status := statusOf(err); {
	case status == http.StatusUnprocessableEntity || status == http.StatusConflict || status == http.StatusRequestEntityTooLarge:
		return response, s.showRejection(t, err)
	case err != nil && status == 0:
		// A daemon that refuses the token hangs up in mid-upload, and its response may be lost.
		if refusal := t.api.stream(ctx, http.MethodPost, path, nil, io.Discard); statusOf(refusal) == http.StatusUnauthorized || statusOf(refusal) == http.StatusForbidden {
			return response, refusal
		}
	}
	return response, err
}

func (s *submitCommand) showRejection(t *terminal, err error) error {
	var problem *httpx.Problem
	errors.As(err, &problem)
	return errors.Join(show(t, s.outputFlags, problem, func() {
		t.printf("%s: %s\n", safe.Line(s.File), problem.Detail)
		if more := len(problem.Errors) + problem.MoreErrors - 1; more > 0 {
			t.printf("%s shows this and %s more.\n", s.suggestCheck(), money.Count(more))
		}
		t.printNotes(problem.Notes)
	}), exitStatus(exitProblems))
}

// suggestCheck spells the command that reads the file as this one had it read.
func (s *submitCommand) suggestCheck() string {
	return spellCommand("check " + shellWord(s.File) + spellFlag("date", s.Date) + spellFlag("payer", s.Payer) +
		spellFlag("pay-column", s.Pay) + spellFlag("leave-out", s.LeaveOut...) + spellFlag("ignore-column", s.Ignore...))
}

// await polls until the batch has nothing in flight. It keeps polling through a restart of
// the daemon, since the batch is already stored.
func (s *submitCommand) await(ctx context.Context, t *terminal, receipt upload.Receipt) (view.Batch, error) {
	bar := t.progress(int64(receipt.Total), "settling", false)
	defer bar.Clear() //nolint:errcheck // It only draws.
	for deadline := time.Now().Add(s.Timeout); ; {
		b, err := get[view.Batch](ctx, t.api, batchPath(receipt.BatchID))
		_ = bar.Set(b.Total - b.Counts[payment.Pending])
		refused := statusOf(err) >= http.StatusBadRequest && statusOf(err) < http.StatusInternalServerError
		if b.State == payment.Complete || b.State == payment.Waiting || refused || time.Now().After(deadline) || !loop.Sleep(ctx, waitPoll) {
			return b, err
		}
	}
}
