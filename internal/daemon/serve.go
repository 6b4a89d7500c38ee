package daemon

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/remessa/remessa/ingest/inbox"
)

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
	go sizeHeap(ctx)
	d, err := New(ctx, c, inbox.DefaultTiming, time.Now, log)
	if err != nil {
		return err
	}
	return d.Run(ctx)
}
