package daemon

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func validateForRealMoney(setting ...string) error {
	return ReadConfig(append(settings("RAIL=http RAIL_URL=https://gateway.example PAYERS="+rig.Payer+" TOKEN="+rig.Token), setting...)).Validate()
}

func TestConfig_RefusesGuessableSecretsForRealMoney(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{
		"abc", "A_SECRET", "…", "$(openssl rand -hex 24)", "`openssl rand -hex 24`", "${REMESSA_TOKEN_OF_PRODUCTION}", "$TOKEN_OF_THE_PAYROLL_SYSTEM",
		"<paste-your-own-token-here>", "CHANGE_THIS_BEFORE_GOING_LIVE", "the-token-of-the-tests", "MySuperSecretPassword2027",
		strings.Repeat("a", 48), strings.Repeat("x7Kq", 12), strings.Repeat("0123456789abcdef", 2), "abcdefghijklmnopqrstuvwxyz",
		"00000000-0000-0000-0000-000000000000", "qwertyuiopasdfghjklzxcvbnm",
	} {
		for name, value := range map[string]string{
			"REMESSA_TOKEN": secret, "REMESSA_TOKENS": "erp:submit:" + secret,
			"REMESSA_WEBHOOK_SECRET": "whsec_" + base64.StdEncoding.EncodeToString([]byte(secret)),
		} {
			message := fmt.Sprint(validateForRealMoney(name + "=" + value))
			rig.Contains(t, secret+": "+message, name+": ")
			rig.Equal(t, message+" shows the secret", strings.Contains(message, secret), false)
		}
		rig.Must(t, ReadConfig([]string{"REMESSA_RAIL=sandbox", "REMESSA_TOKEN=" + secret}).Validate())
	}
	rig.Contains(t, fmt.Sprint(validateForRealMoney("REMESSA_WEBHOOK_SECRET=whsec_"+strings.Repeat("A", 32))), "could be guessed")
}

func TestConfig_RefusesAListOfNoTokens(t *testing.T) {
	t.Parallel()
	rig.Contains(t, fmt.Sprint(validateForRealMoney("REMESSA_TOKEN=", "REMESSA_TOKENS=,")), "REMESSA_TOKENS: ")
}

func TestGuessable_PassesRandomSecrets(t *testing.T) {
	t.Parallel()
	random, key := rand.NewChaCha8([32]byte{19}), make([]byte, 24)
	for range 5_000 {
		_, _ = random.Read(key)
		b := key[:16]
		for _, secret := range []string{
			hex.EncodeToString(b), base64.StdEncoding.EncodeToString(b), base64.RawURLEncoding.EncodeToString(b),
			fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]),
		} {
			rig.Equal(t, secret, guessable(secret), nil)
		}
		rig.Equal(t, hex.EncodeToString(key), guessableKey(key), nil)
	}
}
