package daemon

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// Version is the release, or what Go recorded of the build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, info.Main.Version)
	}
	return cmp.Or(release, "(devel)")
}
