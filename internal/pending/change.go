// Package pending describes a change of a policy, or of who approves, that waits for signatures. It does no I/O.
package pending

import (
	"slices"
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

// Host is the actor of what is done with the machine's own access to the journal and the settings.
const Host = "system:host"

// A Change is what someone asked for, and who has agreed.
type Change struct {
	ID      ID           `json:"id"`
	State   State        `json:"state"`
	Action  audit.Action `json:"action"`
	AskedAt time.Time    `json:"askedAt"`
	Author  Party        `json:"author"`
	Effect
	Signatures []Signature `json:"signatures"`
	// Reason is what the approver who declined it wrote.
	Reason string `json:"reason,omitzero"`
	// Request is what the change is made from. It may hold a secret's hash, so it is never shown.
	Request jsontext.Value `json:"request,omitzero"`
}

// An Effect is what a change would do, as its signers are shown it.
type Effect struct {
	// Customer is whose settings, person or token it changes.
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Subject  string                `json:"subject"`
	Changes  []audit.Change        `json:"changes"`
	// Needs is empty if the change takes no signature.
	Needs []Need `json:"needs"`
}

// A Need is how many approvers must sign for one policy that a change weakens.
type Need struct {
	Customer   splitter.CustomerName `json:"customer,omitzero"`
	Signatures int                   `json:"signatures"`
}

// A Party is a person or a token. Two customers may have tokens of one name.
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
	return audit.Entry{At: at, Actor: actor, Customer: c.Customer, Action: action, Subject: c.Subject + " (" + string(c.ID) + ")", Changes: c.Changes}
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
