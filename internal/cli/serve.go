package cli

import (
	"context"

	"github.com/remessa/remessa/internal/daemon"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return `Settings come from REMESSA_* environment variables; see docs/configuration.md.

Example:

	REMESSA_RAIL=sandbox remessa serve`
}

func (serveCommand) Run(ctx context.Context, t *terminal) error {
	return daemon.Serve(ctx, t.environ, t.err)
}
