package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
)

// answerFlags are [format.Answers] as flags. They answer the questions for which a spreadsheet was rejected.
type answerFlags struct {
	Pay      string   `name:"pay-column" placeholder:"HEADING" help:"The spreadsheet's column that has the amounts to pay."`
	LeaveOut []string `sep:"none" placeholder:"HEADING[=MARK]" help:"Leave out the rows with a mark, as in Status=pago, or all that the column puts in doubt. May be repeated."`
	Ignore   []string `name:"ignore-column" sep:"none" placeholder:"HEADING" help:"A column that does not matter. May be repeated."`
}

// fileFlags name a file, and give what a spreadsheet may lack.
type fileFlags struct {
	answerFlags
	Date  string `placeholder:"YYYY-MM-DD" help:"The date of a spreadsheet's rows that have none."`
	Payer string `placeholder:"CNPJ" help:"Who pays, if the file does not say."`
	File  string `arg:"" help:"A CNAB 240 remessa, a JSON batch or a spreadsheet."`
}

type checkCommand struct {
	JSON bool `help:"Print the report as JSON."`
	fileFlags
}

func (checkCommand) Help() string {
	return `Exits 0 if the file is clean, 1 if it has problems, and 2 if it could not be read.
With REMESSA_RAIL or REMESSA_PAYERS set, it also says what they would refuse.
With REMESSA_LANG=pt-BR, it writes its text in Portuguese.

Examples:

	remessa check folha.rem
	remessa check --date 2027-01-05 folha.xlsx
	REMESSA_RAIL=starkbank remessa check --json folha.rem`
}

func (c checkCommand) Run(ctx context.Context, t *terminal) error {
	report, config, err := inspectFile(ctx, t, c.fileFlags, func(config *daemon.Config) ingest.Policy {
		policy := config.Policy()
		policy.SkipDigest = true
		return policy
	})
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(t, report)
	} else {
		_, err = io.WriteString(t.out, report.Lines(c.File).In(config.Language))
	}
	if err == nil && !report.Clean() {
		return exitStatus(exitProblems)
	}
	return err
}

func inspectFile(ctx context.Context, t *terminal, f fileFlags, policyOf func(*daemon.Config) ingest.Policy) (*ingest.Report, *daemon.Config, error) {
	c := daemon.ReadConfig(t.environ)
	c.ValidateReading()
	if err := c.Err(); err != nil {
		return nil, nil, err
	}
	given, err := upload.ParseGiven(f.Date, f.Payer, format.Answers(f.answerFlags))
	if err != nil {
		return nil, nil, err
	}
	file, size, err := openNamed(f.File, c.Language)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if size > ingest.MaxBytes {
		return ingest.TooLarge(), c, nil
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	// The live heap is tiny, so by default the collector would run every few megabytes.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	// A workbook's is not, and five times its size would be too much.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(96 << 20))
	bar := t.progress(size, c.Language.Text("reading"), true)
	defer bar.Exit() //nolint:errcheck // It only draws.
	policy := policyOf(c)
	policy.Given = given
	report, err := ingest.Inspect(io.TeeReader(file, bar), &policy, calendar.DateOf(time.Now()))
	_ = bar.Clear()
	return report, c, err
}

// openNamed is [openInput], with its errors in the person's language.
func openNamed(path string, language locale.Locale) (*os.File, int64, error) {
	file, size, err := openInput(path)
	switch {
	case err == nil:
		return file, size, nil
	case errors.Is(err, fs.ErrNotExist):
		err = message.Errorf("%s: no such file or directory", path)
	case errors.Is(err, fs.ErrPermission):
		err = message.Errorf("%s: permission denied", path)
	}
	return nil, 0, errors.New(language.Say(message.Of(err)))
}

// openInput gives a size of -1 for a pipe.
func openInput(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if info.IsDir() {
		return nil, 0, message.Errorf("%s is a folder", path)
	}
	file, err := os.Open(path)
	if !info.Mode().IsRegular() {
		return file, -1, err
	}
	return file, info.Size(), err
}

// progress returns a bar that shows only on a terminal, and only for a large file.
func (t *terminal) progress(total int64, label string, bytes bool) *progressbar.ProgressBar {
	const largeFile = 4 << 20
	file, _ := t.err.(*os.File)
	visible := file != nil && term.IsTerminal(int(file.Fd())) && (!bytes || total > largeFile)
	return progressbar.NewOptions64(max(total, 1),
		progressbar.OptionSetWriter(t.err),
		progressbar.OptionSetVisibility(visible),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowBytes(bytes),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}

func printJSON[T any](t *terminal, value T) error {
	if err := json.MarshalWrite(t.out, value, jsontext.WithIndent("  "), json.Deterministic(true), view.Lenient); err != nil {
		return err
	}
	t.printf("\n")
	return nil
}
