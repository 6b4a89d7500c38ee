package pay

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
)

type journalThatIsDown struct{ WorkerJournal }

func (journalThatIsDown) Change(context.Context, int64, func(*payment.Entry, *account.Controls) error) (*payment.Entry, error) {
	return nil, errors.New("down")
}

func TestAtShutdownEachResponseHasItsWholeGrace(t *testing.T) {
	const shutdownAfter = time.Minute
	for _, c := range []struct{ responds, givesUp time.Duration }{
		{0, shutdownAfter + recordGrace},
		{2 * shutdownAfter, 2*shutdownAfter + recordGrace},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			ctx, stop := context.WithTimeout(t.Context(), shutdownAfter)
			defer stop()
			graceCtx, cancel := withGrace(ctx)
			defer cancel()

			time.Sleep(c.responds)
			w := &Worker{Log: slog.New(slog.DiscardHandler), Journal: journalThatIsDown{}, Now: time.Now}
			w.finish(ctx, graceCtx, &responded{call: &payment.Call{}})
			if got := time.Since(start); got != c.givesUp {
				t.Errorf("a response at %s was given up at %s, want %s", c.responds, got, c.givesUp)
			}
		})
	}
}
