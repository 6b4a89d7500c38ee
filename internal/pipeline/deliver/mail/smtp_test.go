package mail

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	gomail "github.com/wneessen/go-mail"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestParseServer(t *testing.T) {
	for rawURL, want := range map[string]string{
		"smtp://mail.example.com": "587 false true", "smtps://a:b@mail.example.com": "465 true false", "smtp://10.0.0.5:25/": "25 false true",
		"smtp://localhost:25": "25 false false", "smtp://[::1]:25": "25 false false", "smtp://localhost.example.com": "587 false true",
	} {
		s, err := ParseServer(rawURL)
		rig.Must(t, err)
		rig.Equal(t, rawURL+": port, TLS and STARTTLS", fmt.Sprint(s.port, s.implicitTLS, s.startTLS), want)
	}
	for _, rawURL := range []string{"mail.example.com", "http://example.com", "smtp://", "smtp://a:se/cret@example.com", "smtp://example.com:0", "smtp://example.com?tls=off"} {
		_, err := ParseServer(rawURL)
		rig.Equal(t, rawURL, err, errURL)
	}
}

func TestSend_OnlyOverTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE sets the system's roots only on Linux")
	}
	web := httptest.NewTLSServer(nil) // It is here for its certificate, which names 127.0.0.1 and not localhost.
	defer web.Close()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	rig.Must(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600))
	t.Setenv("SSL_CERT_FILE", roots)
	for _, c := range []struct {
		what   string
		server *rig.MailServer
		change *strings.Replacer
		want   Result
	}{
		{"TLS", rig.NewSecureMailServer(t, "smtps", web.TLS), strings.NewReplacer(), Sent},
		{"STARTTLS", rig.NewSecureMailServer(t, "smtp", web.TLS), strings.NewReplacer(), Sent},
		{"no STARTTLS on offer", rig.NewMailServer(t), strings.NewReplacer(), Failed},
		{"another's certificate", rig.NewSecureMailServer(t, "smtps", web.TLS), strings.NewReplacer("127.0.0.1", "localhost"), Failed},
		{"the same after STARTTLS", rig.NewSecureMailServer(t, "smtp", web.TLS), strings.NewReplacer("127.0.0.1", "localhost"), Failed},
		{"a wrong password", rig.NewSecureMailServer(t, "smtps", web.TLS), strings.NewReplacer("word", "wrd"), Failed},
	} {
		server, err := ParseServer(c.change.Replace(c.server.URL))
		server.startTLS = !server.implicitTLS // As for any host but this one.
		m := gomail.NewMsg()
		m.SetBodyString(gomail.TypeTextPlain, "Olá")
		rig.Must(t, errors.Join(err, m.From("remessa@example.com"), m.To("ana@example.com")))
		result, cause := classify(server.send(t.Context(), m))
		rig.Equal(t, c.what+": "+cause, result, c.want)
		rig.Equal(t, c.what+": it arrived", len(c.server.Taken()) == 1, c.want == Sent)
	}
}
