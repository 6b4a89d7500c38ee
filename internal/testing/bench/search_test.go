package bench

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

var (
	kept      = flag.Int("kept", 1_000_000, "how many payments the journal has when it is searched")
	batchSize = flag.Int("batch", 100_000, "how many of them each batch has")
	roundTrip = flag.Duration("round-trip", 5*time.Millisecond, "how far away PostgreSQL is when it is searched")
)

// searchRounds is not -rounds, since a search is quick, and the first one finds the caches cold.
const searchRounds = 5

// rareName is that of the journal's oldest payment, so a search for it reads all the rest.
const rareName = "Zuleica Maria Trindade"

// keptPayment is the nth of the journal.
func keptPayment(n int) splitter.Payment {
	name := nameOf(n)
	if n == 1 {
		name = rareName
	}
	return splitter.Payment{
		Method: splitter.Pix, AmountCents: int64(1_000 + n%900_000), Reference: fmt.Sprint("R", n),
		Payee: splitter.Payee{Name: name, TaxID: rig.CPF(n), PixKey: fmt.Sprintf("p%d@example.com", n)},
	}
}

func keptRailID(n int) string { return fmt.Sprintf("E%031d", n) }

// fill stages payments as settled already, which spares the queue and the rail. The oldest
// batch is one payer's, and all the others are another's.
func fill(b *testing.B, at journal.Location) {
	b.Helper()
	ctx, now := b.Context(), time.Now()
	j, err := journal.Open(ctx, at, journal.Options{Sandbox: true, Now: time.Now})
	rig.Must(b, err)
	total, each := scaled(*kept), scaled(*batchSize)
	for done, payer := 0, rig.CNPJ(1); done < total; done, payer = done+each, rig.CNPJ(2) {
		source, err := j.StoreBlob(ctx, func(io.Writer) error { return nil })
		rig.Must(b, err)
		id := fmt.Sprint("b", done)
		batch := &payment.Batch{Source: source, BatchHeader: payment.BatchHeader{Payer: payer, Format: payment.CNAB, AcceptedAt: now,
			Batch: splitter.Batch{ID: id, Key: splitter.NewKey(payer, id, [32]byte{}), Total: min(each, total-done)}}}
		_, err = j.Admit(ctx, batch)
		rig.Must(b, err)
		var chunk []*payment.Entry
		wait := func() error { return nil }
		for i := 1; i <= batch.Total; i++ {
			e, err := (&payment.Rules{}).NewEntry(batch, &splitter.Item{Envelope: batch.Envelope(i), Details: splitter.Details{Payment: keptPayment(done + i)}})
			rig.Must(b, err)
			e.State, e.RailID, e.Revision = payment.Settled, keptRailID(done+i), 1
			if chunk = append(chunk, e); len(chunk) == 2_000 || i == batch.Total {
				rig.Must(b, wait())
				rows, done := journal.NewChunk(chunk), make(chan error, 1)
				go func() { done <- j.Stage(ctx, rows) }()
				wait, chunk = func() error { return <-done }, nil
			}
		}
		rig.Must(b, errors.Join(wait(), j.Seal(ctx, &batch.BatchHeader, 0, now)))
		batch, err = j.Reload(ctx, &batch.BatchHeader)
		rig.Must(b, err)
		rig.Must(b, j.Report(ctx, batch, nil, now))
	}
	rig.Must(b, j.Close())
}

// BenchmarkSearch times a page of results as the API and the console get it, without HTTP.
func BenchmarkSearch(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) {
		at := journal.Location{Path: filepath.Join(b.TempDir(), "journal.db")}
		fill(b, at)
		timeSearches(b, at)
	})
	b.Run("postgresql", func(b *testing.B) {
		near := rig.Database(b)
		fill(b, journal.Location{URL: near})
		timeSearches(b, journal.Location{URL: rig.Delayed(b, near, *roundTrip)})
	})
}

func timeSearches(b *testing.B, at journal.Location) {
	b.Helper()
	ctx := b.Context()
	j, err := journal.Open(ctx, at, journal.Options{Sandbox: true, Now: time.Now})
	rig.Must(b, err)
	defer func() { rig.Must(b, j.Close()) }()
	service := operator.New(j, operator.Config{Rules: &payment.Rules{}, Now: time.Now})
	oldest, err := j.Entry(ctx, 1)
	rig.Must(b, err)
	for _, c := range []struct {
		name, text, payer string
		finds             bool
	}{
		{"id", oldest.ID().String(), "", true},
		{"nosso-numero", oldest.BankReference(), "", true},
		{"reference", "r1", "", true},
		{"document", rig.CPF(1), "", true},
		{"amount", money.Reais(oldest.AmountCents), "", true},
		{"key", "P1@example.com", "", true},
		{"providers-id", keptRailID(1), "", true},
		{"unknown-document", "529.982.247-25", "", false},
		{"common-name", "maria silva", "", true},
		{"rare-name", rareName, "", true},
		{"common-words-in-no-name", "maria jose", "", false},
		{"name-common-at-another-payer", "maria", rig.CNPJ(1), true},
	} {
		b.Run(c.name, func(b *testing.B) {
			actor, err := service.Narrow(ctx, auth.Actor{Role: auth.RoleRead}, account.Institution, c.payer)
			rig.Must(b, err)
			var times []float64
			for range searchRounds {
				begun := time.Now()
				page, err := service.Search(ctx, actor, c.text, nil, operator.Cursor{Limit: 50})
				rig.Must(b, err)
				found, err := service.DescribeAll(ctx, actor, page.Items)
				rig.Must(b, err)
				times = append(times, time.Since(begun).Seconds()*1000)
				rig.Equal(b, "found", len(found) > 0, c.finds)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times), "ms")
			b.ReportMetric(slices.Max(times), "slowest-ms")
		})
	}
}
