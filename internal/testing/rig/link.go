package rig

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"testing"
	"time"
)

// Delayed returns a server's URL by way of a link that makes each round trip longer by delay.
// It limits neither bandwidth nor pipelining. With no delay there is no link.
//
// Toxiproxy's latency would not do for a benchmark: it waits on Go's timers, which may be a millisecond late.
func Delayed(t testing.TB, server string, delay time.Duration) string {
	t.Helper()
	if delay == 0 {
		return server
	}
	u, err := url.Parse(server)
	Must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", Loopback(0))
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	upstream := u.Host
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, upstream, delay)
		}
	}()
	u.Host = listener.Addr().String()
	return u.String()
}

// relay passes requests on at once, and replies late, until either side closes.
func relay(client net.Conn, upstream string, delay time.Duration) {
	defer client.Close()
	server, err := net.Dial("tcp", upstream) //nolint:noctx // The connection ends with its client's.
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	type reply struct {
		content []byte
		due     time.Time
	}
	replies := make(chan reply, 4096)
	go func() {
		defer close(replies)
		for buffer := make([]byte, 256<<10); ; {
			n, err := server.Read(buffer)
			if err != nil {
				return
			}
			replies <- reply{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	for r := range replies {
		sleepUntil(r.due)
		_, _ = client.Write(r.content) // If the client has gone, the copy above ends, and so does this.
	}
}
