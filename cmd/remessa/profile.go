//go:build profile

package main

import (
	"log"
	"net/http"
	_ "net/http/pprof" //nolint:gosec // Only a build with this tag has it.
)

// A build with the tag "profile" serves Go's profiles on loopback.
func init() {
	go func() { log.Print(http.ListenAndServe("127.0.0.1:6060", nil)) }() //nolint:gosec // The same.
}
