package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"net/url"
	"strconv"
	"time"

	gomail "github.com/wneessen/go-mail"
)

// smtpTimeout limits each step of the conversation with the server.
const smtpTimeout = 30 * time.Second

// A Server is where mail is handed in.
type Server struct {
	host string
	port int
	user *url.Userinfo
	// implicitTLS means that the connection starts with TLS, and startTLS that it must be upgraded.
	// Neither is set for plain SMTP on this machine, where nobody can listen in.
	implicitTLS, startTLS bool
}

// The error never quotes the URL, which may have a password.
var errURL = errors.New("expected smtp://user:password@host:587 for STARTTLS, or smtps://user:password@host:465, with any @ / : ? # or % in the user or password percent-encoded")

// ParseServer reads an smtp or smtps URL.
func ParseServer(rawURL string) (Server, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Hostname() == "" || u.Path != "" && u.Path != "/" || u.RawQuery != "" || u.Fragment != "" {
		return Server{}, errURL
	}
	s := Server{host: u.Hostname(), user: u.User}
	switch u.Scheme {
	case "smtp":
		s.port, s.startTLS = gomail.DefaultPortTLS, s.host != "localhost" && !net.ParseIP(s.host).IsLoopback()
	case "smtps":
		s.port, s.implicitTLS = gomail.DefaultPortSSL, true
	default:
		return Server{}, errURL
	}
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return Server{}, errURL
		}
		s.port = int(port)
	}
	return s, nil
}

func (s Server) options() []gomail.Option {
	policy, login := gomail.TLSMandatory, gomail.SMTPAuthAutoDiscover
	if !s.startTLS {
		// The connection is private already. The library cannot tell, and would rule out PLAIN.
		policy, login = gomail.NoTLS, gomail.SMTPAuthPlain
	}
	options := []gomail.Option{gomail.WithTLSPolicy(policy), gomail.WithPort(s.port), gomail.WithTimeout(smtpTimeout)}
	if s.user != nil {
		password, _ := s.user.Password()
		options = append(options, gomail.WithSMTPAuth(login), gomail.WithUsername(s.user.Username()), gomail.WithPassword(password))
	}
	return options
}

// send hands in one message, on a connection that is closed as soon as ctx ends.
func (s Server) send(ctx context.Context, m *gomail.Msg) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	dial := (&net.Dialer{}).DialContext
	if s.implicitTLS {
		dial = (&tls.Dialer{}).DialContext
	}
	client, err := gomail.NewClient(s.host, append(s.options(), gomail.WithDialContextFunc(func(dialCtx context.Context, network, _ string) (net.Conn, error) {
		conn, err := dial(dialCtx, network, net.JoinHostPort(s.host, strconv.Itoa(s.port)))
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() }) // After a clean QUIT it is closed already.
		}
		return conn, err
	}))...)
	if err != nil {
		return err
	}
	if err := client.DialAndSendWithContext(ctx, m); !m.IsDelivered() {
		return err
	}
	return nil // The server has the message, even if the goodbye failed.
}

// A Result is what came of one try to send one message.
type Result string

// The results.
const (
	Sent Result = "sent"
	// Refused means that the server will never take mail for this address.
	Refused Result = "refused"
	// Deferred means that the server did not take this message, and may take others.
	Deferred Result = "deferred"
	// Failed means that the server takes no mail at the moment.
	Failed Result = "failed"
)

// Results lists them.
var Results = []Result{Sent, Refused, Deferred, Failed}

// classify also gives a cause for the log. It leaves out the server's words, which often quote an address.
func classify(err error) (result Result, cause string) {
	if err == nil {
		return Sent, ""
	}
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return Failed, fmt.Sprintf("the server answered the greeting or the login with %d", reply.Code)
	}
	failure, ok := errors.AsType[*gomail.SendError](err)
	if !ok {
		return Failed, err.Error()
	}
	cause = fmt.Sprintf("%s: code %d %s", failure.Reason, failure.ErrorCode(), failure.EnhancedStatusCode())
	switch {
	case failure.ErrorCode() == 0 || failure.Reason == gomail.ErrSMTPMailFrom:
		return Failed, cause
	case failure.Reason == gomail.ErrSMTPRcptTo && isUnknownMailbox(failure):
		return Refused, cause
	}
	return Deferred, cause
}

// isUnknownMailbox tells a bad address from other permanent errors, such as "relaying denied", which a change of settings mends.
func isUnknownMailbox(failure *gomail.SendError) bool {
	status := failure.EnhancedStatusCode()
	return status == "5.1.1" || status == "5.1.2" || status == "5.1.3" || status == "5.1.10"
}
