package packaging

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestReleasesCarryTheSamplesThatTheManualUses(t *testing.T) {
	repository, sample := os.DirFS(rig.Root()), regexp.MustCompile(`samples/[\w*-]+\.\w+`)
	manual := string(rig.Read(t, rig.Root(), "README.md"))
	rig.Must(t, fs.WalkDir(repository, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			manual += string(rig.Read(t, rig.Root(), name))
		}
		return err
	}))
	used := sample.FindAllString(manual, -1)
	rig.Equal(t, "the manual uses samples", len(used) > 0, true)

	archive, deb, _ := strings.Cut(string(rig.Read(t, rig.Root(), ".goreleaser.yaml")), "\nnfpms:")
	for release, settings := range map[string]string{"the archive": archive, "the package": deb} {
		var carried []string
		for _, pattern := range sample.FindAllString(settings, -1) {
			matches, err := fs.Glob(repository, pattern)
			rig.Must(t, err)
			carried = append(carried, matches...)
		}
		for _, name := range used {
			rig.Equal(t, release+" has "+name, slices.Contains(carried, name), true)
		}
	}
}
