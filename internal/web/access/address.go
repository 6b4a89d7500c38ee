package access

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"
)

// AddressOf returns where a request comes from, which behind a trusted proxy is the proxy's client.
func (g *Guard) AddressOf(c *fiber.Ctx) netip.Addr {
	peer, _ := netip.AddrFromSlice(c.Context().RemoteIP())
	forwarded := bytes.Join(c.Request().Header.PeekAll(fiber.HeaderXForwardedFor), []byte(","))
	return clientOf(peer.Unmap(), string(forwarded), g.TrustedProxies)
}

// clientOf reads X-Forwarded-For from the right, since each proxy appends to what the client chose to send.
func clientOf(peer netip.Addr, forwardedFor string, proxies []netip.Prefix) netip.Addr {
	for _, hop := range slices.Backward(strings.Split(forwardedFor, ",")) {
		if !slices.ContainsFunc(proxies, func(proxy netip.Prefix) bool { return proxy.Contains(peer) }) {
			break
		}
		hop = strings.TrimSpace(hop)
		if withPort, err := netip.ParseAddrPort(hop); err == nil {
			hop = withPort.Addr().String()
		}
		address, err := netip.ParseAddr(hop)
		if err != nil {
			break
		}
		peer = address.Unmap().WithZone("")
	}
	return peer
}
