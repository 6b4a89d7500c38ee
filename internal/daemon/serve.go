package daemon

import (
	"context"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/remessa/remessa/ingest/inbox"
)

const softMemoryLimit = 192 << 20

// Serve runs a daemon with the settings in environ, until ctx ends.
func Serve(ctx context.Context, environ []string, logTo io.Writer) error {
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
	// The search for repeats in a very large batch uses a lot of memory. Near this
	// limit the collector runs sooner, instead of letting the heap double.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	d, err := New(ctx, c, inbox.DefaultTiming, time.Now, log)
	if err != nil {
		return err
	}
	return d.Run(ctx)
}
