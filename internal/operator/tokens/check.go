package tokens

import (
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// RolesOf lists the roles that a token of a customer, or of the institution, may have.
func RolesOf(owner splitter.CustomerName) []auth.Role {
	if owner == account.Institution {
		return auth.TokenRoles
	}
	return auth.Roles
}

// tokenOf checks what can be checked of a request by itself. The token has no hash yet.
func tokenOf(of splitter.CustomerName, request view.TokenRequest) (token account.Token, err error) {
	token = account.Token{
		Customer: of, Name: request.Name, Role: request.Role, Person: request.Person,
		Limits: account.Limits{HidePayroll: request.HidePayroll}, ExpiresAt: request.ExpiresAt.Truncate(time.Second),
	}
	switch {
	case !auth.NamePattern.MatchString(token.Name):
		return token, operator.ErrName
	case of == account.Institution && auth.IsReserved(token.Name):
		return token, operator.Invalid("name", "histories use that name for something else: choose another")
	case !slices.Contains(RolesOf(of), auth.Role(token.Role)):
		return token, operator.Invalid("role", "expected one of %v", RolesOf(of))
	case auth.Role(token.Role) == auth.RoleMetrics && len(request.Payers) > 0:
		return token, operator.Invalid("payers", "the metrics cover every payer, so this role cannot be limited to some")
	}
	token.Payers, err = operator.ParsePayers(request.Payers)
	return token, err
}

// check holds a new token against the directory, and returns who would act through it.
func (s *Service) check(directory *account.Directory, token account.Token) (auth.Actor, error) {
	person := directory.Person(token.Person)
	takesName := func(other account.Token) bool { return other.Name == token.Name && other.Hash != token.Hash }
	isOthers := func(payer string) bool { return directory.OwnerOf(payer) != token.Customer }
	switch {
	case s.isInSettings(token.Customer, token.Name):
		return auth.Actor{}, errInSettings
	case slices.ContainsFunc(directory.Tokens(token.Customer), takesName):
		return auth.Actor{}, journal.ErrTokenName
	case token.Expired(s.now()):
		return auth.Actor{}, operator.Invalid("expiresAt", "expected a time in the future")
	case token.Customer != account.Institution && slices.ContainsFunc(token.Payers, isOthers):
		return auth.Actor{}, operator.Invalid("payers", "expected only payers of this customer")
	case token.Person != "" && !slices.Contains(directory.People(token.Customer), person):
		return auth.Actor{}, operator.Invalid("person", "expected the id of one of the people of the token's owner")
	}
	holder, err := auth.ActorOfToken(token, person, s.now())
	if err != nil {
		return holder, operator.Invalid("person", "the token's role or payers go beyond what this person may do")
	}
	return holder, nil
}
