package bench

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

var renewProfile = flag.Bool("renew-profile", false, "let TestRenewProfile write cmd/remessa/default.pgo")

// TestRenewProfile profiles the main path, from drop to report, for the compiler to optimize by.
func TestRenewProfile(t *testing.T) {
	if !*renewProfile {
		t.Skip("it runs only with -renew-profile")
	}
	const payments = 25_000
	binary, site := rig.Binary(t, "-tags=profile", "-trimpath"), rig.NewSite(t, tuned...)
	port := rig.FreePort()
	d := &daemon{Process: site.Start(binary, fmt.Sprint("PPROF_PORT=", port)), site: site}
	var reply rig.Reply
	done := make(chan error, 1)
	go func() {
		var err error
		reply, err = rig.Client{URL: "http://" + rig.Loopback(port)}.Try(http.MethodGet, "/debug/pprof/profile?seconds=25", nil)
		done <- err
	}()
	for n := 0; len(done) == 0; n++ {
		if n%3 == 2 {
			d.Submit(rig.JSONBatch(fmt.Sprint("b", n), n*payments, payments))
		} else {
			d.drop(cnabFile(t, rig.Header("237", n+1), named(n*payments, payments, rig.Today(), rig.Pix, rig.TED)))
		}
		d.awaitOutcomes((n + 1) * payments)
	}
	rig.Must(t, <-done)
	profile := without(t, filepath.Dir(binary), reply.Body)
	rig.Must(t, os.WriteFile(filepath.Join(rig.Root(), "cmd/remessa/default.pgo"), profile, 0o600))
}

// without blanks a path in a profile. The length stays, since the profile's encoding records it.
func without(t *testing.T, path, profile string) []byte {
	t.Helper()
	r, err := gzip.NewReader(strings.NewReader(profile))
	rig.Must(t, err)
	plain, err := io.ReadAll(r)
	rig.Must(t, err)
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err = w.Write(bytes.ReplaceAll(plain, []byte(path), bytes.Repeat([]byte("_"), len(path))))
	rig.Must(t, errors.Join(err, w.Close()))
	return out.Bytes()
}
