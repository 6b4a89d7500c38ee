package auth

import (
	"crypto/rand"
	"crypto/sha256"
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
	// customerPrefix starts every customer's token.
	customerPrefix = "rmc_"
)

// NamePattern is what the name of a customer or of a token looks like. It is safe as a folder's name.
var NamePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,31}$`)

// NewCustomerSecret returns the secret of a new token for a customer, and the hash to store.
func NewCustomerSecret(journalID string) (string, account.SecretHash) {
	secret := customerPrefix + rand.Text()
	return secret, hashOf(journalID, secret)
}

// hashOf is how a secret is stored. The journal's id is the salt.
func hashOf(journalID, secret string) account.SecretHash {
	return sha256.Sum256([]byte(journalID + " " + secret))
}

var (
	// reserved are the names of built-in actors in a payment's history. No token may take one.
	reserved = []string{Admin.Name, Anonymous.Name, payment.ActorInbox,
		payment.ActorSystem, payment.ActorRail, payment.ActorPayer, payment.ActorRestore}
)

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
	case !NamePattern.MatchString(parts[0]) || slices.Contains(reserved, parts[0]):
		return Token{}, errors.New("the name must be up to 32 lower-case letters, digits, dots or hyphens, and none of " +
			strings.Join(reserved, ", "))
	case !slices.Contains(Roles, Role(parts[1])):
		return Token{}, errors.New("the role must be submit, read, approve or operate")
	case len(parts[2]) < minSecretLength:
		return Token{}, fmt.Errorf("the secret must have at least %d characters", minSecretLength)
	}
	return Token{Actor: Actor{Name: parts[0], Role: Role(parts[1])}, Secret: parts[2]}, nil
}
