package rig

import (
	"crypto/tls"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// The password has characters that a URL must encode.
const mailUser, mailPassword, mailLogin = "remessa@example.com", "p@ss/word", "remessa%40example.com:p%40ss%2Fword"

// A MailServer is an SMTP server on loopback, which takes mail only after a login.
type MailServer struct {
	// URL has the login.
	URL string
	t   testing.TB

	mu     sync.Mutex
	refuse func(to string) error
	taken  []Mail
}

// A Mail is one message, decoded.
type Mail struct {
	To, Subject, Body string
	Header            mail.Header
}

// NewMailServer starts a server with no TLS. Start it before the daemon, so that it is stopped after it.
func NewMailServer(t testing.TB) *MailServer { return NewSecureMailServer(t, "smtp", nil) }

// NewSecureMailServer starts a server that speaks TLS from the start for the scheme smtps, and offers STARTTLS for smtp.
func NewSecureMailServer(t testing.TB, scheme string, config *tls.Config) *MailServer {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	m := &MailServer{URL: scheme + "://" + mailLogin + "@" + listener.Addr().String(), t: t}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailSession{server: m}, nil }))
	server.Domain, server.TLSConfig, server.AllowInsecureAuth = "localhost", config, config == nil
	if scheme == "smtps" {
		listener = tls.NewListener(listener, config)
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	t.Cleanup(func() {
		_, _ = server.Close(), listener.Close() // The server may not have the listener yet.
		serving.Wait()
	})
	return m
}

// Env has the settings that send a daemon's mail here.
func (m *MailServer) Env() []string {
	return []string{"REMESSA_SMTP_URL=" + m.URL, "REMESSA_MAIL_FROM=Pagamentos <remessa@example.com>"}
}

// Refuse sets what decides on each recipient. It may block. With nil, all are taken.
func (m *MailServer) Refuse(refuse func(to string) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refuse = refuse
}

// Taken lists the messages, oldest first.
func (m *MailServer) Taken() []Mail {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.taken)
}

// Summary has a sorted line for each message, such as "ana: Payments are held".
func (m *MailServer) Summary() string {
	var lines []string
	for _, message := range m.Taken() {
		mailbox, _, _ := strings.Cut(message.To, "@")
		lines = append(lines, mailbox+": "+message.Subject)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// Await waits until the messages are exactly those of some lines of [MailServer.Summary].
func (m *MailServer) Await(lines ...string) {
	m.t.Helper()
	want := strings.Join(slices.Sorted(slices.Values(lines)), "\n")
	Await(m.t, "this mail:\n"+want, func() (string, bool) { got := m.Summary(); return got, got == want })
}

type mailSession struct {
	server   *MailServer
	loggedIn bool
	to       string
}

func (*mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }
func (*mailSession) Reset()                   {}
func (*mailSession) Logout() error            { return nil }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.loggedIn = user == mailUser && password == mailPassword; !s.loggedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if !s.loggedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.server.mu.Lock()
	refuse := s.server.refuse
	s.server.mu.Unlock()
	if s.to = to; refuse == nil {
		return nil
	}
	return refuse(to)
}

func (s *mailSession) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}
	body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	if err != nil {
		return err
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.taken = append(s.server.taken, Mail{s.to, subject, strings.ReplaceAll(string(body), "\r\n", "\n"), message.Header})
	return nil
}
