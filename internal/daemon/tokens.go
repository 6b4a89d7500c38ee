package daemon

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/loop"
)

func (c *Config) validateProxies() {
	c.proxies = nil
	for _, written := range trimmed(c.TrustedProxies) {
		network, err := netip.ParsePrefix(written)
		if address, notOne := netip.ParseAddr(written); notOne == nil {
			network, err = address.Prefix(address.BitLen())
		}
		c.require(err == nil, "TRUSTED_PROXIES", fmt.Sprintf("found %q, expected addresses or networks such as 10.0.0.0/8, separated by commas", written))
		c.proxies = append(c.proxies, network)
	}
}

func (d *Daemon) saveTokenUses(uses *auth.Uses) func(context.Context) {
	return func(ctx context.Context) {
		loop.Loop{Name: "record when tokens were used", Every: time.Second, Log: d.log}.Run(ctx, func(ctx context.Context) error {
			return uses.Save(ctx, d.Journal.NoteTokenUses)
		})
	}
}
