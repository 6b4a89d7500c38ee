package view

import (
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
	"github.com/remessa/remessa/message"
)

// SignatureState says what became of a signature.
type SignatureState string

// The states of a signature.
const (
	// SignatureValid counts towards what the batch now waits for.
	SignatureValid SignatureState = "valid"
	// SignatureUsed was one of those that approved it.
	SignatureUsed SignatureState = "used"
	// SignatureVoid was given before the batch changed, or by someone who may no longer sign it.
	SignatureVoid SignatureState = "void"
)

// Signature is an approver's signature on a batch. Name is how to show the Signer.
type Signature struct {
	Signer string         `json:"signer"`
	Name   string         `json:"name"`
	At     time.Time      `json:"at"`
	State  SignatureState `json:"state"`
}

// OfSignature describes a signature as it stands in a round.
func OfSignature(s approval.Signature, round *approval.Round, directory *account.Directory) Signature {
	state := SignatureVoid
	if s.Used {
		state = SignatureUsed
	} else if round.Counts(s) {
		state = SignatureValid
	}
	return Signature{Signer: s.Signer, Name: directory.NameOf(s.Signer), At: local(s.At), State: state}
}

// Decline says who declined a batch, and why. Name is how to show By.
type Decline struct {
	By     string          `json:"by"`
	Name   string          `json:"name"`
	At     time.Time       `json:"at"`
	Reason message.Message `json:"reason"`
}

// OfDecline describes a decline, or returns nil if there was none.
func OfDecline(c *payment.Cause, directory *account.Directory) *Decline {
	if c == nil {
		return nil
	}
	return &Decline{By: c.Actor, Name: directory.NameOf(c.Actor), At: local(c.At), Reason: c.Reason.Message()}
}

// ValidSignatures are those that count towards what the batch waits for.
func (b Batch) ValidSignatures() []Signature {
	return slices.DeleteFunc(slices.Clone(b.Signatures), func(s Signature) bool { return s.State != SignatureValid })
}
