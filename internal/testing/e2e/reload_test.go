package e2e

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestSIGHUP_ReloadsTheCertificate(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t)
	daemon := rig.NewSite(t, "REMESSA_TLS_CERT="+certificate, "REMESSA_TLS_KEY="+key).Start(rig.Binary(t))
	serves := func(pem []byte) bool {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(pem)
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
		conn, err := dialer.DialContext(t.Context(), "tcp", strings.TrimPrefix(daemon.URL, "http://"))
		return err == nil && conn.Close() == nil
	}
	newCertificate, newKey := selfSigned(t)
	old, renewed := rig.Read(t, certificate), rig.Read(t, newCertificate)

	rig.Must(t, os.Rename(newCertificate, certificate))
	daemon.Signal(syscall.SIGHUP)
	daemon.Log.Await(t, "REMESSA_TLS_CERT: the certificate and its key cannot be loaded")
	rig.Equal(t, "the old one, while the key does not match", serves(old), true)

	rig.Must(t, os.Rename(newKey, key))
	daemon.Signal(syscall.SIGHUP)
	daemon.Log.Await(t, "reloaded")
	rig.Equal(t, "the new one", serves(renewed), true)
	rig.Equal(t, "the old one", serves(old), false)
}

func TestSIGHUP_ReloadsTheSecrets(t *testing.T) {
	t.Parallel()
	var bearers, events rig.Log
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(&bearers, r.Header.Get("Authorization")+"\n")
		_, _ = io.WriteString(w, `{"status":"settled","id":"1"}`)
	}))
	t.Cleanup(gateway.Close)
	newSigningSecret := "whsec_" + rand.Text() + rand.Text()[:6]
	verifier, err := standardwebhooks.NewWebhook(newSigningSecret)
	rig.Must(t, err)
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); verifier.Verify(body, r.Header) == nil {
			_, _ = io.WriteString(&events, "signed with the new secret\n")
		}
	}))
	t.Cleanup(endpoint.Close)

	dir := t.TempDir()
	write := func(name, content string) (setting string) {
		rig.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return "REMESSA_" + name + "_FILE=" + filepath.Join(dir, name)
	}
	oldToken, newToken := rand.Text(), rand.Text()
	daemon := rig.NewSite(t, "REMESSA_RAIL=http", "REMESSA_WEBHOOK_URL="+endpoint.URL,
		write("RAIL_URL", gateway.URL), write("RAIL_TOKEN", "first"), write("TOKENS", "ana:read:"+oldToken),
		write("WEBHOOK_SECRET", "whsec_"+rand.Text()+rand.Text()[:6])).Start(rig.Binary(t))
	expect := func(token string, status int) {
		rig.Client{T: t, URL: daemon.URL, Token: token}.Do(status, http.MethodGet, "/metrics", nil)
	}

	for i, bad := range []string{"", "ana:read", "ana:read:aaaaaaaaaaaaaaaaaaaaaaaa"} {
		write("TOKENS", bad)
		daemon.Signal(syscall.SIGHUP)
		daemon.Log.AwaitCount(t, "cannot reload", i+1)
		expect(oldToken, http.StatusOK)
	}

	write("TOKENS", "ana:read:"+newToken+",bia:approve:"+rand.Text())
	write("RAIL_TOKEN", "second")
	write("WEBHOOK_SECRET", newSigningSecret)
	daemon.Signal(syscall.SIGHUP)
	daemon.Log.Await(t, "reloaded")
	expect(oldToken, http.StatusUnauthorized)
	expect(newToken, http.StatusOK)
	rig.Contains(t, rig.Client{T: t, URL: daemon.URL, Token: newToken}.Get("/export/actions.csv"),
		"system:host,changed the daemon's approval settings", `""setting"":""approvers"",""new"":[""bia""]`)
	daemon.Submit(rig.JSONBatch("one", 1, 1))
	bearers.Await(t, "Bearer second")
	events.Await(t, "signed with the new secret")

	// Another gateway takes a restart, and its token does not go to this one.
	write("RAIL_URL", gateway.URL+"/other")
	write("RAIL_TOKEN", "third")
	daemon.Signal(syscall.SIGHUP)
	daemon.Log.AwaitCount(t, "reloaded", 2)
	rig.Contains(t, daemon.Log.String(), `takes a restart","variable":"REMESSA_RAIL_URL"`)
	daemon.Submit(rig.JSONBatch("two", 2, 1))
	bearers.AwaitCount(t, "Bearer second", 2)
	rig.Equal(t, "the new gateway's token was sent", strings.Contains(bearers.String(), "third"), false)
	rig.Equal(t, "a token is logged", strings.Contains(daemon.Log.String(), newToken), false)
}
