package daemon

import (
	"context"
	"crypto/tls"
	"net"
)

func (c *Config) listen(ctx context.Context) (net.Listener, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", c.HTTPAddr)
	if err != nil || c.TLSCert == "" {
		return listener, err
	}
	latest := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &c.latest().certificate, nil }
	return tls.NewListener(listener, &tls.Config{GetCertificate: latest, MinVersion: tls.VersionTLS12}), nil
}
