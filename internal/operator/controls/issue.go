package controls

import (
	"context"

	"github.com/remessa/remessa/internal/account"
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

// Issue makes a credential, and returns the hash to store. Both are zero if kind is.
func Issue(kind pending.Credential, journalID, baseURL string) (issued Issued, secret account.SecretHash) {
	switch kind {
	case pending.Link:
		issued.Link, secret = login.NewLink(baseURL, "")
	case pending.Token:
		issued.Token, secret = auth.NewSecret(journalID, "")
	}
	return issued, secret
}

// deliver mails a link if it can, and returns what is left for the signer.
func (g *Gate) deliver(ctx context.Context, to account.PersonID, issued Issued) Issued {
	if issued.Link != "" && g.MailLink != nil && g.MailLink(ctx, to, issued.Link) {
		return Issued{LinkMailed: true}
	}
	return issued
}
