package daemon

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// takeNodeSlot gives the process an id that no running process has, and that
// it gets again after a restart, so that it can take over its own work at once.
func takeNodeSlot(dir string) (id string, lock *flock.Flock, err error) {
	for n := 1; ; n++ {
		path := filepath.Join(dir, fmt.Sprintf("node-%d", n))
		lock = flock.New(path)
		free, err := lock.TryLock()
		if err != nil {
			return "", nil, err
		}
		if !free {
			continue
		}
		content, err := os.ReadFile(path)
		if err == nil && len(content) == 0 {
			content = []byte(strings.ToLower(rand.Text()))
			err = os.WriteFile(path, content, 0o600)
		}
		if err != nil {
			return "", nil, errors.Join(err, lock.Close())
		}
		return string(content), lock, nil
	}
}
