package controls

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
)

// Why a change cannot be signed, declined or withdrawn.
const (
	ErrOwnChange    = auth.Refusal("a change must be signed by someone other than its author")
	ErrNotItsSigner = auth.Refusal("only an approver under the policy that this change weakens may sign or decline it")
	ErrNotItsAuthor = auth.Refusal("only its author, or an administrator, may withdraw a change")
	ErrSignedBefore = payment.StateError("you have signed this change already: it needs another approver")
	ErrEnded        = payment.StateError("this change no longer waits for signatures")
	ErrVoid         = payment.StateError("this change is void, since what it changes or who asked for it has changed: ask for it again")
)

// Sign adds the actor's signature, and makes the change if that was the last one missing.
// The result then has the second half of the credential that the change issues, unless that went by mail.
// Signing again with the same seed, which may be empty, returns the same half: see [auth.NewSecret].
func (g *Gate) Sign(ctx context.Context, actor auth.Actor, id pending.ID, seed string) (*Shown, error) {
	seed = fmt.Sprintln(actor.Name, id, cmp.Or(seed, rand.Text()))
	result, err, _ := g.clicks.Do(seed, func() (any, error) { return g.sign(ctx, actor, id, seed) })
	shown, _ := result.(*Shown)
	return shown, err
}

func (g *Gate) sign(ctx context.Context, actor auth.Actor, id pending.ID, seed string) (*Shown, error) {
	c, err := g.find(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	secondHalf, secret := Issue(c, g.Journal.ID(), seed+c.Salt)
	_, refusal := g.act(ctx, actor, id, func(c *pending.Change) error {
		if err := maySign(actor, c); err != nil {
			return err
		}
		return g.advance(ctx, c, &pending.Signature{Party: partyOf(actor), At: g.Now()}, secret)
	})
	if c, err = g.find(ctx, actor, id); err != nil {
		return nil, errors.Join(refusal, err)
	}
	// The second click of two is refused, but it is the one whose page the signer sees.
	isIssued := c.Issues != "" && c.Secret == secret && (c.State == pending.Signed || c.State == pending.Applied)
	if refusal != nil && !isIssued {
		return nil, refusal
	}
	shown, err := g.Change(ctx, actor, id)
	if err == nil && isIssued {
		shown.Issued, err = g.deliver(ctx, c, secondHalf)
	}
	return shown, err
}

// Decline ends a change, for a reason that its author sees.
func (g *Gate) Decline(ctx context.Context, actor auth.Actor, id pending.ID, why string) (*Shown, error) {
	return g.act(ctx, actor, id, func(c *pending.Change) error {
		if !approvesAny(actor, c) {
			return ErrNotItsSigner
		}
		return g.end(ctx, id, actor.Name, pending.Declined, why)
	})
}

// Withdraw ends a change that is no longer wanted.
func (g *Gate) Withdraw(ctx context.Context, actor auth.Actor, id pending.ID) (*Shown, error) {
	return g.act(ctx, actor, id, func(c *pending.Change) error {
		if !mayWithdraw(actor, c) {
			return ErrNotItsAuthor
		}
		return g.end(ctx, id, actor.Name, pending.Withdrawn, "")
	})
}

// act does something to a waiting change that the actor may see, and returns it as it is afterwards.
func (g *Gate) act(ctx context.Context, actor auth.Actor, id pending.ID, do func(*pending.Change) error) (*Shown, error) {
	c, err := g.find(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if c.State != pending.Waiting {
		return nil, ErrEnded
	}
	if err := do(c); err != nil {
		return nil, err
	}
	return g.Change(ctx, actor, id)
}

// advance records a signature, if there is one, and makes the change if none is missing then.
// Only the caller that takes it from waiting to signed makes it, so it is made at most once.
// secret is the hash of the credential that a last signature issues.
func (g *Gate) advance(ctx context.Context, c *pending.Change, signature *pending.Signature, secret account.SecretHash) error {
	directory, err := g.directory(ctx)
	if err != nil {
		return err
	}
	actors := g.Actors(directory)
	stands, err := g.stands(ctx, directory, actors, c)
	if err != nil {
		return err
	}
	if !stands {
		return errors.Join(g.end(ctx, c.ID, pending.Daemon, pending.Void, ""), ErrVoid)
	}
	c, err = g.Journal.EditPendingChange(ctx, c.ID, func(c *pending.Change) (entries []audit.Entry, err error) {
		switch {
		case c.State != pending.Waiting:
			return nil, ErrEnded
		case signature != nil && c.SignedBy(signature.Name):
			return nil, ErrSignedBefore
		case signature != nil:
			c.Signatures, entries = append(c.Signatures, *signature), []audit.Entry{c.Entry(signature.At, signature.Name, pending.ActionSign)}
		}
		if missing(c, actors) > 0 {
			return entries, nil
		}
		c.State, c.SignedAt = pending.Signed, g.Now()
		if signature != nil {
			c.Secret = secret
		}
		return entries, nil
	})
	if err != nil || c.State != pending.Signed {
		return err
	}
	return g.apply(context.WithoutCancel(ctx), c)
}

// stands reports whether a change would still do just what its signers are shown, and whether its author is still there.
func (g *Gate) stands(ctx context.Context, directory *account.Directory, actors []auth.Actor, c *pending.Change) (bool, error) {
	kind := g.kinds[c.Action]
	if kind == nil || c.Author.Name != auth.Anonymous.Name && !slices.ContainsFunc(actors, is(c.Author)) {
		return false, nil
	}
	plan, refusal := kind.planStored(ctx, directory, c.Request)
	if refusal != nil {
		return false, ctx.Err()
	}
	effect, err := g.effectOf(ctx, directory, plan)
	if err != nil {
		return false, err
	}
	shown, errShown := json.Marshal(c.Effect)
	now, errNow := json.Marshal(effect)
	return slices.Equal(shown, now), errors.Join(errShown, errNow)
}

func (g *Gate) apply(ctx context.Context, c *pending.Change) error {
	failure := g.kinds[c.Action].applyStored(ctx, c)
	_, err := g.Journal.EditPendingChange(ctx, c.ID, func(c *pending.Change) ([]audit.Entry, error) {
		if c.State = pending.Applied; failure == nil {
			return nil, nil
		}
		return []audit.Entry{c.End(g.Now(), pending.Daemon, pending.Void, "")}, nil
	})
	g.Log.Info("a change has its signatures", "change", c.ID, "action", c.Action, "made", failure == nil)
	return errors.Join(failure, err)
}

func (g *Gate) end(ctx context.Context, id pending.ID, actor string, state pending.State, why string) error {
	_, err := g.Journal.EditPendingChange(ctx, id, func(c *pending.Change) ([]audit.Entry, error) {
		if c.State != pending.Waiting {
			return nil, ErrEnded
		}
		return []audit.Entry{c.End(g.Now(), actor, state, why)}, nil
	})
	return err
}
