// Package pending describes a change of a policy, or of who approves, that waits for signatures. It does no I/O.
package pending

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/splitter"
)

// An ID names a change, as in "chg-7KQ2M4XA5B".
type ID string

// A State says whether a change still waits, or how it ended.
type State string

// The states.
const (
	Waiting State = "waiting"
	// Signed lasts while a node makes the change.
	Signed    State = "signed"
	Applied   State = "applied"
	Declined  State = "declined"
	Withdrawn State = "withdrawn"
	// Void means that what it would change has changed since it was asked for.
	Void State = "void"
)

// The actors that are neither people nor tokens.
const (
	// Host stands for whoever has the machine's own access to the journal and the settings.
	Host = "system:host"
	// Daemon is the actor of what follows by itself.
	Daemon = "remessa"
)

// A Change is what someone asked for, and who has agreed.
type Change struct {
	ID      ID           `json:"id"`
	State   State        `json:"state"`
	Action  audit.Action `json:"action"`
	AskedAt time.Time    `json:"askedAt"`
	Author  Party        `json:"author"`
	Effect
	Signatures []Signature `json:"signatures"`
	// EndedBy is who declined, withdrew or voided it, and Reason is why it was declined or forced.
	EndedBy string `json:"endedBy,omitzero"`
	Reason  string `json:"reason,omitzero"`
	// Request is what the change is made from. It may hold a secret's hash, so it is never shown.
	Request jsontext.Value `json:"request,omitzero"`
	// Secret is the hash of the link or the token that it issues, which exists only from the last signature on. It is never shown.
	Secret account.SecretHash `json:"secret,omitzero"`
	// FirstHalf starts that link or token, and ends in [HalfMark]. Only the author sees it.
	FirstHalf string `json:"firstHalf,omitzero"`
	// Salt goes into the second half, so that nobody can work that out from the last signer's request. It is never shown.
	Salt string `json:"salt,omitzero"`
	// Mailed means that the link went to its person. It is never shown.
	Mailed bool `json:"mailed,omitzero"`
	// SignedAt is when a node began to make it.
	SignedAt time.Time `json:"signedAt,omitzero"`
}

// An Effect is what a change would do, as its signers are shown it.
type Effect struct {
	// Customer is whose settings, person or token it changes.
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Subject  string                `json:"subject"`
	Changes  []audit.Change        `json:"changes"`
	// Needs is empty if the change takes no signature.
	Needs []Need `json:"needs"`
	// Issues is set if the change lets an approver in.
	Issues Credential `json:"issues,omitzero"`
}

// A Credential is what an approver gets in with. Nobody else sees all of it, or they could sign as that approver.
type Credential string

// The credentials.
const (
	// Link is for the person who is the change's subject.
	Link  Credential = "link"
	Token Credential = "token"
)

// HalfMark stands between the two halves of a credential, which have no lower-case letters. It is
// a letter because messaging apps leave punctuation at the end of a link out of it.
const HalfMark = "x"

// A Need is how many approvers must sign for one policy that a change weakens.
type Need struct {
	Customer   splitter.CustomerName `json:"customer,omitzero"`
	Signatures int                   `json:"signatures"`
}

// A Party is a person or a token, by the name that histories give them.
type Party struct {
	Name     string                `json:"name"`
	Customer splitter.CustomerName `json:"customer,omitzero"`
}

// A Signature is one approver's agreement, or the [Host]'s.
type Signature struct {
	Party
	At time.Time `json:"at"`
}

// Concerns reports whether the change is a customer's own, or weakens its policy. All concern the institution.
func (c *Change) Concerns(name splitter.CustomerName) bool {
	return name == account.Institution || name == c.Customer || slices.ContainsFunc(c.Needs, func(n Need) bool { return n.Customer == name })
}

// SignedBy reports whether someone of that name has signed.
func (c *Change) SignedBy(name string) bool {
	return slices.ContainsFunc(c.Signatures, func(s Signature) bool { return s.Name == name })
}

// Missing counts the signatures that the change still lacks. counts says whether a signer approves for a customer now.
func (c *Change) Missing(counts func(Party, splitter.CustomerName) bool) (missing int) {
	if c.SignedBy(Host) {
		return 0
	}
	for _, need := range c.Needs {
		left := need.Signatures
		for _, s := range c.Signatures {
			if counts(s.Party, need.Customer) {
				left--
			}
		}
		missing = max(missing, left)
	}
	return missing
}

// Entry is the line of the trail for something that was done to the change.
func (c *Change) Entry(at time.Time, actor string, action audit.Action) audit.Entry {
	return audit.Entry{At: at, Actor: actor, Customer: c.Customer, Action: action, Subject: strings.TrimSpace(string(c.ID) + " " + c.Subject), Changes: c.Changes}
}

// End leaves the change declined, withdrawn or void, and returns the line of the trail for that.
func (c *Change) End(at time.Time, actor string, state State, why string) audit.Entry {
	c.State, c.EndedBy, c.Reason = state, actor, why
	e := c.Entry(at, actor, map[State]audit.Action{Declined: ActionDecline, Withdrawn: ActionWithdraw, Void: ActionVoid}[state])
	e.Reason = why
	return e
}

// Reopen has a change wait again that a node began and did not make. If it issues a
// credential, that was lost with the node, so its last signer must sign again for another.
func (c *Change) Reopen() {
	c.State = Waiting
	if c.Issues != "" && !c.SignedBy(Host) {
		c.Signatures = c.Signatures[:len(c.Signatures)-1]
	}
}

// Force gives the change the host's signature, which stands for all, and returns the line of the trail for that.
func (c *Change) Force(at time.Time, why string) audit.Entry {
	c.Signatures, c.Reason = append(c.Signatures, Signature{Party{Name: Host}, at}), why
	e := c.Entry(at, Host, ActionForce)
	e.Reason = why
	return e
}

// SeenBy returns the change without what it is made from and, for a customer, without a trace of any other.
func (c *Change) SeenBy(viewer Party) Change {
	hidden := func(of splitter.CustomerName) bool {
		return viewer.Customer != account.Institution && of != account.Institution && of != viewer.Customer
	}
	seen := *c
	seen.Request, seen.Secret, seen.SignedAt = nil, account.SecretHash{}, time.Time{}
	seen.Salt, seen.Mailed = "", false
	if inUse := c.State == Waiting || c.State == Signed || c.State == Applied; viewer != c.Author || !inUse || c.Mailed || c.SignedBy(Host) {
		seen.FirstHalf = ""
	}
	seen.Needs = slices.DeleteFunc(slices.Clone(c.Needs), func(n Need) bool { return hidden(n.Customer) })
	seen.Signatures = slices.DeleteFunc(slices.Clone(c.Signatures), func(s Signature) bool { return hidden(s.Customer) })
	return seen
}

// What the trail says of a change.
const (
	ActionAsk      audit.Action = "asked for a change"
	ActionSign     audit.Action = "signed a change"
	ActionForce    audit.Action = "forced a change without its signatures"
	ActionDecline  audit.Action = "declined a change"
	ActionWithdraw audit.Action = "withdrew a change"
	ActionVoid     audit.Action = "voided a change"
)
