package access

import (
	"net/netip"
	"testing"
)

func TestOnlyATrustedProxySaysWhereARequestIsFrom(t *testing.T) {
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct{ peer, forwardedFor, want string }{
		{"192.0.2.1", "198.51.100.7", "192.0.2.1"},
		{"10.0.0.1", "", "10.0.0.1"},
		{"10.0.0.1", "198.51.100.7", "198.51.100.7"},
		{"10.0.0.1", "203.0.113.9, 198.51.100.7, 10.0.0.2", "198.51.100.7"},
		{"10.0.0.1", "[2001:db8::1]:443", "2001:db8::1"},
		{"10.0.0.1", "198.51.100.7, unknown", "10.0.0.1"},
	} {
		if got := clientOf(netip.MustParseAddr(c.peer), c.forwardedFor, proxies).String(); got != c.want {
			t.Errorf("%s for %q: got %s, want %s", c.peer, c.forwardedFor, got, c.want)
		}
	}
}
