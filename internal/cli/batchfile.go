package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// A batchFile is an accepted file, open to be read again.
type batchFile struct {
	file   *os.File
	report *ingest.Report
	config *daemon.Config
}

// openBatch verifies a file. If it is rejected, openBatch prints why and returns an [exitStatus].
func openBatch(ctx context.Context, t *terminal, f fileFlags, policy func(*daemon.Config) ingest.Policy) (*batchFile, error) {
	if info, err := os.Stat(f.File); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, errors.New("the file is read twice, so it cannot be a pipe")
	}
	report, c, err := inspectFile(ctx, t, f, policy)
	if err != nil {
		return nil, err
	}
	if !report.Accepted {
		_, err := fmt.Fprint(t.err, report.Lines(f.File).In(c.Language))
		if report.Missing.Date {
			t.printError(errors.New("give the date with --date YYYY-MM-DD"))
		}
		return nil, errors.Join(err, exitStatus(exitProblems))
	}
	file, _, err := openNamed(f.File, c.Language)
	return &batchFile{file, report, c}, err
}

// items reads the file from its start, and gives each item the refusal that the rules have for it.
func (b *batchFile) items(ctx context.Context, rules *payment.Rules, today splitter.Date) iter.Seq2[*splitter.Item, error] {
	return func(yield func(*splitter.Item, error) bool) {
		for item, err := range b.report.Items(io.NewSectionReader(b.file, 0, ingest.MaxBytes), today) {
			if err = errors.Join(err, ctx.Err()); err != nil {
				yield(nil, err)
				return
			}
			item.Refusal = rules.RefusalFor(&item, today)
			if !yield(&item, nil) {
				return
			}
		}
	}
}
