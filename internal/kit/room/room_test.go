package room_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remessa/remessa/internal/kit/room"
)

func TestLargeWorkGoesOneAtATimeAndSmallWorkPassesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		take := func(payments int, want error) {
			t.Helper()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			free, err := room.Take(ctx, payments)
			if !errors.Is(err, want) {
				t.Errorf("room for %d: got %v, want %v", payments, err, want)
			}
			if err == nil {
				t.Cleanup(free)
			}
		}
		take(1_000_000, nil)
		take(room.Small+1, context.DeadlineExceeded)
		for range 4 {
			take(room.Small, nil)
		}
		take(1, context.DeadlineExceeded)
	})
}
