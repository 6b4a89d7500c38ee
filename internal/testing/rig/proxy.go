package rig

import (
	"strings"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// A Proxy stands between a daemon and a server, and can cut or stall the connection.
type Proxy struct {
	t       testing.TB
	proxy   *toxiproxy.Proxy
	Address string
}

// NewProxy starts a toxiproxy in front of an address.
func NewProxy(t testing.TB, upstream string) *Proxy {
	t.Helper()
	p := &Proxy{t: t, Address: Loopback(FreePort())}
	p.proxy = toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), Name(), p.Address, upstream)
	Must(t, p.proxy.Start())
	t.Cleanup(p.proxy.Stop)
	return p
}

// Cut closes every connection, and refuses new ones until Mend.
func (p *Proxy) Cut() { p.proxy.Stop() }

// Stall swallows the server's replies until Mend, so that a daemon's requests are carried
// out but it gets no response.
func (p *Proxy) Stall() {
	p.t.Helper()
	_, err := p.proxy.Toxics.AddToxicJson(strings.NewReader(`{"name": "stall", "type": "timeout", "stream": "downstream", "attributes": {"timeout": 0}}`))
	Must(p.t, err)
}

// Restore undoes Cut or Stall.
func (p *Proxy) Restore() {
	p.t.Helper()
	p.proxy.Stop()
	p.proxy.Toxics.ResetToxics(p.t.Context())
	Must(p.t, p.proxy.Start())
}
