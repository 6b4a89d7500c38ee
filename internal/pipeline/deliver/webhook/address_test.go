package webhook

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestIsPublic(t *testing.T) {
	t.Parallel()
	for want, addresses := range map[bool]string{
		true: "8.8.8.8 172.32.0.1 100.128.0.1 2804:14c::1 ::ffff:8.8.8.8 64:ff9b::8.8.8.8",
		false: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.1 198.19.0.1 224.0.0.1 " +
			"240.0.0.1 255.255.255.255 :: ::1 fd00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 " +
			"64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2002:a00:1::%eth0 2001::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			rig.Equal(t, address, isPublic(netip.MustParseAddr(address)), want)
		}
	}
}

func TestPost_ReachesAPrivateAddressOnlyIfTrustedOrByTheProxy(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	byName, event := strings.Replace(server.URL, "127.0.0.1", "localhost", 1), &outbound.Webhook{ID: "evt_1"}

	direct := newClient(rig.WaitTimeout, http.ProxyURL(nil))
	for _, target := range []string{server.URL, byName} {
		rig.Equal(t, "trusted", direct.post(t.Context(), Endpoint{URL: target, Secret: secret, Trusted: true}, event).delivered(), true)
		// The connection that the trusted request left open must not be reused.
		rig.Equal(t, target, direct.post(t.Context(), Endpoint{URL: target, Secret: secret}, event).cause.String(), errPrivate.Error())
	}
	rig.Equal(t, "requests", requests.Load(), 2)

	proxy, err := url.Parse(server.URL)
	rig.Must(t, err)
	proxied := newClient(rig.WaitTimeout, http.ProxyURL(proxy))
	rig.Equal(t, "by a proxy on loopback", proxied.post(t.Context(), Endpoint{URL: byName, Secret: secret}, event).delivered(), true)
}
