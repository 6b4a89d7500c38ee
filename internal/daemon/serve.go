package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/remessa/remessa/ingest/inbox"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
)

// Serve runs a daemon with the settings in environ, until ctx ends. SIGHUP reloads it.
func Serve(ctx context.Context, environ []string, out, logTo io.Writer) error {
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
		if err := d.InviteFirstAdministrator(ctx, out); err != nil {
			return errors.Join(err, d.close())
		}
		d.services = append(d.services, func(ctx context.Context) { loop.OnEach(ctx, hangUps, d.Reload) })
		// A journal that has gone back in time is recovered by opening it again.
		if err := d.Run(ctx); !errors.Is(err, journal.ErrWentBack) || ctx.Err() != nil {
			return err
		}
	}
}

// release is set by the linker in a release build.
var release string

// Version is the release, or what Go recorded of the build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, info.Main.Version)
	}
	return cmp.Or(release, "(devel)")
}
