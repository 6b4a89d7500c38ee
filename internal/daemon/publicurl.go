package daemon

import (
	"net"
	"net/url"
	"strings"

	"github.com/remessa/remessa/internal/kit/safe"
)

func (c *Config) validatePublicURL() {
	if u, err := url.Parse(c.PublicURL); c.PublicURL != "" {
		// The console's own links start at the root, so it cannot be served under a path.
		c.require(err == nil && safe.IsHTTPURL(c.PublicURL) && strings.EqualFold(strings.TrimSuffix(c.PublicURL, "/"), u.Scheme+"://"+u.Host),
			"PUBLIC_URL", "expected the address at which people open the console, with no path, such as https://pay.example.com")
	}
}

// BaseURL is what every link that leaves the daemon starts with. It has no slash at its end. It never comes from a
// request's Host header, which the sender chooses. bound is the listener's address, or empty if there is none.
func (c *Config) BaseURL(bound string) string {
	if c.PublicURL != "" {
		return strings.TrimSuffix(c.PublicURL, "/")
	}
	host, port, _ := net.SplitHostPort(c.HTTPAddr) // Validate has checked it.
	if _, chosen, err := net.SplitHostPort(bound); err == nil {
		port = chosen
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if c.TLSCert != "" {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}

func (d *Daemon) baseURL() string { return d.config.BaseURL(d.Addr()) }
