package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/remessa/remessa/internal/daemon"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return `Settings come from REMESSA_* environment variables; see docs/reference/settings.md.

Example:

	REMESSA_RAIL=sandbox remessa serve`
}

func (serveCommand) Run(ctx context.Context, t *terminal) error {
	return daemon.Serve(ctx, t.environ, t.out, t.err)
}

type versionCommand struct{}

func (versionCommand) Run(t *terminal) error {
	_, err := fmt.Fprintf(t.out, "remessa %s %s %s/%s\n", daemon.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
