package system

import (
	"bytes"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/cli"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestCommands_NeverPrintAURLsPassword(t *testing.T) {
	t.Parallel()
	nobody := rig.Loopback(rig.FreePort())
	for _, url := range []string{
		"postgres://ana:s3cret@" + nobody + "/db",
		"amqp://ana:s3cret @/\"s3cret@" + nobody,
		"http://ana:s3cret@" + nobody,
		"http://s3cret%zz@" + nobody,
		"postgres://" + nobody + "/db?sslmode=disable&password=s3cret",
		"host=127.0.0.1 password='a s3cret'",
	} {
		for _, args := range [][]string{
			{url}, {"move", url}, {"move", "--to=" + url}, {"move", "--undo=" + url}, {"serve", url}, {"restored", url},
			{"check", url}, {"split", url}, {"status", "--url", url},
		} {
			var out bytes.Buffer
			status := cli.Run(t.Context(), args, []string{"REMESSA_DATA=" + t.TempDir()}, &out, &out)
			if status == 0 || strings.Contains(out.String(), "s3cret") {
				t.Errorf("%q ended with %d, and printed: %s", args, status, &out)
			}
		}
	}
}
