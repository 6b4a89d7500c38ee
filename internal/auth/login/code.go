package login

import (
	"crypto/rand"
	"encoding/base32"
	"strings"
	"time"

	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"
)

const (
	codeSecretBytes = 20
	codeStepSeconds = 30
)

// NewCodeSecret returns a secret for an authenticator app.
func NewCodeSecret() string {
	secret := make([]byte, codeSecretBytes)
	_, _ = rand.Read(secret) // It never fails.
	return base32.StdEncoding.EncodeToString(secret)
}

func decodeCodeSecret(secret string) ([]byte, error) {
	decoded, err := base32.StdEncoding.DecodeString(secret)
	if err != nil || len(decoded) != codeSecretBytes {
		return nil, errNoCodeSecret
	}
	return decoded, nil
}

// CodeURL is what an authenticator app reads from a QR code. The app shows the label beside each code.
func CodeURL(secret, label string) (string, error) {
	decoded, err := decodeCodeSecret(secret)
	if err != nil {
		return "", err
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: "remessa", AccountName: label, Secret: decoded})
	if err != nil {
		return "", err
	}
	return key.URL(), nil
}

// stepOf finds the time step that a code is for. A phone's clock may be one step off.
func stepOf(code, secret string, now time.Time) (step int64, found bool) {
	if _, err := decodeCodeSecret(secret); err != nil {
		return 0, false
	}
	current := now.Unix() / codeStepSeconds
	for step := current + 1; step >= current-1; step-- {
		if hotp.Validate(strings.ReplaceAll(code, " ", ""), uint64(step), secret) { //nolint:gosec // The time is after 1970.
			return step, true
		}
	}
	return 0, false
}
