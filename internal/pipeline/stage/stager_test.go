package stage_test

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestOnlyAnotherPayersBatchIsStagedAheadOfALargeOne(t *testing.T) {
	dir, quiet, log := t.TempDir(), slog.New(slog.DiscardHandler), &rig.Log{}
	j, err := journal.Open(t.Context(), journal.Location{Path: filepath.Join(dir, "journal")}, journal.Options{Now: time.Now, Log: quiet})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, j.Close()) })
	acceptor := &ingest.Acceptor{Journal: j, SpoolDir: dir, Now: time.Now, Log: quiet}
	for i, b := range []struct{ payer, total int }{{1, stage.LargeBatch + 1}, {1, 2}, {2, 3}} {
		orders := slices.Collect(rig.Many(i*20_000, b.total, rig.Today(), rig.Pix))
		file, err := acceptor.Verify(bytes.NewReader(rig.RemessaOf(t, rig.CNPJ(b.payer), i+1, orders...)))
		rig.Must(t, err)
		_, _, err = acceptor.Accept(t.Context(), file, ingest.Origin{})
		file.Close()
		rig.Must(t, err)
	}
	stager := &stage.Stager{
		Journal: j, Rules: &payment.Rules{}, Inquirer: &pay.Inquirer{}, Now: time.Now, Log: slog.New(slog.NewTextHandler(log, nil)),
	}
	rig.Must(t, stager.StageAll(t.Context()))
	rig.Equal(t, "the order", strings.Join(regexp.MustCompile(`total=\d+`).FindAllString(log.String(), -1), " "), "total=3 total=10001 total=2")
}
