package rig

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/pending"
)

// Password is every test person's.
const Password = "pão de queijo às três" //nolint:gosec // It is for tests.

// A Person is a client with a person's session.
type Person struct {
	Client
	ID                account.PersonID
	Email, CodeSecret string
}

// An Invitation is what inviting or resetting a person answers.
type Invitation struct {
	ID            account.PersonID `json:"id"`
	Email         string           `json:"email"`
	Link          string           `json:"link"`
	PendingChange *pending.Change  `json:"pendingChange"`
}

// Invite invites a person of a customer, or of the institution if customer is empty, and requires a status.
// Their address is made from their name. members are further JSON members, such as their limits.
func (c Client) Invite(want int, customer, name, role string, members ...string) Invitation {
	c.T.Helper()
	email := strings.ReplaceAll(strings.ToLower(name), " ", ".") + "@example.com"
	body := strings.Join(append([]string{fmt.Sprintf(`"name": %q, "email": %q, "role": %q`, name, email, role)}, members...), ", ")
	return Decode[Invitation](c.T, c.Do(want, http.MethodPost, "/people?customer="+customer, []byte("{"+body+"}")).Body)
}

// Accept chooses a password at an invitation's link, and returns the person, signed in.
func (c Client) Accept(i Invitation) Person {
	c.T.Helper()
	_, link, _ := strings.Cut(i.Link, "?link=")
	p := Person{Client: c, ID: i.ID, Email: i.Email, CodeSecret: login.NewCodeSecret()}
	p.Token, p.Cookie = "", ""
	reply := p.PostForm(http.StatusSeeOther, login.LinkPath, url.Values{
		"link": {link}, "newPassword": {Password}, "again": {Password}, "codeSecret": {p.CodeSecret}, "code": {Code(c.T, p.CodeSecret, time.Now())},
	})
	p.Cookie = reply.Cookies()
	return p
}

// AddPerson invites a person who needs no signature, and signs them in.
func (c Client) AddPerson(customer, name, role string, members ...string) Person {
	c.T.Helper()
	return c.Accept(c.Invite(http.StatusCreated, customer, name, role, members...))
}

// PostForm sends a console's form, and requires a status.
func (c Client) PostForm(want int, path string, form url.Values) Reply {
	c.T.Helper()
	return c.Do(want, http.MethodPost, path, []byte(form.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}

// Cookies returns what a browser would send after the reply.
func (r Reply) Cookies() string {
	var pairs []string
	for _, cookie := range (&http.Response{Header: r.Header}).Cookies() {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	return strings.Join(pairs, "; ")
}

// Code is what an authenticator app shows at a time.
func Code(t testing.TB, secret string, at time.Time) string {
	t.Helper()
	code, err := totp.GenerateCode(secret, at)
	Must(t, err)
	return code
}
