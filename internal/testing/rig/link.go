package rig

import (
	"bytes"
	"context"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
	"time"
)

const (
	// segmentBytes is what one packet carries, and so the least that a network loses.
	segmentBytes = 1460
	readBytes    = 256 << 10
	// repliesInFlight is more than any delay of a test gathers.
	repliesInFlight = 4096
)

// A Link is a network that makes each round trip to a server longer. It limits neither bandwidth nor pipelining.
//
// Toxiproxy's latency would not do for a benchmark: it waits on Go's timers, which may be a millisecond late.
type Link struct {
	// URL is the server's, by way of the link.
	URL string

	upstream    string
	delay       time.Duration
	doomed, cut atomic.Bool
	intercept   atomic.Pointer[func([]byte) bool]
}

// Delayed returns a server's URL by way of a new [Link]. With no delay there is no link.
func Delayed(t testing.TB, server string, delay time.Duration) string {
	t.Helper()
	if delay == 0 {
		return server
	}
	return NewLink(t, server, delay).URL
}

// NewLink starts a link to the server that a URL names.
func NewLink(t testing.TB, server string, delay time.Duration) *Link {
	t.Helper()
	u, err := url.Parse(server)
	Must(t, err)
	l := &Link{upstream: u.Host, delay: delay}
	// The test's own context ends before the daemons that use the link are stopped.
	ctx, stop := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", Loopback(0))
	Must(t, err)
	t.Cleanup(func() {
		stop()
		_ = listener.Close()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.relay(ctx, client)
		}
	}()
	u.Host = listener.Addr().String()
	l.URL = u.String()
	return l
}

// CutInMidRequest makes the link fail for good, halfway through the next request that takes several
// packets. As when a machine loses power, the server is not told: its connections stay open.
func (l *Link) CutInMidRequest() { l.doomed.Store(true) }

// IsCut reports whether that has happened.
func (l *Link) IsCut() bool { return l.cut.Load() }

// Intercept shows a function each request on its way to the server. The function may
// change the request, or return false to have the connection reset.
func (l *Link) Intercept(pass func(request []byte) bool) { l.intercept.Store(&pass) }

func (l *Link) relay(ctx context.Context, client net.Conn) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", l.upstream)
	if err != nil {
		return
	}
	go func() {
		l.passRequests(server, client)
		if l.IsCut() {
			<-ctx.Done()
		}
		_ = server.Close()
	}()
	l.passReplies(client, server)
}

func (l *Link) passRequests(server, client net.Conn) {
	for buffer := make([]byte, readBytes); ; {
		n, err := client.Read(buffer)
		if err != nil || l.IsCut() {
			return
		}
		if pass := l.intercept.Load(); pass != nil && !(*pass)(buffer[:n]) {
			_ = client.(*net.TCPConn).SetLinger(0)
			_ = client.Close()
			return
		}
		if l.doomed.Load() && n > segmentBytes {
			l.cut.Store(true)
			n /= 2
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// passReplies adds the whole delay, so that a round trip costs one sleep.
func (l *Link) passReplies(client, server net.Conn) {
	type reply struct {
		content []byte
		due     time.Time
	}
	replies := make(chan reply, repliesInFlight)
	go func() {
		defer close(replies)
		for buffer := make([]byte, readBytes); ; {
			n, err := server.Read(buffer)
			if err != nil {
				return
			}
			replies <- reply{bytes.Clone(buffer[:n]), time.Now().Add(l.delay)}
		}
	}()
	for r := range replies {
		sleepUntil(r.due)
		if !l.IsCut() {
			_, _ = client.Write(r.content) // If the client has gone, the server is closed, and that ends this.
		}
	}
}
