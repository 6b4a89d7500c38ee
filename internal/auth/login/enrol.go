package login

import (
	"context"
	"crypto/sha256"
	"net/mail"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
)

const (
	// LinkLife is how long a one-time link works.
	LinkLife = 72 * time.Hour
	// LinkPath is the console's page that a link opens.
	LinkPath  = "/console/welcome"
	linkQuery = LinkPath + "?link="

	maxNameLength  = 80
	maxEmailLength = 254
)

// ErrName refuses a person's name.
const ErrName = payment.StateError("the name must be one line, of up to 80 characters")

const (
	errShortPassword   = payment.StateError("the password must have at least 12 characters")
	errPlainPassword   = payment.StateError("that password is too easy to guess: try a few unrelated words")
	errPasswordsDiffer = payment.StateError("the two passwords differ")
	errNoCodeSecret    = payment.StateError("the form is incomplete: open the link again")
	errWrongFirstCode  = payment.StateError("that is not the code for this key: check the phone's clock, and type the code that the app shows now")
	errHasToken        = payment.StateError("this link ended when the daemon was given a token: sign in with that token, and invite people from there")
	errEmail           = payment.StateError("the e-mail address must look like ana@example.com")
)

const (
	enrolled  audit.Action = "chose a password"
	madeFirst audit.Action = "became the first administrator"
)

// NewLink returns the address of a new one-time link, and the hash to store. The seed may be empty: see [auth.NewSecret].
func NewLink(baseURL, seed string) (string, account.SecretHash) {
	secret := auth.SecretOf(seed)
	return baseURL + linkQuery + secret, hashOfLink(secret)
}

// HashOfAddress returns the hash to store for a link's whole address.
func HashOfAddress(address string) account.SecretHash {
	_, secret, _ := strings.Cut(address, linkQuery)
	return hashOfLink(secret)
}

func hashOfLink(secret string) account.SecretHash { return sha256.Sum256([]byte(secret)) }

// FirstLink returns a link that makes the first administrator. It works while the institution has no people,
// and the settings have no token.
func (s *Service) FirstLink(ctx context.Context, baseURL string) (string, error) {
	address, hash := NewLink(baseURL, "")
	return address, s.Store.AddFirstLink(ctx, account.Link{Hash: hash, ExpiresAt: s.Now().Add(LinkLife)}, s.Now())
}

// Invited returns whom a link's secret is for. For the first administrator, that is a person with no id.
func (s *Service) Invited(ctx context.Context, link string) (*account.Person, error) {
	person, err := s.Store.Invited(ctx, hashOfLink(link), s.Now())
	if err == nil && person.ID == "" && len(s.Tokens()) > 0 { // It may lie forgotten in the output of an earlier start.
		return nil, errHasToken
	}
	return person, err
}

// An Identity is what a person is called, and their address.
type Identity struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Normalize trims both and lowers the address, or says what is wrong with them.
func (i *Identity) Normalize() error {
	i.Name, i.Email = strings.TrimSpace(i.Name), strings.ToLower(strings.TrimSpace(i.Email))
	if i.Name == "" || utf8.RuneCountInString(i.Name) > maxNameLength || safe.Line(i.Name) != i.Name {
		return ErrName
	}
	if parsed, err := mail.ParseAddress(i.Email); err != nil || parsed.Address != i.Email || len(i.Email) > maxEmailLength || safe.Line(i.Email) != i.Email {
		return errEmail
	}
	return nil
}

// An Enrolment is what a person fills in at their link.
type Enrolment struct {
	Link string
	// Identity is only read for the first administrator, whom nobody has named.
	Identity
	NewPassword
	// Code proves that the person's app has CodeSecret.
	CodeSecret, Code string
	Language         string
}

// Enrol uses a link up, and returns the person, who can now sign in.
func (s *Service) Enrol(ctx context.Context, e Enrolment) (*account.Person, error) {
	person, err := s.Invited(ctx, e.Link)
	if err != nil {
		return nil, err
	}
	if person.ID != "" {
		e.Identity = Identity{Name: person.Name, Email: person.Email}
	}
	if err := e.Normalize(); err != nil {
		return nil, err
	}
	if err := e.check(e.Email); err != nil {
		return nil, err
	}
	step, found := stepOf(e.Code, e.CodeSecret, s.Now())
	if !found {
		return nil, errWrongFirstCode
	}
	hash, err := hashPassword(ctx, e.Password)
	if err != nil {
		return nil, err
	}
	err = s.Store.UseLink(ctx, hashOfLink(e.Link), s.Now(), step, func(p *account.Person) (entry audit.Entry, err error) {
		entry.Action = enrolled
		if p.ID == "" {
			p.ID, p.Name, p.Email, p.Role = account.NewPersonID(), e.Name, e.Email, string(auth.RoleOperate)
			entry.Action = madeFirst
			entry.Changes, err = audit.Compare(Identity{}, e.Identity)
		}
		p.Language, p.Login = e.Language, account.Login{PasswordHash: hash, CodeSecret: e.CodeSecret}
		entry.At, entry.Actor, entry.Customer, entry.Subject = s.Now(), string(p.ID), p.Customer, string(p.ID)
		person = p
		return entry, err
	})
	return person, err
}
