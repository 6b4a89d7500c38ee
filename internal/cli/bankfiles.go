package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/bankfiles"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

type bankFilesCommand struct {
	List        listBankFilesCommand `cmd:"" default:"withargs" help:"List the files, newest first."`
	Close       closeCommand         `cmd:"" aliases:"make" help:"Put an account's payments into files."`
	Download    downloadCommand      `cmd:"" help:"Take a file, to upload it at the bank. It can be taken once."`
	Void        bankFileAction       `cmd:"" help:"End a file that never left. Its payments can then be cancelled, or go in a new one."`
	Again       bankFileAction       `cmd:"" help:"Let the same bytes go again, once you have seen at the bank that they never arrived."`
	NotReceived bankFileAction       `cmd:"" help:"Record that the bank never got a file. Its payments are refused, and can be retried."`

	ApproveAgain       bankFileApproval `cmd:"" help:"Approve another person's request to let the same bytes go again."`
	ApproveNotReceived bankFileApproval `cmd:"" help:"Approve another person's request to record that the bank never got a file."`
}

func (bankFilesCommand) Help() string {
	return `Examples:

	remessa bank-files close itau --reason "December's payroll"
	remessa bank-files download FILE --reason "to upload at Itaú"`
}

func bankFilePath(id string) string { return "/bank-files/" + url.PathEscape(id) }

func (t *terminal) printBankFiles(files ...view.BankFile) {
	if len(files) == 0 {
		t.printf("No files.\n")
		return
	}
	tab := t.table("FILE", "ACCOUNT", "NAME", "NSA", "PAYMENTS", amountHeading, "STATE")
	defer tab.end()
	for _, f := range files {
		state := string(f.State)
		if f.Requested != "" {
			state += fmt.Sprintf("; %s asks for %s, which awaits approve-%[2]s --shown %s", who(f.RequestedBy, f.RequestedByName), f.Requested, f.Version)
		}
		tab.row(string(f.FileID), string(f.Account), f.Name, strconv.Itoa(f.NSA), strconv.Itoa(f.Total), amountCell(f.AmountCents), state)
	}
}

// printObstacles says what to do about the bank files that were in the way of a cancel or a replace.
func (t *terminal) printObstacles(result *operator.Result) {
	for _, f := range result.FilesToVoid {
		t.printf("Bank file %s (%s) has not left yet. Void it, or run this again with --void-file: its other payments then go in a new file.\n",
			safe.Line(string(f.FileID)), safe.Line(f.Name))
	}
	if result.AtBank.Count == 0 {
		return
	}
	t.printf("At the bank, and to be cancelled in internet banking: %s.\n\n", formatTally(result.AtBank))
	tab := t.table("PAYMENT", "PAYEE", amountHeading, "DATE", "SEU NÚMERO")
	for _, p := range result.AtBankPayments {
		tab.row(p.PaymentID.String(), p.Payee(), amountCell(p.AmountCents), string(p.BankOrder.Date), p.BankOrder.SeuNumero)
	}
	tab.end()
	t.printMore(result.AtBank.Count - len(result.AtBankPayments))
}

type listBankFilesCommand struct {
	remoteFlags
	outputFlags
	Account string `placeholder:"NAME" help:"Only this account's."`
	After   string `placeholder:"NEXT" help:"Go on from an earlier page."`
}

func (l *listBankFilesCommand) Run(ctx context.Context, t *terminal) error {
	return getAndShow(ctx, t, l.outputFlags, "/bank-files?"+url.Values{"account": {l.Account}, "after": {l.After}}.Encode(), func(list *api.BankFileList) {
		t.printBankFiles(list.Files...)
		if list.Next != nil {
			t.printf("For more, add --after %s\n", safe.Line(*list.Next))
		}
	})
}

type closeCommand struct {
	actionFlags
	Account string        `arg:"" help:"The account."`
	Through splitter.Date `placeholder:"YYYY-MM-DD" help:"Take the payments dated up to this day. The default is the account's daysAhead."`
}

func (c *closeCommand) Run(ctx context.Context, t *terminal) error {
	input := bankfiles.Input{Reason: c.Reason, Through: c.Through}
	return postAndShow(ctx, t, c.outputFlags, accountPath(c.Account)+"/close", input, func(closed *api.ClosedFiles) {
		if len(closed.Files) == 0 {
			t.printf("No file was made, since no payment is ready. %s shows those that are held, and --through takes later dates.\n", t.suggest("status"))
			return
		}
		t.printBankFiles(closed.Files...)
	})
}

type downloadCommand struct {
	remoteFlags
	Reason string `required:"" placeholder:"TEXT" help:"Why. It is kept in the history."`
	Again  bool   `help:"Take it although it was taken before. A bank pays a file twice if it gets it twice."`
	ID     string `arg:"" name:"file" help:"The file's id, which is under FILE in the list."`
	To     string `arg:"" optional:"" help:"Where to save it. The default is its own name, in this folder."`
}

func (d *downloadCommand) Run(ctx context.Context, t *terminal) error {
	f, err := get[view.BankFile](ctx, t.api, bankFilePath(d.ID))
	if err != nil {
		return err
	}
	body, err := json.Marshal(bankfiles.Input{Reason: d.Reason, Again: d.Again}, view.Lenient)
	if err != nil {
		return err
	}
	// The daemon gives the bytes once, so their place is made before it is asked.
	name := cmp.Or(d.To, safe.FileName(f.Name, 255))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nameInUse(name, f)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(t.api.stream(ctx, http.MethodPost, bankFilePath(d.ID)+"/download", bytes.NewReader(body), file), file.Close()); err != nil {
		return t.actionFailed(errors.Join(err, os.Remove(name)))
	}
	t.printf("Saved %s. Upload it at the bank once, and then upload the bank's retornos here.\n", safe.Line(name))
	return nil
}

// nameInUse explains a download that would overwrite a file, which is most often its own earlier copy.
func nameInUse(name string, f view.BankFile) error {
	if f.State == payment.FileHandedOver {
		return fmt.Errorf("%s is already here, and the file was taken by %s on %s. A bank pays a file twice if it gets it twice: check at the bank before you upload it",
			name, who(f.TakenBy, f.TakenByName), f.TakenAt.Format(minuteLayout))
	}
	return fmt.Errorf("%s is already here, so nothing was downloaded. It may be another account's file: move it, or give another name after the file's id", name)
}

type bankFileAction struct {
	actionFlags
	ID string `arg:"" name:"file" help:"The file's id."`
}

func (a *bankFileAction) Run(ctx context.Context, t *terminal, action payment.Action) error {
	return a.act(ctx, t, action, "")
}

// A bankFileApproval names the request that the approver saw, since another may have taken its place.
type bankFileApproval struct {
	bankFileAction
	Shown etag.Tag `required:"" placeholder:"VERSION" help:"The version that status or the list of files shows beside the request."`
}

func (a *bankFileApproval) Run(ctx context.Context, t *terminal, action payment.Action) error {
	return a.act(ctx, t, action, a.Shown)
}

func (a *bankFileAction) act(ctx context.Context, t *terminal, action payment.Action, shown etag.Tag) error {
	input := bankfiles.Input{Reason: a.Reason, Version: shown}
	return postAndShow(ctx, t, a.outputFlags, bankFilePath(a.ID)+"/"+string(action), input, func(f *view.BankFile) { t.printBankFiles(*f) })
}
