// Command remessa splits batches of PIX, TED and boleto payments into one
// confirmed message each, settles each alone, and answers with a retorno.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// Exit statuses.
const (
	exitProblems    = 1
	exitCouldNotRun = 2
	exitUnfinished  = 3
)

// An exitStatus ends a command that has already said what there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

type commands struct {
	Demo  demoCommand  `cmd:"" group:"Try" help:"Run a batch through the real daemon on the sandbox rail, and show what happens."`
	Check checkCommand `cmd:"" group:"Try" help:"Verify a CNAB or JSON file without paying anything."`
	Split splitCommand `cmd:"" group:"Try" help:"Print the items that a file would be published as."`

	Serve    serveCommand    `cmd:"" group:"Run" help:"Run the daemon."`
	Backup   backupCommand   `cmd:"" group:"Run" help:"Copy a SQLite journal, while it is in use or not."`
	Restored restoredCommand `cmd:"" group:"Run" help:"Mark a journal as restored from a backup, so that it boots paused."`
	Version  versionCommand  `cmd:"" group:"Run" help:"Print the version."`
}

// A terminal is what a command has of the process.
type terminal struct {
	out, err io.Writer
	environ  []string
}

func (t *terminal) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal kills, which is safe too.
	os.Exit(run(ctx, os.Args[1:], &terminal{out: os.Stdout, err: os.Stderr, environ: os.Environ()}))
}

func run(ctx context.Context, args []string, t *terminal) int {
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("remessa"),
		kong.Description("Settles batches of PIX, TED and boleto payments, one payment at a time. Start with: remessa demo"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(t.out, t.err),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(t))
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	command, err := parser.Parse(args)
	switch {
	case helped:
		return 0
	case err != nil:
		err = fmt.Errorf("%w; see remessa --help", err)
	default:
		err = command.Run()
	}
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		_, _ = fmt.Fprintln(t.err, "remessa:", err)
		status = exitCouldNotRun
	}
	return int(status)
}
