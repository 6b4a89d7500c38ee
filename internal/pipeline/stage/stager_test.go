package stage_test

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/room"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

func TestOnlyAnotherPayersBatchIsStagedAheadOfALargeOne(t *testing.T) {
	dir, quiet, log := t.TempDir(), slog.New(slog.DiscardHandler), &rig.Log{}
	j, err := journal.Open(t.Context(), journal.Location{Path: filepath.Join(dir, "journal")}, journal.Options{Now: time.Now, Log: quiet})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, j.Close()) })
	acceptor := &ingest.Acceptor{Journal: j, SpoolDir: dir, Now: time.Now, Log: quiet}
	for i, b := range []struct{ payer, total int }{{1, room.Small + 1}, {1, 2}, {2, 3}} {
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

func TestOnlyAnotherCustomersBatchIsStagedWhileALargeOneIsSearched(t *testing.T) {
	site, dir, quiet, log := direct.New(t), t.TempDir(), slog.New(slog.DiscardHandler), &rig.Log{}
	j := site.Journal
	_, err := site.SaveCustomer(t.Context(), auth.Admin, "acme", view.CustomerSettings{Payers: []string{rig.CNPJ(3)}})
	rig.Must(t, err)
	accept := func(customer splitter.CustomerName, payer, total int) {
		origin := ingest.Origin{Customer: customer}
		acceptor, err := (&ingest.Acceptor{Journal: j, SpoolDir: dir, Now: time.Now, Log: quiet}).ForOrigin(t.Context(), origin)
		rig.Must(t, err)
		file, err := acceptor.Verify(bytes.NewReader(rig.RemessaOf(t, rig.CNPJ(payer), 1, slices.Collect(rig.Many(0, total, rig.Today(), rig.Pix))...)))
		rig.Must(t, err)
		defer file.Close()
		_, _, err = acceptor.Accept(t.Context(), file, origin)
		rig.Must(t, err)
	}
	accept("", 1, room.Small+1)
	var duringFirstSearch atomic.Bool
	stager := &stage.Stager{
		Journal: j, Rules: &payment.Rules{}, Inquirer: &pay.Inquirer{}, Now: time.Now, Log: slog.New(slog.NewTextHandler(log, nil)),
		Matcher: func(r *payment.Rules, batch, others []repeat.Candidate, count repeat.LiveCounter) (repeat.Match, error) {
			if duringFirstSearch.CompareAndSwap(false, true) {
				accept("", 2, 2)
				accept("acme", 3, 3)
				log.Await(t, "total=3")
			}
			return repeat.Find(r, batch, others, count)
		},
	}
	rig.Must(t, stager.StageAll(t.Context()))
	rig.Equal(t, "the order", strings.Join(regexp.MustCompile(`total=\d+`).FindAllString(log.String(), -1), " "), "total=3 total=10001 total=2")
}
