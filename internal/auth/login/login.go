// Package login checks a person's password and code, and lets them choose both at a one-time link.
package login

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/throttle"
	"github.com/remessa/remessa/internal/payment"
)

// ErrWrong does not say which part was wrong, nor whether anyone has the address.
const ErrWrong = payment.StateError("the e-mail address, the password or the code is wrong, or the code has been used already")

const (
	wrongEmail      audit.Action = "gave an unknown e-mail address"
	wrongPassword   audit.Action = "gave a wrong password" //nolint:gosec // It is a line of the trail.
	wrongCode       audit.Action = "gave a wrong code"
	changedPassword audit.Action = "changed their password"
)

// A Failure is [ErrWrong] to whoever typed. Its entry tells the trail what was wrong, and holds nothing that was typed.
type Failure struct{ Entry audit.Entry }

func (*Failure) Error() string { return ErrWrong.Error() }
func (*Failure) Unwrap() error { return ErrWrong }

// A Store keeps people and their links. It is the journal.
type Store interface {
	PersonByEmail(ctx context.Context, email string) (*account.Person, error)
	ChangePerson(ctx context.Context, id account.PersonID, edit func(*account.Person) (audit.Entry, error)) error
	UseCode(ctx context.Context, id account.PersonID, step int64) (fresh bool, err error)
	AddFirstLink(ctx context.Context, link account.Link, now time.Time) error
	Invited(ctx context.Context, link account.SecretHash, now time.Time) (*account.Person, error)
	UseLink(ctx context.Context, link account.SecretHash, now time.Time, codeStep int64, edit func(*account.Person) (audit.Entry, error)) error
}

// A Service signs people in by password.
type Service struct {
	Store    Store
	Throttle *throttle.Throttle
	// Tokens returns those in the settings.
	Tokens func() []auth.Token
	// Now is the wall clock, which a person's phone follows, and never the sandbox's.
	Now func() time.Time
}

// An Attempt is what someone has typed to sign in, and where.
type Attempt struct {
	Email, Password, Code string
	From                  netip.Addr
	// Device is what [NewDevice] gave this browser after an earlier sign-in, if anything.
	Device string
}

// Check returns the person who has proved who they are. Otherwise it returns a [*Failure], or a [*throttle.Refusal].
func (s *Service) Check(ctx context.Context, a Attempt) (*account.Person, error) {
	email := strings.ToLower(strings.TrimSpace(a.Email))
	p, err := s.Store.PersonByEmail(ctx, email)
	if errors.Is(err, payment.ErrNotFound) {
		p, err = &account.Person{}, nil
	}
	if err != nil {
		return nil, err
	}
	try := throttle.Attempt{From: a.From, Account: email}
	if isDeviceOf(p, a.Device) {
		try.Device = a.Device
	}
	if err := s.Throttle.Begin(try); err != nil {
		return nil, err
	}
	wrong, err := s.findWrong(ctx, p, a)
	if err != nil {
		return nil, err
	}
	if wrong != "" {
		return nil, &Failure{audit.Entry{Action: wrong, Customer: p.Customer, Subject: string(p.ID)}}
	}
	s.Throttle.Forgive(try)
	return p, nil
}

// findWrong returns what was wrong first, if anything.
func (s *Service) findWrong(ctx context.Context, p *account.Person, a Attempt) (audit.Action, error) {
	right, err := matchesPassword(ctx, p.Login.PasswordHash, a.Password)
	switch {
	case err != nil:
		return "", err
	case p.ID == "":
		return wrongEmail, nil
	case !right:
		return wrongPassword, nil
	}
	// Whoever has the password is no stranger, so their guesses at the code are counted together, from whatever address.
	guess := throttle.Attempt{Account: string(p.ID), Device: p.Login.PasswordHash}
	if err := s.Throttle.Begin(guess); err != nil {
		return "", err
	}
	step, found := stepOf(a.Code, p.Login.CodeSecret, s.Now())
	if !found {
		return wrongCode, nil
	}
	if fresh, err := s.Store.UseCode(ctx, p.ID, step); err != nil || !fresh {
		return wrongCode, err
	}
	s.Throttle.Forgive(guess)
	return "", nil
}

// ChangePassword needs all that signing in does. It ends the person's sessions.
func (s *Service) ChangePassword(ctx context.Context, a Attempt, chosen NewPassword) error {
	if err := chosen.check(a.Email); err != nil {
		return err
	}
	proved, err := s.Check(ctx, a)
	if err != nil {
		return err
	}
	hash, err := hashPassword(ctx, chosen.Password)
	if err != nil {
		return err
	}
	return s.Store.ChangePerson(ctx, proved.ID, func(p *account.Person) (audit.Entry, error) {
		if p.Login != proved.Login { // They were reset or removed meanwhile.
			return audit.Entry{}, ErrWrong
		}
		p.Login.PasswordHash = hash
		return audit.Entry{At: s.Now(), Actor: string(p.ID), Customer: p.Customer, Action: changedPassword, Subject: string(p.ID)}, nil
	})
}

// NewDevice returns a mark for a browser in which a person has signed in. It grants nothing but
// an allowance of failures of its own, which strangers cannot use up. A reset makes it worthless.
func NewDevice(p *account.Person) string { return deviceMark(p, rand.Text()) }

func deviceMark(p *account.Person, nonce string) string {
	mac := hmac.New(sha256.New, []byte(p.Login.CodeSecret))
	mac.Write([]byte("device:" + nonce))
	return nonce + "." + hex.EncodeToString(mac.Sum(nil))
}

func isDeviceOf(p *account.Person, mark string) bool {
	nonce, _, _ := strings.Cut(mark, ".")
	return p.Login.CodeSecret != "" && hmac.Equal([]byte(mark), []byte(deviceMark(p, nonce)))
}
