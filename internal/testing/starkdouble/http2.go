package starkdouble

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// NewHTTP2 starts a double that speaks HTTP/2 over TLS. A test binary trusts
// its certificate if it has the directive "go:debug x509usefallbackroots=1".
func NewHTTP2(t testing.TB, now func() time.Time) *Double {
	t.Helper()
	d := newDouble(t, now)
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{trustedCertificate()}, NextProtos: []string{"h2"}}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { d.serveFrames(conn) },
	}
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	d.URL = server.URL + "/v2"
	return d
}

var trustedCertificate = sync.OnceValue(func() tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}, NotAfter: time.Now().Add(24 * time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		panic(err)
	}
	leaf, _ := x509.ParseCertificate(der)
	roots := x509.NewCertPool()
	roots.AddCert(leaf)
	x509.SetFallbackRoots(roots)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
})

const (
	maxFrameBytes    = 16 << 10
	headerTableBytes = 4 << 10
)

// serveFrames writes its own frames, since net/http's server lets a handler
// choose neither a reset's code nor a GOAWAY's last stream. A write that fails
// shows at the next read.
func (d *Double) serveFrames(conn net.Conn) {
	if _, err := io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface))); err != nil {
		return
	}
	framer := http2.NewFramer(conn, conn)
	framer.ReadMetaHeaders = hpack.NewDecoder(headerTableBytes, nil)
	_ = framer.WriteSettings()
	_ = framer.WriteWindowUpdate(0, 1<<30)
	requests, bodies := map[uint32]*http.Request{}, map[uint32][]byte{}
	for {
		frame, err := framer.ReadFrame()
		if err != nil {
			return
		}
		stream, ended := frame.Header().StreamID, false
		switch f := frame.(type) {
		case *http2.SettingsFrame:
			if !f.IsAck() {
				_ = framer.WriteSettingsAck()
			}
		case *http2.MetaHeadersFrame:
			requests[stream], ended = requestOf(f), f.StreamEnded()
		case *http2.DataFrame:
			bodies[stream], ended = append(bodies[stream], f.Data()...), f.StreamEnded()
		}
		if !ended {
			continue
		}
		status, body := d.answer(requests[stream], bodies[stream])
		delete(requests, stream)
		delete(bodies, stream)
		switch status {
		case dropped:
			return
		case streamReset:
			_ = framer.WriteRSTStream(stream, http2.ErrCodeProtocol)
		case goneAway: // As a proxy might, which does not know what it has passed on.
			_ = framer.WriteGoAway(stream-1, http2.ErrCodeNo, nil)
		default:
			writeReply(framer, stream, status, body)
		}
	}
}

func requestOf(f *http2.MetaHeadersFrame) *http.Request {
	target, _ := url.ParseRequestURI(f.PseudoValue("path"))
	request := &http.Request{Method: f.PseudoValue("method"), URL: target, Header: http.Header{}}
	for _, field := range f.RegularFields() {
		request.Header.Add(field.Name, field.Value)
	}
	return request
}

func writeReply(framer *http2.Framer, stream uint32, status int, body []byte) {
	var block bytes.Buffer
	_ = hpack.NewEncoder(&block).WriteField(hpack.HeaderField{Name: ":status", Value: strconv.Itoa(status)})
	_ = framer.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: block.Bytes(), EndHeaders: true})
	for chunk := range slices.Chunk(body, maxFrameBytes) {
		_ = framer.WriteData(stream, false, chunk)
	}
	_ = framer.WriteData(stream, true, nil)
}
