//go:build !linux

package inbox

import "os"

// writersOf cannot tell: only Linux has leases.
func writersOf(*os.File) writers { return unknownWriters }
