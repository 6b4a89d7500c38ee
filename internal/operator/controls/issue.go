package controls

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/pending"
)

// A new approver's link or token is made of two halves. The change's author sees only the first, and its last signer
// only the second. With the whole, the author could both send and sign, and the signer could sign twice.

// Issued is what the last signer is told of a new approver's link or token. It is shown only once.
type Issued struct {
	SecondHalf string `json:"secondHalf,omitzero"`
	// LinkMailed means that the whole link went to its person, and to nobody else.
	LinkMailed bool `json:"linkMailed,omitzero"`
}

func (g *Gate) newFirstHalf(kind pending.Credential) (half string) {
	switch kind {
	case pending.Link:
		half, _ = login.NewLink(g.BaseURL, "")
	case pending.Token:
		half, _ = auth.NewSecret(g.Journal.ID(), "")
	default:
		return ""
	}
	return half + pending.HalfMark
}

// Issue makes the second half of a change's credential, and returns the hash of the whole. Both are zero
// if the change issues none. The seed may be empty: see [auth.NewSecret].
func Issue(c *pending.Change, journalID, seed string) (secondHalf string, whole account.SecretHash) {
	secondHalf = auth.SecretOf(seed)
	switch c.Issues {
	case pending.Link:
		return secondHalf, login.HashOfAddress(c.FirstHalf + secondHalf)
	case pending.Token:
		return secondHalf, auth.HashOf(journalID, c.FirstHalf+secondHalf)
	}
	return "", whole
}

// deliver mails a change's link if it can, and returns what is left for the signer.
func (g *Gate) deliver(ctx context.Context, c *pending.Change, secondHalf string) (Issued, error) {
	switch {
	case c.Mailed:
		return Issued{LinkMailed: true}, nil
	case c.Issues != pending.Link || g.MailLink == nil:
		return Issued{SecondHalf: secondHalf}, nil
	case c.State != pending.Applied:
		return Issued{}, nil // Another node is making the change, and will mail the link.
	case !g.MailLink(ctx, account.PersonID(c.Subject), c.FirstHalf+secondHalf):
		return Issued{SecondHalf: secondHalf}, nil
	}
	_, err := g.Journal.EditPendingChange(ctx, c.ID, func(c *pending.Change) ([]audit.Entry, error) {
		c.Mailed = true
		return nil, nil
	})
	return Issued{LinkMailed: true}, err
}
