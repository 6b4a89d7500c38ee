package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A Disk is a small file system of its own, which a test can fill.
type Disk struct {
	t   testing.TB
	dir string
}

// MountDisk puts one on a folder. It takes root, on Linux.
func MountDisk(t testing.TB, dir string) *Disk {
	t.Helper()
	Must(t, os.MkdirAll(dir, 0o700))
	if output, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", dir).CombinedOutput(); err != nil {
		Missing(t, "a small disk cannot be mounted: "+string(output))
	}
	t.Cleanup(func() { Must(t, exec.CommandContext(context.Background(), "umount", "-l", dir).Run()) })
	return &Disk{t, dir}
}

// Fill takes every free byte.
func (d *Disk) Fill() {
	d.t.Helper()
	file, err := os.Create(filepath.Join(d.dir, ".filler"))
	Must(d.t, err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
}

// Free gives them back.
func (d *Disk) Free() {
	d.t.Helper()
	Must(d.t, os.Remove(filepath.Join(d.dir, ".filler")))
}
