package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/journal"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/inbox"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/samples"
	"github.com/remessa/remessa/splitter"
)

const demoPoll = 20 * time.Millisecond

type demoCommand struct {
	Files   []string `arg:"" optional:"" name:"file" help:"Files to drop in the inbox. The default has five payments, one to a closed account."`
	Bank    bool     `help:"Pay from the sample payroll's bank account, by file: show the remessa that goes to the bank and the retorno that comes back."`
	Account string   `placeholder:"FILE" help:"As --bank, with the account in this JSON file."`
}

func (demoCommand) Help() string {
	return `It runs in a temporary folder, ignores every REMESSA_* setting, and moves no money.

Examples:

	remessa demo
	remessa demo --bank
	remessa demo folha.rem batch.json`
}

// A demo is a daemon, and what has been shown of its work.
type demo struct {
	*daemon.Daemon
	config *daemon.Config
	*terminal
	answers  map[string]bool
	batches  map[string]bool
	refused  int
	rejected bool
}

func (c demoCommand) Run(ctx context.Context, t *terminal) (err error) {
	dir, err := os.MkdirTemp("", "remessa-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	settings := daemon.ReadConfig([]string{
		"REMESSA_RAIL=sandbox", "REMESSA_HTTP_ADDR=127.0.0.1:0",
		"REMESSA_INBOX=" + filepath.Join(dir, "inbox"), "REMESSA_OUTBOX=" + filepath.Join(dir, "outbox"),
		"REMESSA_DATA=" + filepath.Join(dir, "data"), "REMESSA_BANK_FOLDERS=" + filepath.Join(dir, "banks"),
	})
	// The files are dropped whole, so one that stops short need not be waited for.
	timing := inbox.Timing{Faulty: demoPoll, Short: demoPoll, Rescan: time.Second}
	started, err := daemon.New(ctx, settings, timing, c.clock(), slog.New(slog.NewTextHandler(t.err, &slog.HandlerOptions{Level: slog.LevelError})))
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- started.Run(running) }()
	defer func() {
		stop()
		err = errors.Join(err, <-stopped)
	}()

	t.printf("%s\n", outbox.SandboxNotice)
	d := &demo{Daemon: started, config: settings, terminal: t, answers: map[string]bool{}, batches: map[string]bool{}}
	if c.paysByFile() {
		if err := d.addAccount(ctx, c.Account); err != nil {
			return err
		}
	}
	if err := d.dropAll(ctx, c.Files); err != nil {
		return err
	}
	if err := d.showDeadLetters(ctx); err != nil || !d.rejected {
		return err
	}
	return exitStatus(exitProblems)
}

func (d *demo) dropAll(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return d.drop(ctx, samples.PayrollName, strings.NewReader(samples.Payroll))
	}
	for _, path := range paths {
		file, _, err := openInput(path)
		if err != nil {
			return err
		}
		// The inbox would leave a name such as a.tmp alone.
		name := safe.FileName(outbox.Stem(filepath.Base(path)), 200) + strings.NewReplacer("tmp", "rem", "part", "rem").Replace(strings.ToLower(filepath.Ext(path)))
		if err := errors.Join(d.drop(ctx, name, io.LimitReader(file, ingest.MaxBytes+1)), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) drop(ctx context.Context, name string, content io.Reader) error {
	file, err := os.CreateTemp(d.config.Inbox, ".drop-")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), filepath.Join(d.config.Inbox, name)); err != nil {
		return err
	}
	d.printf("\n→ inbox/%s\n\n", name)

	for answered := false; !answered; {
		if !loop.Sleep(ctx, demoPoll) {
			return ctx.Err()
		}
		if answered, err = d.showAnswer(ctx); err != nil {
			return err
		}
	}
	return nil
}

// showAnswer reports whether the file just dropped has its answer in the outbox.
func (d *demo) showAnswer(ctx context.Context) (bool, error) {
	batches, err := d.Journal.Everything().Batches(ctx, "", journal.Window{Limit: 1})
	if err != nil {
		return false, err
	}
	isNew := len(batches) == 1 && !d.batches[batches[0].ID]
	if waiting, err := d.Journal.Undelivered(ctx, 1); err != nil || len(waiting) > 0 ||
		isNew && (batches[0].Rounds == 0 || batches[0].Reported < batches[0].Revision) {
		return false, err
	}
	files, err := os.ReadDir(d.config.OutboxDir())
	files = slices.DeleteFunc(files, func(file os.DirEntry) bool { return strings.HasPrefix(file.Name(), ".") })
	if err != nil {
		return false, err
	}
	if isNew {
		if err := d.showBatch(ctx, batches[0]); err != nil {
			return false, err
		}
	}
	answered := isNew
	for _, file := range files {
		isText := filepath.Ext(file.Name()) == ".txt"
		if d.answers[file.Name()] || !isNew && !isText {
			continue
		}
		d.answers[file.Name()], answered = true, true
		if isText {
			text, err := os.ReadFile(filepath.Join(d.config.OutboxDir(), file.Name()))
			if err != nil {
				return false, err
			}
			d.printf("%s", strings.TrimSuffix(string(text), d.config.Language.Term(outbox.SandboxNotice)+"\n"))
			d.rejected = d.rejected || strings.HasSuffix(file.Name(), ".rejected.txt")
		}
		d.printf("← outbox/%s\n", file.Name())
	}
	return answered, nil
}

func (d *demo) showBatch(ctx context.Context, b *payment.Batch) error {
	const shown = 1_000
	if err := d.showRoundTrip(ctx); err != nil {
		return err
	}
	d.batches[b.ID] = true
	d.refused += b.Tallies[payment.Refused].Count
	var payments []view.Payment
	for e, err := range d.Journal.Entries(ctx, &b.BatchHeader, "", 0) {
		if err != nil {
			return err
		}
		payments = append(payments, view.OfPayment(e))
		if len(payments) == shown {
			break
		}
	}
	d.printPayments(payments, false)
	d.printMore(b.Total - shown)
	d.printf("\nBatch %s: %s\n", b.ID, summaryOf(new(view.OfBatch(b, true))))
	return nil
}

// showDeadLetters reads the queue itself, which is the demo's own.
func (d *demo) showDeadLetters(ctx context.Context) error {
	for {
		depth, err := d.Queue.Depth(ctx)
		if err != nil {
			return err
		}
		if depth.Dead >= d.refused {
			d.printf("\nDead-letter queue (DLQ): %d\n", depth.Dead)
			break
		}
		if !loop.Sleep(ctx, demoPoll) {
			return ctx.Err()
		}
	}
	var letters []broker.Message
	if err := d.Queue.DropDeadLetters(ctx, d.Journal.Now().Add(time.Hour), func(m broker.Message) { letters = append(letters, m) }); err != nil {
		return err
	}
	tab := d.table()
	defer tab.end()
	for _, letter := range letters {
		e, err := d.paymentOf(ctx, letter)
		if err != nil {
			return err
		}
		tab.row(letter.ID, fmt.Sprintf("%d of %d in %s", e.Sequence(), e.Batch.Total, e.Batch.ID), e.PayeeName, money.Reais(e.AmountCents))
	}
	return nil
}

func (d *demo) paymentOf(ctx context.Context, m broker.Message) (*payment.Entry, error) {
	id, err := splitter.ParsePaymentID(m.ID)
	if err != nil {
		return nil, err
	}
	number, err := d.Journal.Locate(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.Journal.Entry(ctx, number)
}
