package daemon

import (
	"net/url"

	"github.com/remessa/remessa/internal/auth/openid"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/console"
)

func (c *Config) validateOpenID() {
	if c.OIDCIssuer == "" {
		c.require(c.OIDCClientID == "" && c.OIDCClientSecret == "", "OIDC_ISSUER", "is required with the other "+EnvPrefix+"OIDC settings")
		return
	}
	// Without TLS, anyone on the way could sign in as anyone.
	u, err := url.Parse(c.OIDCIssuer)
	c.require(err == nil && safe.IsHTTPURL(c.OIDCIssuer) && u.User == nil && (u.Scheme == "https" || access.IsLoopback(u.Host)),
		"OIDC_ISSUER", "expected an https URL, exactly as the provider names itself")
	c.require(c.OIDCClientID != "", "OIDC_CLIENT_ID", "is required with "+EnvPrefix+"OIDC_ISSUER")
}

// openID returns nil if no provider is set.
func (d *Daemon) openID() *console.OpenID {
	c := d.config
	if c.OIDCIssuer == "" {
		return nil
	}
	return &console.OpenID{People: d.Journal, Provider: &openid.Provider{
		Issuer: c.OIDCIssuer, ClientID: c.OIDCClientID, ClientSecret: func() string { return c.latest().OIDCClientSecret },
		RedirectURL: d.baseURL() + console.ProviderCallbackPath,
	}}
}
