package daemon_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/daemon"
)

func TestSettingsForAProviderAndForProxies(t *testing.T) {
	for settings, want := range map[string]string{
		"OIDC_ISSUER=https://id.example.com OIDC_CLIENT_ID=a": "<nil>",
		"OIDC_ISSUER=http://id.example.com OIDC_CLIENT_ID=a":  "OIDC_ISSUER: expected an https URL",
		"OIDC_ISSUER=https://id.example.com":                  "OIDC_CLIENT_ID: is required",
		"OIDC_CLIENT_ID=a":                                    "OIDC_ISSUER: is required",
		"TRUSTED_PROXIES=10.0.0.0/8,::1":                      "<nil>",
		"TRUSTED_PROXIES=proxy":                               `TRUSTED_PROXIES: found "proxy"`,
	} {
		environ := strings.Fields("REMESSA_RAIL=sandbox REMESSA_" + strings.ReplaceAll(settings, " ", " REMESSA_"))
		if got := fmt.Sprint(daemon.ReadConfig(environ).Validate()); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
}
