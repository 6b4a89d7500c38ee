// Package lifecycle holds the rules of the books: a payment's states, the moves
// between them, and the rule for repeats. It does no I/O.
package lifecycle

import "github.com/remessa/remessa/splitter"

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

// The occurrence codes that the lifecycle itself gives.
const (
	CodePaid         splitter.Code = "00"
	CodeCancelled    splitter.Code = "02"
	CodeUnsupported  splitter.Code = "AJ"
	CodeDate         splitter.Code = "AP"
	CodeRepeat       splitter.Code = "BB"
	CodeNotFound     splitter.Code = "BC"
	CodeAccepted     splitter.Code = "BD"
	CodeChanged      splitter.Code = "BE"
	CodeDeleted      splitter.Code = "BF"
	CodeReturned     splitter.Code = "H4"
	CodeNotCompleted splitter.Code = "PA"
)

// refusalCode keeps a rail's code unless an ERP would read it as anything but
// a refusal, or could not read it at all.
func refusalCode(code splitter.Code) splitter.Code {
	switch code {
	case CodePaid, "03", CodeAccepted, CodeChanged, CodeDeleted, "BR", "BS", CodeReturned, "ZA", "ZB", "ZC", "ZD":
		return CodeNotCompleted
	}
	for _, c := range []byte(code) {
		if (c < '0' || c > '9') && (c < 'A' || c > 'Z') {
			return CodeNotCompleted
		}
	}
	if len(code) != 2 {
		return CodeNotCompleted
	}
	return code
}

// Holds is the set of reasons for which a payment waits for a person. Each is
// lifted on its own, so that approving a batch does not release its repeats.
// The values are stored.
type Holds int

// The reasons to hold.
const (
	HoldApproval Holds = 1 << iota // the batch is above the approval threshold
	HoldPaused                     // an operator paused the batch
	HoldBlocked                    // the payer blocked it
	HoldRepeat                     // it looks like an earlier payment
	HoldOverdue                    // it is late, or waiting for the bank would make it so
	HoldOwner                      // the key or barcode belongs to someone else
	HoldRail                       // the rail's answer is not understood
	HoldUnknown                    // it was sent, and nobody can tell if it arrived

	// Releasable is what an operator's release lifts.
	Releasable = HoldPaused | HoldBlocked | HoldRepeat | HoldOverdue | HoldOwner | HoldRail
)

var holdNames = []struct {
	hold        Holds
	name, words string
}{
	{HoldApproval, "approval", "the batch awaits approval"},
	{HoldPaused, "paused", "the batch is paused"},
	{HoldBlocked, "blocked", "the payer blocked it"},
	{HoldRepeat, "repeat", ""},
	{HoldOverdue, "overdue", ""},
	{HoldOwner, "owner", ""},
	{HoldRail, "rail", ""},
	{HoldUnknown, "unknown", ""},
}

// HoldNamed returns the reason with a name, or zero.
func HoldNamed(name string) Holds {
	for _, n := range holdNames {
		if n.name == name {
			return n.hold
		}
	}
	return 0
}

// Names lists the reasons in the set.
func (h Holds) Names() []string {
	var names []string
	for _, n := range holdNames {
		if h&n.hold != 0 {
			names = append(names, n.name)
		}
	}
	return names
}
