// Package cli is the command line: one type for each subcommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/remessa/remessa/internal/kit/safe"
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
	Split    splitCommand    `cmd:"" group:"Try" help:"Print the items that a file would be published as."`
	Template templateCommand `cmd:"" group:"Try" help:"Write an empty spreadsheet to fill in."`

	Submit      submitCommand      `cmd:"" group:"Operate" help:"Send a batch to the daemon."`
	Status      statusCommand      `cmd:"" group:"Operate" help:"Show what needs a person and the latest batches, or one batch."`
	Payments    paymentsCommand    `cmd:"" group:"Operate" help:"List a batch's payments, search them all, or show one with its history."`
	DLQ         dlqCommand         `cmd:"" name:"dlq" group:"Operate" help:"List the refused payments, from the journal."`
	Cancel      cancelCommand      `cmd:"" group:"Operate" help:"Cancel a payment that has not been sent, or what remains of a batch."`
	Release     releaseCommand     `cmd:"" group:"Operate" help:"Release a held payment or a batch's."`
	Approve     approveCommand     `cmd:"" group:"Operate" help:"Approve a batch that is above the threshold."`
	Replace     replaceCommand     `cmd:"" group:"Operate" help:"Let a held repeat go in place of the earlier payment, or a new version of a batch in place of the old."`
	Retry       retryCommand       `cmd:"" group:"Operate" help:"Try again a payment that the rail refused or a copy that was left unpaid, or a batch's."`
	Recheck     recheckCommand     `cmd:"" group:"Operate" help:"Ask the rail now about a payment whose outcome is unknown, or a batch's."`
	Acknowledge acknowledgeCommand `cmd:"" group:"Operate" help:"Record that a payment which needed attention, or a batch's, has been dealt with."`
	Seen        seenCommand        `cmd:"" group:"Operate" help:"Mark a batch's refusals and returns as seen, so that they no longer need a person."`
	Resolve     resolveCommand     `cmd:"" group:"Operate" help:"Record whether a payment whose outcome is unknown was paid."`
	Returned    returnedCommand    `cmd:"" group:"Operate" help:"Record that a settled PIX, TED or transfer came back."`
	Pause       pauseCommand       `cmd:"" group:"Operate" help:"Pause all sending, or one batch."`
	Resume      resumeCommand      `cmd:"" group:"Operate" help:"Resume all sending, or one batch."`
	Retorno     retornoCommand     `cmd:"" group:"Operate" help:"Print a batch's retorno."`
	Receipt     receiptCommand     `cmd:"" group:"Operate" help:"Save a settled payment's receipt as a PDF, or a batch's as a zip."`
	Reconcile   reconcileCommand   `cmd:"" group:"Operate" help:"List what the provider and the journal disagree on."`
	Export      exportCommand      `cmd:"" group:"Operate" help:"Print payments, or who did what, as CSV."`
	Customers   customersCommand   `cmd:"" group:"Operate" help:"List, make and change customers and their tokens."`

	Serve    serveCommand    `cmd:"" group:"Run" help:"Run the daemon."`
	Backup   backupCommand   `cmd:"" group:"Run" help:"Copy a SQLite journal, while it is in use or not."`
	Restored restoredCommand `cmd:"" group:"Run" help:"Mark a journal as restored from a backup, so that it boots paused."`
	Afresh   afreshCommand   `cmd:"" group:"Run" help:"Let a new journal start beside the folders of one that is gone."`
	Move     moveCommand     `cmd:"" group:"Run" help:"Move a SQLite journal to PostgreSQL, and verify the copy."`
	Version  versionCommand  `cmd:"" group:"Run" help:"Print the version."`
}

// A terminal is a command's output streams and environment.
type terminal struct {
	out, err io.Writer
	environ  []string
}

func (t *terminal) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

// printError hides passwords, since errors quote their arguments, and any argument may be a URL.
func (t *terminal) printError(err error) {
	_, _ = fmt.Fprintln(t.err, "remessa:", safe.WithoutPasswords(err.Error()))
}

// Run runs one subcommand, and returns the exit status.
func Run(ctx context.Context, args, environ []string, stdout, stderr io.Writer) int {
	t := &terminal{out: stdout, err: stderr, environ: environ}
	helpShown := false
	parser := kong.Must(&commands{},
		kong.Name("remessa"),
		kong.Description("Settles batches of PIX, TED and boleto payments, one payment at a time. Start with: remessa demo"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(t.out, t.err),
		kong.Exit(func(int) { helpShown = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(t))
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
		err = command.Run()
	}
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		t.printError(err)
		status = exitCouldNotRun
	}
	return int(status)
}
