package daemon

import (
	"context"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/loop"
)

const (
	firstBootRetry = 50 * time.Millisecond
	lastBootRetry  = 5 * time.Second
	// bootTries last about two minutes, which is enough for a restart or a failover.
	bootTries = 30
)

// boot opens the resources, and starts over if the connection to PostgreSQL is lost meanwhile.
// A server that has never answered is reported at once, since its address is probably wrong.
func boot(ctx context.Context, c *Config, now func() time.Time, log *slog.Logger) (*resources, error) {
	for try, wait := 1, firstBootRetry; ; try, wait = try+1, min(2*wait, lastBootRetry) {
		r, err := openResources(ctx, c, now, log)
		passing := sqldb.IsConnectionLost(err) || try > 1 && sqldb.IsUnreachable(err)
		if !passing || c.DatabaseURL == "" || try == bootTries {
			return r, err
		}
		log.Warn("lost the connection to PostgreSQL while starting; trying again", "error", err)
		if !loop.Sleep(ctx, wait) {
			return nil, err
		}
	}
}
