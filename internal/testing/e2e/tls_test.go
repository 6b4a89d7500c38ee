package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

// selfSigned writes a certificate for 127.0.0.1, and its key.
func selfSigned(t *testing.T) (certificatePath, keyPath string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rig.Must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "localhost"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	rig.Must(t, err)
	private, err := x509.MarshalECPrivateKey(key)
	rig.Must(t, err)
	dir := t.TempDir()
	rig.Must(t, os.WriteFile(dir+"/cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	rig.Must(t, os.WriteFile(dir+"/key.pem", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}), 0o600))
	return dir + "/cert.pem", dir + "/key.pem"
}

func TestHTTPSAndAMQPS(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	certificate, key := selfSigned(t)
	amqps := rig.Loopback(rig.FreePort())
	rig.StartRabbit(t, "listeners.ssl.1 = "+amqps, "ssl_options.certfile = "+certificate, "ssl_options.keyfile = "+key)
	site := rig.NewSite(t, "REMESSA_TLS_CERT="+certificate, "REMESSA_TLS_KEY="+key, "REMESSA_HTTP_ADDR="+rig.Loopback(rig.FreePort()))

	distrustful := site.Start(rig.Binary(t), "REMESSA_AMQP_URL=amqps://guest:guest@"+amqps+"/")
	distrustful.Log.Await(t, "certificate")
	distrustful.Stop()

	daemon := site.Start(rig.Binary(t), "REMESSA_AMQP_URL=amqps://guest:guest@"+amqps+"/?cacertfile="+certificate)
	output, status := rig.Run(t, rig.Binary(t), site.Env, "submit", "--wait", sample("batch.json"))
	rig.Equal(t, output, status, 1)
	rig.Contains(t, output, "3 settled", "1 refused")
	output, _ = rig.Run(t, rig.Binary(t), site.Env, "status", "--url", daemon.URL)
	rig.Equal(t, "it answers plain HTTP", strings.Contains(output, "settled"), false)
}
