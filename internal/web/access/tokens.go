// Package access decides who a request is from, and what they may do.
package access

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/payment"
)

// A Role is what a token may do.
type Role string

// The roles.
const (
	// Submit sends batches, and sees only its own.
	Submit Role = "submit"
	// Read sees everything, and changes nothing.
	Read Role = "read"
	// Operate does everything.
	Operate Role = "operate"
)

// An Actor is who a request is from.
type Actor struct {
	Name string
	Role Role
}

// May reports whether the actor has a role's rights.
func (a Actor) May(role Role) bool { return a.Role == role || a.Role == Operate }

// Sees reports whether the actor may see a batch sent by a submitter.
func (a Actor) Sees(submitter string) bool { return a.May(Read) || a.Name == submitter }

// Origin describes a batch that the actor sends.
func (a Actor) Origin(fileName string) ingest.Origin {
	return ingest.Origin{Submitter: a.Name, Confined: !a.May(Operate), FileName: fileName}
}

// A Token proves an actor.
type Token struct {
	Actor
	Secret string
}

// Admin is the actor of the one unnamed token.
var Admin = Actor{Name: "admin", Role: Operate}

// Anonymous is every caller of a sandbox that has no token.
var Anonymous = Actor{Name: "anonymous", Role: Operate}

const minSecretLength = 16

var (
	namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,31}$`)
	// reserved names stand in the history for what is not a person.
	reserved = []string{Admin.Name, Anonymous.Name, ingest.SubmitterInbox,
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
	case !namePattern.MatchString(parts[0]) || slices.Contains(reserved, parts[0]):
		return Token{}, errors.New("the name must be up to 32 lower-case letters, digits, dots or hyphens, and none of " +
			strings.Join(reserved, ", "))
	case !slices.Contains([]Role{Submit, Read, Operate}, Role(parts[1])):
		return Token{}, errors.New("the role must be submit, read or operate")
	case len(parts[2]) < minSecretLength:
		return Token{}, fmt.Errorf("the secret must have at least %d characters", minSecretLength)
	}
	return Token{Actor{parts[0], Role(parts[1])}, parts[2]}, nil
}
