package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, info.Main.Version)
	}
	return cmp.Or(release, "(devel)")
}

type versionCommand struct{}

func (versionCommand) Run(t *terminal) error {
	t.printf("remessa %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
