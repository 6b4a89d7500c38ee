//go:build profile

package main

import (
	"cmp"
	"log"
	"net/http"
	_ "net/http/pprof" //nolint:gosec // Only a build with this tag has it.
	"os"
)

// A build with the tag "profile" serves Go's profiles on loopback, at PPROF_PORT or else 6060.
func init() {
	address := "127.0.0.1:" + cmp.Or(os.Getenv("PPROF_PORT"), "6060")
	go func() { log.Print(http.ListenAndServe(address, nil)) }() //nolint:gosec // The same.
}
