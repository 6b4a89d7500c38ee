package controls

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/pending"
)

// Issued is a new approver's credential, for whoever let the change through to pass on. It is shown only once.
type Issued struct {
	Link  string `json:"link,omitzero"`
	Token string `json:"token,omitzero"`
	// LinkMailed means that the link went to its person, and to nobody else.
	LinkMailed bool `json:"linkMailed,omitzero"`
}

// Issue makes a credential, and returns the hash to store. Both are zero if kind is. The seed may be empty: see [auth.NewSecret].
func Issue(kind pending.Credential, journalID, baseURL, seed string) (issued Issued, secret account.SecretHash) {
	switch kind {
	case pending.Link:
		issued.Link, secret = login.NewLink(baseURL, seed)
	case pending.Token:
		issued.Token, secret = auth.NewSecret(journalID, seed)
	}
	return issued, secret
}

// deliver mails a change's link if it can, and returns what is left for the signer.
func (g *Gate) deliver(ctx context.Context, c *pending.Change, issued Issued) (Issued, error) {
	switch {
	case c.Mailed:
		return Issued{LinkMailed: true}, nil
	case issued.Link == "" || g.MailLink == nil:
		return issued, nil
	case c.State != pending.Applied:
		return Issued{}, nil // Another node is making the change, and will mail the link.
	case !g.MailLink(ctx, account.PersonID(c.Subject), issued.Link):
		return issued, nil
	}
	_, err := g.Journal.EditPendingChange(ctx, c.ID, func(c *pending.Change) ([]audit.Entry, error) {
		c.Mailed = true
		return nil, nil
	})
	return Issued{LinkMailed: true}, err
}
