package payment

import "github.com/remessa/remessa/internal/payment/reason"

// Holds is the set of reasons for which a payment waits for a person. Each is
// lifted on its own, so that approving a batch does not release its repeats.
// The values are stored.
type Holds int

// The reasons to hold.
const (
	HoldApproval    Holds = 1 << iota // it awaits approval
	HoldPaused                        // an operator paused the batch
	HoldBlocked                       // the payer blocked it
	HoldRepeat                        // it looks like another payment
	HoldOverdue                       // it is late, or waiting for the bank would make it so
	HoldOwner                         // the key or barcode belongs to someone else
	HoldRail                          // the rail's response is not understood
	HoldUnknown                       // it was sent, and nobody can tell if it arrived
	HoldRestore                       // a person may have cancelled it since the backup
	HoldUnverified                    // it may have been paid since the backup
	HoldInstruction                   // an instruction casts doubt on it
	HoldReread                        // its file reads differently since an upgrade
	HoldDamaged                       // its stored details fail their checksum
	HoldFaceValue                     // its amount is at least twice that of its barcode or BR Code
	HoldFarDate                       // its date is more than a year ahead

	// Releasable is what an operator's release lifts.
	Releasable = HoldPaused | HoldBlocked | HoldRepeat | HoldOverdue | HoldOwner | HoldRail |
		HoldRestore | HoldUnverified | HoldInstruction | HoldReread | HoldFaceValue | HoldFarDate

	AllHolds = Releasable | HoldApproval | HoldUnknown | HoldDamaged

	// selfExplained are the holds that have a fixed explanation in holdNames, and so need no
	// stored reason.
	selfExplained = HoldApproval | HoldPaused | HoldBlocked | HoldRestore | HoldUnverified | HoldInstruction | HoldDamaged |
		HoldFaceValue | HoldFarDate
)

var holdNames = []struct {
	hold        Holds
	name        string
	explanation reason.Code
}{
	{HoldApproval, "approval", reason.AwaitsApproval},
	{HoldPaused, "paused", reason.BatchPaused},
	{HoldBlocked, "blocked", reason.Blocked},
	{HoldRepeat, "repeat", ""},
	{HoldOverdue, "overdue", ""},
	{HoldOwner, "owner", ""},
	{HoldRail, "rail", ""},
	{HoldUnknown, "unknown", ""},
	{HoldRestore, "restore", reason.Restored},
	{HoldUnverified, "unverified", reason.Unverified},
	{HoldInstruction, "instruction", reason.Instructed},
	{HoldReread, "reread", ""},
	{HoldDamaged, "damaged", reason.Damaged},
	{HoldFaceValue, "face-value", reason.AboveFaceValue},
	{HoldFarDate, "far-date", reason.FarDate},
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

// Attention says why a payment needs a person although it is not held. It
// is empty for one that does not. The values are stored.
type Attention string

// The reasons for attention.
const (
	// UnpaidCopy was refused as the copy of a payment that then went unpaid.
	UnpaidCopy Attention = "unpaid-copy"
	// PaidTwice was paid by the rail more than once, or may have been.
	PaidTwice Attention = "paid-twice"
	// PaidAfterAll was paid after it had been reported as not paid, so the payer may have sent it again.
	PaidAfterAll Attention = "paid-after-all"
	// CopyAtBank has a second order at its bank, which a person can still cancel there.
	CopyAtBank Attention = "copy-at-bank"
	// PartlyRefunded is a settled PIX of which a part came back, or an amount that the rail does not tell.
	PartlyRefunded Attention = "partly-refunded"
)

// Attentions lists the reasons for attention.
var Attentions = []Attention{PaidTwice, PaidAfterAll, UnpaidCopy, CopyAtBank, PartlyRefunded}
