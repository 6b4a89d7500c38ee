// Package access decides who a request is from, and what they may do.
package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/operator"

	"github.com/remessa/remessa/internal/payment"
)

// A Token is a secret, and the actor that it authenticates.
type Token struct {
	operator.Actor
	Secret string
}

// Admin is the actor of the one unnamed token.
var Admin = operator.Actor{Name: "admin", Role: operator.RoleOperate}

// Anonymous is every caller of a sandbox that has no token.
var Anonymous = operator.Actor{Name: "anonymous", Role: operator.RoleOperate}

const minSecretLength = 16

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
	case !operator.NamePattern.MatchString(parts[0]) || slices.Contains(reserved, parts[0]):
		return Token{}, errors.New("the name must be up to 32 lower-case letters, digits, dots or hyphens, and none of " +
			strings.Join(reserved, ", "))
	case !slices.Contains(operator.Roles, operator.Role(parts[1])):
		return Token{}, errors.New("the role must be submit, read, approve or operate")
	case len(parts[2]) < minSecretLength:
		return Token{}, fmt.Errorf("the secret must have at least %d characters", minSecretLength)
	}
	return Token{Actor: operator.Actor{Name: parts[0], Role: operator.Role(parts[1])}, Secret: parts[2]}, nil
}
