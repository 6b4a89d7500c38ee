// Package openid signs people in through an OpenID Connect provider. The provider says only who
// someone is: whether they may come in, and with what rights, is for the journal to say.
package openid

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const callTimeout = 10 * time.Second

// A Provider is the OpenID Connect provider, and this daemon's registration with it.
type Provider struct {
	Issuer, ClientID string
	// ClientSecret is asked each time, since a reload may change it. It is empty for a public client.
	ClientSecret func() string
	RedirectURL  string

	// discovered is filled in at the first sign-in, so that a provider which is down does not stop the daemon.
	discovered atomic.Pointer[oidc.Provider]
}

// A Flow is the random secret of one sign-in, which only the browser keeps. The state, the nonce and
// the PKCE verifier are derived from it, so any node can finish a sign-in, and starting one stores nothing.
type Flow string

func (f Flow) derive(purpose string) string {
	digest := sha256.Sum256([]byte(purpose + " " + string(f)))
	return base64.RawURLEncoding.EncodeToString(digest[:])
}

// An Identity is who the provider says that someone is.
type Identity struct {
	Issuer, Subject string
	// Email is empty unless the provider has verified it.
	Email string
}

// client keeps no connection open, since sign-ins are few.
var client = &http.Client{Timeout: callTimeout, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider := p.discovered.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, client), p.Issuer); err != nil {
			return nil, nil, err
		}
		p.discovered.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret(), Endpoint: provider.Endpoint(), RedirectURL: p.RedirectURL,
		Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// SignInURL is where to send a browser that has a flow's secret.
func (p *Provider) SignInURL(ctx context.Context, flow Flow) (string, error) {
	_, config, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return config.AuthCodeURL(flow.derive("state"), oidc.Nonce(flow.derive("nonce")), oauth2.S256ChallengeOption(flow.derive("verifier"))), nil
}

// ErrOtherFlow means that the provider's answer is not to a sign-in that this browser began.
var ErrOtherFlow = errors.New("the state or the nonce is not this browser's")

// Identify checks the query with which the provider has sent a browser back. Its errors are for the log, and hold no secret.
func (p *Provider) Identify(ctx context.Context, flow Flow, answer url.Values) (Identity, error) {
	switch {
	case flow == "" || answer.Get("state") != flow.derive("state"):
		return Identity{}, ErrOtherFlow
	case answer.Has("error"):
		return Identity{}, fmt.Errorf("the provider answered %.40q", answer.Get("error"))
	}
	ctx = oidc.ClientContext(ctx, client)
	provider, config, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	token, err := config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(flow.derive("verifier")))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused { // Its own text may quote the request.
		return Identity{}, fmt.Errorf("the provider refused the code with status %d and %.40q", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return Identity{}, err
	}
	signed, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, signed)
	if err != nil {
		return Identity{}, err
	}
	if id.Nonce != flow.derive("nonce") || id.Subject == "" {
		return Identity{}, ErrOtherFlow
	}
	email, err := verifiedEmail(ctx, provider, token, id)
	return Identity{Issuer: id.Issuer, Subject: id.Subject, Email: email}, err
}

// verifiedEmail looks in the ID token, and then asks: the standard lets a provider give it in either place.
func verifiedEmail(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, id *oidc.IDToken) (string, error) {
	var claims oidc.UserInfo
	if id.Claims(&claims) == nil && claims.EmailVerified && claims.Email != "" {
		return claims.Email, nil
	}
	if provider.UserInfoEndpoint() == "" {
		return "", nil
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil || info.Subject != id.Subject || !info.EmailVerified {
		return "", err
	}
	return info.Email, nil
}
