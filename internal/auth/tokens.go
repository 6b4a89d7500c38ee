package auth

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
)

// A Token is a secret, and the actor that it authenticates.
type Token struct {
	Actor
	Secret string
}

const (
	minSecretLength = 16
	// secretLength is 130 bits, in base32.
	secretLength = 26
	// customerPrefix starts every token that the journal has.
	customerPrefix = "rmc_"
)

// NamePattern is what the name of a customer or of a token looks like. It is safe as a folder's name.
var NamePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,31}$`)

// NewSecret returns the secret of a new token, and the hash to store. It is random, unless there is
// a seed: the same seed gives the same secret, and must be as hard to guess.
func NewSecret(journalID, seed string) (string, account.SecretHash) {
	secret := customerPrefix + SecretOf(seed)
	return secret, HashOf(journalID, secret)
}

// NewWebhookSecret is as [NewSecret], for the secret that signs a customer's webhooks.
func NewWebhookSecret(seed string) string {
	return "whsec_" + base64.StdEncoding.EncodeToString([]byte(SecretOf(seed)))
}

// SecretOf returns 130 bits as text: random ones, or always the same for one seed.
func SecretOf(seed string) string {
	digest := sha256.Sum256([]byte(cmp.Or(seed, rand.Text())))
	return base32.StdEncoding.EncodeToString(digest[:])[:secretLength]
}

// HashOf is how a secret is stored. The journal's id is the salt.
func HashOf(journalID, secret string) account.SecretHash {
	return sha256.Sum256([]byte(journalID + " " + secret))
}

var (
	// reserved are the names of built-in actors in a payment's history. No token may take one.
	reserved = []string{Admin.Name, Anonymous.Name, payment.ActorInbox,
		payment.ActorSystem, payment.ActorRail, payment.ActorPayer, payment.ActorRestore}
)

// IsReserved reports whether a name is one that the institution's tokens may not take.
func IsReserved(name string) bool { return slices.Contains(reserved, name) }

// ParseTokens reads "name:role:secret" entries, separated by commas or white
// space. Its errors never quote a secret.
func ParseTokens(list string) ([]Token, error) {
	var tokens []Token
	var faults []string
	for i, entry := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		token, err := parseToken(entry)
		if err == nil && slices.ContainsFunc(tokens, func(t Token) bool { return t.Name == token.Name || t.Secret == token.Secret }) {
			err = errors.New("its name or its secret is another's too")
		}
		if err != nil {
			faults = append(faults, fmt.Sprintf("entry %d: %v", i+1, err))
		}
		tokens = append(tokens, token)
	}
	if faults != nil {
		return nil, errors.New(strings.Join(faults, "; "))
	}
	return tokens, nil
}

func parseToken(entry string) (Token, error) {
	parts := strings.SplitN(entry, ":", 3)
	switch {
	case len(parts) != 3:
		return Token{}, errors.New("expected name:role:secret")
	case !NamePattern.MatchString(parts[0]) || IsReserved(parts[0]):
		return Token{}, errors.New("the name must be up to 32 lower-case letters, digits, dots or hyphens, and none of " +
			strings.Join(reserved, ", "))
	case !slices.Contains(TokenRoles, Role(parts[1])):
		return Token{}, errors.New("the role must be submit, read, approve, operate, metrics or returns")
	case len(parts[2]) < minSecretLength:
		return Token{}, fmt.Errorf("the secret must have at least %d characters", minSecretLength)
	}
	return Token{Actor: Actor{Name: parts[0], Role: Role(parts[1])}, Secret: parts[2]}, nil
}
