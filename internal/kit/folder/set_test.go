package folder_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/remessa/remessa/internal/kit/folder"
)

func TestSetYieldsToAFileThatCameMeanwhile(t *testing.T) {
	dir := t.TempDir()
	set, err := folder.NewSet(dir)
	if err != nil {
		t.Fatal(err)
	}
	_, errA := set.Create("a")
	_, errB := set.Create("b")
	if err := errors.Join(errA, errB, os.WriteFile(filepath.Join(dir, "b"), []byte("theirs"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := set.Commit(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	set.Discard()
	entries, _ := os.ReadDir(dir)
	if kept, _ := os.ReadFile(filepath.Join(dir, "b")); len(entries) != 1 || string(kept) != "theirs" {
		t.Errorf("the folder has %v, and b has %q", entries, kept)
	}
}
