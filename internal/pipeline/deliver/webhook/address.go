package webhook

import (
	"net/netip"
	"slices"
	"syscall"

	"github.com/remessa/remessa/message"
)

var errPrivate = message.Errorf("its address is private, and REMESSA_WEBHOOK_PRIVATE is not set")

var (
	// globalIPv6 is the only IPv6 range that is routed on the internet.
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 addresses stand for the IPv4 address in their last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// special are the ranges that netip counts as global, though they lead to no public host.
	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT, also used by VPNs and clouds
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
		netip.MustParsePrefix("240.0.0.0/4"),      // reserved
		netip.MustParsePrefix("2001::/32"),        // Teredo, a tunnel to any IPv4 address
		netip.MustParsePrefix("2002::/16"),        // 6to4, another such tunnel
	}
)

func isPublic(address netip.Addr) bool {
	address = address.Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(address) })
}

// refusePrivate is a dialer's Control function. It sees each address after the name is
// resolved and before the connection is made, so DNS cannot change its answer in between.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !isPublic(parsed.Addr()) {
		return errPrivate
	}
	return nil
}
