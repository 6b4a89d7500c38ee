//go:build !linux

package ingest

import "os"

// writersOf cannot tell: only Linux has leases.
func writersOf(*os.File) writers { return unknownWriters }
