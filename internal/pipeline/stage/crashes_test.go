package stage_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/stage"
	"github.com/remessa/remessa/internal/testing/rig"
)

// A stagingSite has two payers' batches.
type stagingSite struct {
	t       *testing.T
	journal *journal.Journal
	batches []*payment.Batch
	clock   rig.Clock
	log     rig.Log
	// fault runs in the middle of staging the first batch.
	fault func()
}

func newStagingSite(t *testing.T) *stagingSite {
	dir, quiet := t.TempDir(), slog.New(slog.DiscardHandler)
	j, err := journal.Open(t.Context(), journal.Location{Path: filepath.Join(dir, "journal")}, journal.Options{Now: time.Now, Log: quiet})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, j.Close()) })
	s := &stagingSite{t: t, journal: j}
	acceptor := &ingest.Acceptor{Journal: j, SpoolDir: dir, Now: time.Now, Log: quiet}
	for _, content := range [][]byte{
		rig.RemessaOf(t, rig.CNPJ(1), 1, rig.Pix(1, rig.Today())),
		rig.RemessaOf(t, rig.CNPJ(2), 1, rig.Pix(2, rig.Today()), rig.Pix(3, rig.Today())),
	} {
		file, err := acceptor.Verify(bytes.NewReader(content))
		rig.Must(t, err)
		b, _, err := acceptor.Accept(t.Context(), file, ingest.Origin{})
		file.Close()
		rig.Must(t, err)
		s.batches = append(s.batches, b)
	}
	return s
}

func (s *stagingSite) Match(_ *payment.Rules, batch, others []repeat.Candidate, count repeat.LiveCounter) (repeat.Match, error) {
	if b, err := s.journal.NextUnsealed(s.t.Context(), s.clock.Now()); err == nil && b.First == s.batches[0].First {
		s.fault()
	}
	return repeat.Find(&payment.Rules{}, batch, others, count)
}

// start runs a new stager, as a new process would. runtime.Goexit stands for its death.
func (s *stagingSite) start(ctx context.Context, passes int) {
	stager := &stage.Stager{
		Journal: s.journal, Rules: &payment.Rules{}, Matcher: s.Match, Inquirer: &pay.Inquirer{},
		Now: s.clock.Now, Log: slog.New(slog.NewTextHandler(&s.log, nil)),
	}
	var process sync.WaitGroup
	process.Go(func() {
		for range passes {
			_ = stager.StageAll(ctx) // The batches' states say what came of it.
		}
	})
	process.Wait()
}

func (s *stagingSite) require(want string) {
	s.t.Helper()
	var states []string
	for _, b := range s.batches {
		b, err := s.journal.Reload(s.t.Context(), &b.BatchHeader)
		rig.Must(s.t, err)
		switch {
		case b.Sealed:
			states = append(states, "sealed")
		case !b.SetAside.IsZero():
			states = append(states, fmt.Sprint("aside for ", b.RetryAt.Sub(s.clock.Now()).Round(10*time.Second)))
		default:
			states = append(states, "waiting")
		}
	}
	rig.Equal(s.t, "the batches", strings.Join(states, ", "), want)
}

func TestABatchThatKillsTheProcessIsSetAsideAndTriedEverLessOften(t *testing.T) {
	s := newStagingSite(t)
	s.fault = runtime.Goexit
	for range 3 {
		s.start(t.Context(), 1)
		s.require("waiting, waiting")
	}
	s.start(t.Context(), 1)
	s.require("aside for 10s, sealed")

	s.clock.Advance(time.Minute)
	s.start(t.Context(), 1)
	s.start(t.Context(), 1)
	s.require("aside for 40s, sealed")

	// The deaths had another cause after all.
	s.fault = func() {}
	s.clock.Advance(time.Minute)
	s.start(t.Context(), 1)
	s.require("sealed, sealed")
}

func TestAnOrderlyStopIsNoCrash(t *testing.T) {
	s := newStagingSite(t)
	for range 6 {
		ctx, stop := context.WithCancel(t.Context())
		s.fault = stop
		s.start(ctx, 1)
		stop()
		s.require("waiting, waiting")
	}
}

func TestAPanicInStagingCostsOnlyItsBatch(t *testing.T) {
	s := newStagingSite(t)
	s.fault = func() { panic("Ana Conceição") }
	s.start(t.Context(), 3)
	s.require("aside for 1m0s, sealed")
	rig.Contains(t, s.log.String(), "crashes_test.go")
	rig.Equal(t, "a name is in the log", strings.Contains(s.log.String(), "Ana"), false)
}
