package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/remessa/remessa/ingest/inbox"
)

const softMemoryLimit = 192 << 20

type serveCommand struct{}

func (serveCommand) Help() string {
	return `Settings come from REMESSA_* environment variables; see docs/configuration.md.

Example:

	REMESSA_RAIL=sandbox remessa serve`
}

func (serveCommand) Run(ctx context.Context, t *terminal) error {
	c := readConfig(t.environ)
	if err := c.validate(); err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(t.err, &slog.HandlerOptions{Level: c.LogLevel}))
	for _, variable := range c.unknown {
		log.Warn("this is not a setting, and is ignored", "variable", variable)
	}
	for _, variable := range c.unused {
		log.Warn("this setting is for another rail, and is ignored", "variable", variable, "rail", c.Rail)
	}
	// The search for repeats in a very large batch holds much at once. Near this
	// limit the collector runs sooner, instead of letting the heap double.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	d, err := newDaemon(ctx, c, inbox.DefaultTiming, time.Now, log)
	if err != nil {
		return err
	}
	return d.run(ctx)
}
