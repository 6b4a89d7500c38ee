package operator

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
)

// SessionLife is how long a sign-in to the console lasts.
const SessionLife = 12 * time.Hour

// ErrDisabled means that a token is sound, and its customer is disabled.
var ErrDisabled = errors.New("this customer is disabled: ask the institution")

// CustomerActor returns who has a customer's token, or the zero Actor.
func (s *Service) CustomerActor(ctx context.Context, hash account.SecretHash) (Actor, error) {
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return Actor{}, err
	}
	token, found := directory.Token(hash)
	if !found {
		return Actor{}, nil
	}
	if directory.Customer(token.Customer).Disabled {
		return Actor{}, ErrDisabled
	}
	// The slash keeps the name apart from every other customer's, and from the institution's.
	name := string(token.Customer) + "/" + token.Name
	return Actor{Name: name, Role: Role(token.Role), Customer: token.Customer, scope: account.Scope{Customer: token.Customer}}, nil
}

// BeginSession returns the cookie of a new session for a token.
func (s *Service) BeginSession(ctx context.Context, token account.SecretHash) (cookie string, err error) {
	cookie, now := rand.Text(), time.Now()
	return cookie, s.journal.BeginSession(ctx, s.HashOf(cookie), token, now, now.Add(SessionLife))
}

// SessionToken returns the token that a cookie stands for, or [payment.ErrNotFound].
func (s *Service) SessionToken(ctx context.Context, cookie string) (account.SecretHash, error) {
	return s.journal.SessionToken(ctx, s.HashOf(cookie), time.Now())
}

// EndSession makes a cookie worthless, wherever a copy of it is.
func (s *Service) EndSession(ctx context.Context, cookie string) error {
	return s.journal.EndSession(ctx, s.HashOf(cookie))
}
