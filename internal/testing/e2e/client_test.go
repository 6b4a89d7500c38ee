package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// TestGeneratedClient follows "A generated client" in docs/integrator/api.md. The generator and
// what its code needs are in a module of their own, so that they stay out of ours.
func TestGeneratedClient(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	daemon := rig.NewSite(t).Start(rig.Binary(t))
	dir := t.TempDir()
	rig.Must(t, os.CopyFS(dir, os.DirFS(sample("client"))))
	rig.Must(t, os.Mkdir(filepath.Join(dir, "remessa"), 0o750))
	rig.Must(t, os.WriteFile(filepath.Join(dir, "openapi.yaml"), []byte(daemon.Get("/openapi.yaml")), 0o600))
	goCommand := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Stderr = dir, t.Output()
		output, err := cmd.Output()
		rig.Must(t, err)
		return string(output)
	}
	goCommand("tool", "oapi-codegen", "-package", "remessa", "-o", "remessa/client.go", "openapi.yaml")
	rig.Equal(t, "the batch, as the client read it", goCommand("run", ".", daemon.URL, daemon.Token), "generated 1 150000\n")
	daemon.AwaitCounts("generated", "settled=1")
}
