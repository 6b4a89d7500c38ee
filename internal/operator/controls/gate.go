// Package controls keeps one person from getting round an approval policy. A change that weakens
// a policy, or adds an approver under one, waits here until that policy's approvers have signed it.
package controls

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/singleflight"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/splitter"
)

// maxWaiting bounds one customer's waiting changes, which are all read together.
const maxWaiting = 100

const errTooMany = payment.StateError("too many changes await signatures: have some signed, or withdraw them")

// A Gate makes a change at once, or keeps it until it is signed.
type Gate struct {
	Journal *journal.Journal
	// Actors lists every person and token that can act now.
	Actors func(*account.Directory) []auth.Actor
	// BaseURL is what links start with.
	BaseURL string
	// MailLink, if set, mails a person their link, and reports whether the mail server took it.
	MailLink func(ctx context.Context, to account.PersonID, link string) bool
	Now      func() time.Time
	Log      *slog.Logger

	kinds map[audit.Action]storedKind
	// clicks joins the requests of a double click that overlap.
	clicks singleflight.Group
}

// A Plan is what a request would do.
type Plan struct {
	// Customer is whose settings, person or token it changes, and Subject is the name or the id of that.
	Customer splitter.CustomerName
	Subject  string
	// Changes are shown to the signers. If they come out differently at the last signature, the change is void.
	Changes []audit.Change
	// AddsApprover means that someone new could approve for Customer afterwards, or could approve more.
	AddsApprover bool
	// Issues is what that approver gets in with. It is completed at the last signature, if the change needs any.
	Issues pending.Credential
	// Weakens lists those whose policies it would loosen in any other way.
	Weakens []splitter.CustomerName
}

// A Kind is one sort of change, whose request is a T. The request is stored as JSON, so it holds no secret but a hash.
type Kind[T any] struct {
	// Action names the kind in stored changes, and is shown to signers, as in "add a token".
	Action audit.Action
	// Plan changes nothing. It refuses a request that cannot be made.
	Plan func(context.Context, *account.Directory, T) (Plan, error)
	// Apply makes the change, and records it in the trail as the author's.
	Apply func(ctx context.Context, author string, request T) error
	// Issue puts the hash of a credential in a request whose plan issues one, in place of any that its author has seen.
	Issue func(request *T, secret account.SecretHash)
	// Made reports whether Apply has taken effect, after a crash. Every kind that may wait has it.
	Made func(context.Context, *account.Directory, T) (bool, error)

	gate *Gate
}

// storedKind is a [Kind] for requests that are read from the journal.
type storedKind interface {
	planStored(context.Context, *account.Directory, jsontext.Value) (Plan, error)
	applyStored(context.Context, *pending.Change) error
	madeStored(context.Context, *account.Directory, *pending.Change) (bool, error)
}

// Define tells the gate of a kind. It is called while the daemon is wired, since any node may get the last signature.
func Define[T any](g *Gate, kind Kind[T]) *Kind[T] {
	if g.kinds == nil {
		g.kinds = map[audit.Action]storedKind{}
	}
	kind.gate, g.kinds[kind.Action] = g, &kind
	return &kind
}

// Do makes a change and returns nil, or returns it as it waits for signatures. The caller has authorized the actor.
// Either way, it voids the changes that waited for the same subject.
func (k *Kind[T]) Do(ctx context.Context, actor auth.Actor, request T) (*pending.Change, error) {
	g := k.gate
	directory, err := g.directory(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := k.Plan(ctx, directory, request)
	if err != nil {
		return nil, err
	}
	effect, err := g.effectOf(ctx, directory, plan)
	if err != nil {
		return nil, err
	}
	waiting, err := g.Journal.WaitingChanges(ctx)
	if err != nil {
		return nil, err
	}
	waiting = slices.DeleteFunc(waiting, func(c *pending.Change) bool { return c.Customer != plan.Customer })
	if len(effect.Needs) > 0 && len(waiting) >= maxWaiting {
		return nil, errTooMany
	}
	for _, earlier := range waiting {
		if earlier.Subject == plan.Subject {
			if err := g.end(ctx, earlier.ID, actor.Name, pending.Void, ""); err != nil && !errors.Is(err, ErrEnded) {
				return nil, err
			}
		}
	}
	if len(effect.Needs) == 0 {
		return nil, k.Apply(ctx, actor.Name, request)
	}
	change := &pending.Change{
		ID: pending.ID("chg-" + rand.Text()[:10]), State: pending.Waiting, Action: k.Action, AskedAt: g.Now(), Author: partyOf(actor), Effect: effect,
		FirstHalf: g.newFirstHalf(effect.Issues), Salt: rand.Text(),
	}
	if change.Request, err = json.Marshal(request, json.FormatNilSliceAsNull(true)); err != nil {
		return nil, err
	}
	if err := g.Journal.AddPendingChange(ctx, change); err != nil {
		return nil, err
	}
	g.Log.Info("a change awaits signatures", "change", change.ID, "action", k.Action, "customer", plan.Customer, "actor", actor.Name)
	return new(change.SeenBy(partyOf(actor))), nil
}

func (k *Kind[T]) planStored(ctx context.Context, directory *account.Directory, stored jsontext.Value) (Plan, error) {
	var request T
	if err := json.Unmarshal(stored, &request); err != nil {
		return Plan{}, err
	}
	return k.Plan(ctx, directory, request)
}

func (k *Kind[T]) applyStored(ctx context.Context, c *pending.Change) error {
	request, err := k.signedRequest(c)
	if err != nil {
		return err
	}
	return k.Apply(ctx, c.Author.Name, request)
}

func (k *Kind[T]) madeStored(ctx context.Context, directory *account.Directory, c *pending.Change) (bool, error) {
	request, err := k.signedRequest(c)
	if err != nil {
		return false, err
	}
	return k.Made(ctx, directory, request)
}

func (k *Kind[T]) signedRequest(c *pending.Change) (request T, err error) {
	if err = json.Unmarshal(c.Request, &request); err == nil && c.Issues != "" {
		k.Issue(&request, c.Secret)
	}
	return request, err
}

// directory does not trust the cache, which may lack a policy that another node has just saved.
func (g *Gate) directory(ctx context.Context) (*account.Directory, error) {
	g.Journal.RefreshDirectory(ctx)
	return g.Journal.Directory(ctx)
}

// effectOf says who must sign a plan. The institution's approvers approve for every customer, so a new one weakens every policy.
func (g *Gate) effectOf(ctx context.Context, directory *account.Directory, plan Plan) (pending.Effect, error) {
	weakened := slices.Clone(plan.Weakens)
	if plan.AddsApprover {
		weakened = append(weakened, plan.Customer)
	}
	if plan.AddsApprover && plan.Customer == account.Institution {
		for _, c := range directory.All() {
			weakened = append(weakened, c.Name)
		}
	}
	slices.Sort(weakened)
	effect := pending.Effect{Customer: plan.Customer, Subject: plan.Subject, Changes: plan.Changes, Issues: plan.Issues}
	for _, name := range slices.Compact(weakened) {
		policy, err := g.Journal.PolicyInForce(ctx, name)
		if err != nil {
			return effect, err
		}
		if policy.InForce() {
			effect.Needs = append(effect.Needs, pending.Need{Customer: name, Signatures: policy.SignaturesNeeded()})
		}
	}
	return effect, nil
}
