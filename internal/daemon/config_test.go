package daemon

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func settings(list string) []string {
	var environ []string
	for _, setting := range strings.Fields(list) {
		environ = append(environ, EnvPrefix+setting)
	}
	return environ
}

func TestConfig_ReportsEveryFaultByName(t *testing.T) {
	t.Parallel()
	const sound = "RAIL=http RAIL_URL=https://gateway.example PAYERS=11.222.333/0001-81 TOKEN=s3cret" + rig.Token + " "
	for given, faulty := range map[string]string{
		"":                                      "RAIL",
		"RAIL=sandbox":                          "",
		"RAIL=sandbox HTTP_ADDR=localhost:80":   "",
		"RAIL=sandbox HTTP_ADDR=:8080":          "",
		"RAIL=sandbox HTTP_ADDR=0.0.0.0:8080":   "",
		"RAIL=pix":                              "RAIL",
		"RAIL=http":                             "PAYERS RAIL_URL",
		sound:                                   "",
		sound + "PAYERS=11222333000182":         "PAYERS",
		sound + "WORKERS=many CONFIRM_WINDOW=0": "CONFIRM_WINDOW WORKERS",
		sound + "ROLES=boss HTTP_ADDR=8080":     "HTTP_ADDR ROLES",
		sound + "OUTBOX=inbox DATA=./inbox":     "DATA OUTBOX",
		sound + "AMQP_URL=http://u:s3cret@h DATABASE_URL=mysql://u:s3cret@h":                         "AMQP_URL DATABASE_URL",
		sound + "SEND_FROM=8h CLOSED_DAYS=25/01 BANK_OPENS=06:00 BANK_CUTOFF=05:00 HOLD_REPEATS=all": "BANK_CUTOFF CLOSED_DAYS HOLD_REPEATS SEND_FROM",
		sound + "BANK_OPENS=06:00 BILL_CUTOFF=05:00 TAX_CUTOFF=late":                                 "BILL_CUTOFF TAX_CUTOFF",
		sound + "WEBHOOK_URL=https://erp.example/s3cret":                                             "WEBHOOK_SECRET",
		sound + "WEBHOOK_URL=erp.example/s3cret WEBHOOK_SECRET=s3cret":                               "WEBHOOK_SECRET WEBHOOK_URL",
		sound + "TOKENS=ana:operate:s3cret TLS_CERT=cert.pem":                                        "TLS_KEY TOKENS",
		sound + "TOKEN_FILE=/none RAIL_TOKEN_FILE=/none":                                             "RAIL_TOKEN_FILE TOKEN_FILE",
		"RAIL=sandbox APPROVAL_ABOVE_CENTS=-1 APPROVAL_SIGNATURES=11":                                "APPROVAL_ABOVE_CENTS APPROVAL_SIGNATURES",
		sound + "RAIL=starkbank PAYERS=11222333000181,52998224725":                                   "PAYERS RAIL_URL STARKBANK_ACCESS_ID STARKBANK_ENVIRONMENT STARKBANK_KEY",
	} {
		message := ""
		if err := ReadConfig(settings(given)).Validate(); err != nil {
			message = err.Error()
		}
		var named []string
		for _, match := range regexp.MustCompile(`\n  REMESSA_(\w+):`).FindAllStringSubmatch(message, -1) {
			named = append(named, match[1])
		}
		rig.Equal(t, given, strings.Join(named, " "), faulty)
		rig.Equal(t, given+": a secret is shown", strings.Contains(message, "s3cret"), false)
	}
}

func TestConfig_SecretsComeFromFiles(t *testing.T) {
	t.Parallel()
	path := t.TempDir() + "/token"
	rig.Must(t, os.WriteFile(path, []byte("from-a-file\n"), 0o600))
	c := ReadConfig(settings("RAIL=sandbox WORKRES=3 RAIL_TOKEN=x TOKEN_FILE=" + path))
	rig.Must(t, c.Validate())
	rig.Equal(t, "token", c.tokens[0].Secret, "from-a-file")
	rig.Equal(t, "unknown settings", strings.Join(c.unknown, ""), "REMESSA_WORKRES")
	rig.Equal(t, "settings for another rail", strings.Join(c.unused, ""), "REMESSA_RAIL_TOKEN")
}

func TestConfig_EverySettingIsDocumented(t *testing.T) {
	t.Parallel()
	manual := string(rig.Read(t, rig.Root(), "docs", "reference", "settings.md"))
	for field := range reflect.TypeFor[Config]().Fields() {
		if name := field.Tag.Get("env"); name != "" && !strings.Contains(manual, "`"+EnvPrefix+name+"`") {
			t.Errorf("%s%s is not in the manual", EnvPrefix, name)
		}
	}
}
