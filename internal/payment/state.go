// Package payment holds every rule about a payment: its states, what each event does to
// it, the rule for repeats, and the recovery after a restore. It does no I/O and reads no
// clock. A transition is a function that changes an [Entry]; the journal runs each one in a
// transaction, and saves the result.
package payment

import (
	"strings"

	"github.com/remessa/remessa/splitter"
)

// State is where a payment stands.
type State string

// The states. An instruction ends Applied or Refused.
const (
	Pending   State = "pending"
	Scheduled State = "scheduled" // for its date
	Held      State = "held"      // for a person
	Settled   State = "settled"
	Refused   State = "refused"
	Cancelled State = "cancelled"
	Returned  State = "returned"
	Applied   State = "applied"
)

// States lists every state, in the order in which they are shown.
var States = []State{Settled, Applied, Pending, Scheduled, Held, Refused, Returned, Cancelled}

// Open reports whether the payment has no outcome yet.
func (s State) Open() bool { return s == Pending || s == Scheduled || s == Held }

// Live reports whether the payment is paid, or may yet be.
func (s State) Live() bool { return s.Open() || s == Settled }

// failed reports whether the payment ended unpaid without anyone having chosen that.
func (s State) failed() bool { return s == Refused || s == Returned }

// The occurrence codes that this package assigns, as opposed to those that a rail gives.
const (
	CodePaid         splitter.Code = "00"
	CodeCancelled    splitter.Code = "02"
	CodeUnsupported  splitter.Code = "AJ"
	CodeBank         splitter.Code = "AL"
	CodeDate         splitter.Code = "AP"
	CodeRepeat       splitter.Code = "BB"
	CodeNotFound     splitter.Code = "BC"
	CodeAccepted     splitter.Code = "BD"
	CodeChanged      splitter.Code = "BE"
	CodeDeleted      splitter.Code = "BF"
	CodeReturned     splitter.Code = "H4"
	CodeNotCompleted splitter.Code = "PA"
	CodeQRCode       splitter.Code = "PK"
)

// IsCode reports whether a text has the form of an occurrence code.
func IsCode(code splitter.Code) bool {
	return len(code) == 2 && strings.Trim(string(code), "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// RefusalCode keeps a rail's code unless an ERP would read it as anything but
// a refusal, or could not read it at all.
func RefusalCode(code splitter.Code) splitter.Code {
	switch code {
	case CodePaid, "03", CodeAccepted, CodeChanged, CodeDeleted, "BR", "BS", CodeReturned, "ZA", "ZB", "ZC", "ZD":
		return CodeNotCompleted
	}
	if !IsCode(code) {
		return CodeNotCompleted
	}
	return code
}
