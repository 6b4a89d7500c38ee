// Package cli is the command line: one type for each subcommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
)

// Exit statuses.
const (
	exitProblems    = 1
	exitCouldNotRun = 2
	exitUnfinished  = 3
)

// An exitStatus is the error of a command that has already printed its own message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

type commands struct {
	Demo     demoCommand     `cmd:"" group:"Try" help:"Run a batch through the real daemon on the sandbox rail, and show what happens."`
	Check    checkCommand    `cmd:"" group:"Try" help:"Verify a CNAB file, a JSON batch or a spreadsheet without paying anything."`
	Split    splitCommand    `cmd:"" group:"Try" help:"Print the items that a file would be published as." example:"folha.rem | jq .payment.amountCents"`
	Template templateCommand `cmd:"" group:"Try" help:"Write an empty spreadsheet to fill in." example:"folha.xlsx"`
	Clock    clockCommand    `cmd:"" group:"Try" help:"Show a sandbox's clock, or move it forward and send what falls due." example:"\"2027-03-05 10:00\""`

	Read  readCommand  `cmd:"" group:"Bank files" help:"List the payments of a remessa, a retorno, a spreadsheet or a JSON batch."`
	Write writeCommand `cmd:"" group:"Bank files" help:"Write a file's payments as the remessas that an account's bank takes." example:"folha.xlsx --account account.json --out remessas"`

	Submit      submitCommand    `cmd:"" group:"Operate" help:"Send a batch to the daemon."`
	Status      statusCommand    `cmd:"" group:"Operate" help:"Show what needs a person and the latest batches, or one batch."`
	Payments    paymentsCommand  `cmd:"" group:"Operate" help:"List a batch's payments, search them all, or show one with its history."`
	DLQ         dlqCommand       `cmd:"" name:"dlq" group:"Operate" help:"List the refused payments, from the journal." example:"--limit 20"`
	Cancel      cancelCommand    `cmd:"" group:"Operate" help:"Cancel a payment that has not been sent, or what remains of a batch." example:"folha-2026-12 --reason \"wrong month\""`
	Release     releaseCommand   `cmd:"" group:"Operate" help:"Release a held payment or a batch's." example:"folha-2026-12 --reason \"checked with HR\""`
	Approve     approveCommand   `cmd:"" group:"Operate" help:"Sign a batch that awaits approval." example:"folha-2026-12 --reason \"checked with HR\""`
	Decline     declineCommand   `cmd:"" group:"Operate" help:"Cancel what awaits approval in a batch, and tell its sender why." example:"folha-2026-12 --reason \"line 12 has a new account\""`
	Replace     replaceCommand   `cmd:"" group:"Operate" help:"Let a held repeat go in place of the earlier payment, or a new version of a batch in place of the old." example:"folha-2026-12-v2 --reason \"Ana's account was wrong\""`
	Resubmit    resubmitCommand  `cmd:"" group:"Operate" help:"Make a new batch of an earlier one's file, to go back to that version or to pay it after all." example:"folha-2026-12 --dry-run"`
	Retry       retryCommand     `cmd:"" group:"Operate" help:"Try again a payment that the rail refused or a copy that was left unpaid, or a batch's." example:"folha-2026-12 --reason \"the payee's bank is back\""`
	Recheck     actionCommand    `cmd:"" group:"Operate" help:"Ask the rail now about a payment whose outcome is unknown, or a batch's." example:"PAYMENT --reason \"the gateway is back\""`
	Acknowledge actionCommand    `cmd:"" group:"Operate" help:"Record that a payment which needed attention, or a batch's, has been dealt with." example:"PAYMENT --reason \"the payee sent the second one back\""`
	Seen        seenCommand      `cmd:"" group:"Operate" help:"Mark a batch's refusals and returns as seen, so that they no longer need a person." example:"folha-2026-12 --reason \"HR is mending the accounts\""`
	Resolve     resolveCommand   `cmd:"" group:"Operate" help:"Record whether a payment whose outcome is unknown was paid." example:"PAYMENT --paid --rail-id E123 --reason \"on the statement\""`
	Returned    returnedCommand  `cmd:"" group:"Operate" help:"Record that a settled PIX, TED or transfer came back." example:"PAYMENT --reason \"the payee's account is closed\""`
	PaidBy      paidByCommand    `cmd:"" group:"Operate" help:"Record that a later payment made an unpaid one good." example:"PAYMENT --reason \"it is the same salary\""`
	Pause       sendingCommand   `cmd:"" group:"Operate" help:"Pause all sending, or one batch." example:"--reason \"checking the payroll\""`
	Resume      sendingCommand   `cmd:"" group:"Operate" help:"Resume all sending, or one batch." example:"--reason \"the payroll is right\""`
	Retorno     retornoCommand   `cmd:"" group:"Operate" help:"Print a batch's retorno." example:"BATCH --number 1 > first.ret"`
	Receipt     receiptCommand   `cmd:"" group:"Operate" help:"Save a settled payment's receipt as a PDF, or a batch's as a zip." example:"BATCH comprovantes.zip --lang pt-BR"`
	Reconcile   reconcileCommand `cmd:"" group:"Operate" help:"List what the provider and the journal disagree on." example:"--from 2027-01-01"`
	Export      exportCommand    `cmd:"" group:"Operate" help:"Print payments, or who did what, as CSV." example:"actions --from 2027-01-01 --to 2027-01-31 > january.csv"`
	Payee       payeeCommand     `cmd:"" group:"Operate" help:"Export one payee's data, or erase it once retention allows." example:"export 123.456.789-09 > payee.csv"`
	BankFiles   bankFilesCommand `cmd:"" group:"Operate" help:"Make, list, download and void the files for an account's bank."`
	Accounts    accountsCommand  `cmd:"" group:"Operate" help:"List, add, change and pause the bank accounts that pay by file."`
	Retornos    retornosCommand  `cmd:"" group:"Operate" help:"Give a bank's retornos to an account, or list those that have come." example:"itau MOV0412.RET"`
	Policy      policyCommand    `cmd:"" group:"Operate" help:"Show the institution's approval policy, or change the members that you give." example:"--approval-above-cents 5000000 --approval-signatures 2"`
	Changes     changesCommand   `cmd:"" group:"Operate" help:"List, sign and decline the changes that would weaken an approval policy."`
	Customers   customersCommand `cmd:"" group:"Operate" help:"List, make and change customers and their tokens."`
	Tokens      tokensCommand    `cmd:"" group:"Operate" help:"List, make and revoke tokens."`

	Serve    serveCommand    `cmd:"" group:"Run" help:"Run the daemon."`
	People   peopleCommand   `cmd:"" group:"Run" help:"List, invite and reset people in the journal itself, when nobody can sign in." example:"reset ana@example.com"`
	Backup   backupCommand   `cmd:"" group:"Run" help:"Copy a SQLite journal, while it is in use or not."`
	Restored restoredCommand `cmd:"" group:"Run" help:"Mark a journal as restored from a backup, so that it boots paused."`
	Afresh   afreshCommand   `cmd:"" group:"Run" help:"Let a new journal start beside the folders of one that is gone."`
	Move     moveCommand     `cmd:"" group:"Run" help:"Move a SQLite journal to PostgreSQL, and verify the copy."`
	Version  versionCommand  `cmd:"" group:"Run" help:"Print the version."`
}

