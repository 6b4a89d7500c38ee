package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/remessa/remessa/ingest/inbox"
	"github.com/remessa/remessa/internal/journal"
)

// Serve runs a daemon with the settings in environ, until ctx ends. SIGHUP reloads it.
func Serve(ctx context.Context, environ []string, logTo io.Writer) error {
	// SIGHUP is caught from the start, since it would otherwise end a boot that is migrating the journal.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
	c := ReadConfig(environ)
	if err := c.Validate(); err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(logTo, &slog.HandlerOptions{Level: c.LogLevel}))
	for _, variable := range c.unknown {
		log.Warn("this is not a setting, and is ignored", "variable", variable)
	}
	for _, variable := range c.unused {
		log.Warn("this setting is for another rail, and is ignored", "variable", variable, "rail", c.Rail)
	}
	for {
		d, err := New(ctx, c, inbox.DefaultTiming, time.Now, log)
		if err != nil {
			return err
		}
		d.services = append(d.services, func(ctx context.Context) { d.reloadOn(ctx, hangUps) })
		// A journal that has gone back in time is recovered by opening it again.
		if err := d.Run(ctx); !errors.Is(err, journal.ErrWentBack) || ctx.Err() != nil {
			return err
		}
	}
}
