package cli

import (
	"fmt"
	"runtime"

	"github.com/remessa/remessa/internal/daemon"
)

type versionCommand struct{}

func (versionCommand) Run(t *terminal) error {
	_, err := fmt.Fprintf(t.out, "remessa %s %s %s/%s\n", daemon.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