// A terminal is what every command is run with.
type terminal struct {
	out, err io.Writer
	environ  []string
	// remote and api are set for a command that embeds [remoteFlags].
	remote remoteFlags
	api    *client
}

func (t *terminal) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

// printError hides passwords, since errors quote their arguments, and any argument may be a URL.
func (t *terminal) printError(err error) {
	_, _ = fmt.Fprintln(t.err, "remessa:", safe.WithoutPasswords(err.Error()))
}

// parser calls afterHelp when it has printed a command's help.
func (t *terminal) parser(ctx context.Context, afterHelp func()) *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("remessa"),
		kong.Description("Settles batches of PIX, TED and boleto payments, one payment at a time. Start with: remessa demo"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.PostBuild(func(k *kong.Kong) error { return kong.Visit(k.Model, addExample) }),
		kong.Writers(t.out, t.err),
		kong.Exit(func(int) { afterHelp() }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(t))
}

// Run runs one subcommand, and returns the exit status.
func Run(ctx context.Context, args, environ []string, stdout, stderr io.Writer) int {
	t := &terminal{out: stdout, err: stderr, environ: environ}
	helpShown := false
	parser := t.parser(ctx, func() { helpShown = true })
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	if args[0] == "--version" {
		args = []string{"version"}
	}
	command, err := parser.Parse(args)
	switch {
	case helpShown:
		return 0
	case err != nil:
		err = fmt.Errorf("%w; see remessa --help", err)
	default:
		err = t.run(command)
	}
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		t.printError(err)
		status = exitCouldNotRun
	}
	return int(status)
}

// run connects to the daemon if the command needs one, and runs the command.
// A command that acts is named after its action, which it may take as an argument of Run.
func (t *terminal) run(command *kong.Context) error {
	selected := command.Selected()
	if remote, ok := selected.Target.Addr().Interface().(interface{ connect(*terminal) error }); ok {
		if err := remote.connect(t); err != nil {
			return err
		}
	}
	return command.Run(payment.Action(selected.Name))
}

// addExample ends a command's help with the arguments in its tag "example".
func addExample(visited kong.Visitable, next kong.Next) error {
	if command, ok := visited.(*kong.Node); ok && command.Tag != nil && command.Tag.Has("example") {
		command.Detail = strings.TrimSpace(command.Detail + "\n\nExample:\n\n\tremessa " + command.Name + " " + command.Tag.Get("example"))
	}
	return next(nil)
}
