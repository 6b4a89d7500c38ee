// Package module tells tests where the source is.
package module

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Root returns the folder that holds go.mod. It asks the go command, since the paths
// inside a test binary are not real ones when it was built with -trimpath.
var Root = sync.OnceValue(func() string {
	path, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(path)))
})
