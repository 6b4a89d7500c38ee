package controls

import (
	"context"
	"errors"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// ErrNoChange means that no change that the actor may see has that id.
var ErrNoChange = message.Errorf("there is no such change")

// Shown is a change as one actor sees it.
type Shown struct {
	pending.Change
	Issued
	// AuthorName, SubjectName and EndedByName are there for those that are people.
	AuthorName  string `json:"authorName,omitzero"`
	SubjectName string `json:"subjectName,omitzero"`
	EndedByName string `json:"endedByName,omitzero"`
	// SignerNames has a name for each of the Signatures.
	SignerNames []string `json:"signerNames,omitempty"`
	Missing     int      `json:"signaturesMissing"`
	// TooFewApprovers means that it cannot get them, so that only the host can let it through.
	TooFewApprovers bool `json:"tooFewApprovers,omitzero"`

	MaySign     bool `json:"-"`
	MayDecline  bool `json:"-"`
	MayWithdraw bool `json:"-"`
}

// Waiting lists the changes that wait, and concern the actor's scope.
func (g *Gate) Waiting(ctx context.Context, actor auth.Actor) ([]*Shown, error) {
	waiting, err := g.Journal.WaitingChanges(ctx)
	if err != nil || len(waiting) == 0 {
		return nil, err
	}
	directory, err := g.Journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	var list []*Shown
	actors := g.Actors(directory)
	for _, c := range waiting {
		if maySee(actor, c) && c.Concerns(actor.Scope().Customer) {
			list = append(list, show(actor, c, directory, actors))
		}
	}
	return list, nil
}

// Change returns one change, in any state.
func (g *Gate) Change(ctx context.Context, actor auth.Actor, id pending.ID) (*Shown, error) {
	c, err := g.find(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	directory, err := g.Journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	return show(actor, c, directory, g.Actors(directory)), nil
}

func (g *Gate) find(ctx context.Context, actor auth.Actor, id pending.ID) (*pending.Change, error) {
	c, err := g.Journal.PendingChange(ctx, id)
	if errors.Is(err, payment.ErrNotFound) || err == nil && !maySee(actor, c) {
		return nil, ErrNoChange
	}
	return c, err
}

func show(actor auth.Actor, c *pending.Change, directory *account.Directory, actors []auth.Actor) *Shown {
	shown := &Shown{Change: c.SeenBy(partyOf(actor))}
	shown.AuthorName, shown.SubjectName = directory.PersonName(shown.Author.Name), directory.PersonName(shown.Subject)
	shown.EndedByName = directory.PersonName(shown.EndedBy)
	for _, signature := range shown.Signatures {
		shown.SignerNames = append(shown.SignerNames, directory.NameOf(signature.Name))
	}
	if c.State != pending.Waiting {
		return shown
	}
	signedByAll := *c
	signedByAll.Signatures = slices.Clone(c.Signatures)
	for _, a := range actors {
		if maySign(a, &signedByAll) == nil {
			signedByAll.Signatures = append(signedByAll.Signatures, pending.Signature{Party: partyOf(a)})
		}
	}
	shown.Missing, shown.TooFewApprovers = missing(c, actors), missing(&signedByAll, actors) > 0
	shown.MaySign, shown.MayDecline, shown.MayWithdraw = maySign(actor, c) == nil, approvesAny(actor, c), mayWithdraw(actor, c)
	return shown
}

// missing counts only the signatures of those who still approve.
func missing(c *pending.Change, actors []auth.Actor) int {
	return c.Missing(func(signer pending.Party, customer splitter.CustomerName) bool {
		return slices.ContainsFunc(actors, func(a auth.Actor) bool { return is(signer)(a) && approves(a, customer) })
	})
}

// MaySign reports whether a change waits for the actor's signature.
func MaySign(actor auth.Actor, c *pending.Change) bool {
	return c.State == pending.Waiting && maySign(actor, c) == nil
}

func maySign(actor auth.Actor, c *pending.Change) error {
	switch {
	case actor.Name == c.Author.Name:
		return ErrOwnChange
	case !approvesAny(actor, c):
		return ErrNotItsSigner
	case c.SignedBy(actor.Name):
		return ErrSignedBefore
	}
	return nil
}

func maySee(actor auth.Actor, c *pending.Change) bool {
	return c.Concerns(actor.Customer) && actor.Authorize(auth.SeeAll, auth.OnCustomer(actor.Customer)) == nil
}

func mayWithdraw(actor auth.Actor, c *pending.Change) bool {
	return is(c.Author)(actor) || actor.Authorize(auth.Administer, auth.OnCustomer(account.Institution)) == nil
}

func approvesAny(actor auth.Actor, c *pending.Change) bool {
	return slices.ContainsFunc(c.Needs, func(n pending.Need) bool { return approves(actor, n.Customer) })
}

func approves(actor auth.Actor, customer splitter.CustomerName) bool {
	return actor.Authorize(auth.Approve, auth.OnCustomer(customer)) == nil
}

func partyOf(actor auth.Actor) pending.Party {
	return pending.Party{Name: actor.Name, Customer: actor.Customer}
}

func is(p pending.Party) func(auth.Actor) bool {
	return func(a auth.Actor) bool { return partyOf(a) == p }
}
