package payment

import (
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/reason"
)

// A Wait says why a pending or scheduled payment has no outcome yet. A held one has its [Holds].
type Wait string

// What a payment may wait for.
const (
	WaitDate       Wait = "date"
	WaitBankClosed Wait = "bank-closed"
	WaitQueue      Wait = "queue"
	// WaitRestore means that the rail is yet to be asked about it, after a restore.
	WaitRestore Wait = "restore"

	// A person has paused all sending, or the payer's customer.
	WaitSendingPaused  Wait = "sending-paused"
	WaitCustomerPaused Wait = "customer-paused"
	// A fault has paused the rail, or this payer alone.
	WaitRailPaused  Wait = "rail-paused"
	WaitPayerPaused Wait = "payer-paused"

	// WaitRailError follows a call that failed, and WaitRailBusy one that the rail put off.
	WaitRailError Wait = "rail-error"
	WaitRailBusy  Wait = "rail-busy"
	// WaitFinding means that calls are stopped while a person looks for it at the bank.
	WaitFinding Wait = "finding"
	// WaitOtherRail means that it was sent to a rail that this process does not reach.
	WaitOtherRail Wait = "other-rail"
	// WaitOutcome means that it was sent, and the rail has yet to say what became of it.
	WaitOutcome Wait = "outcome"

	// WaitFile means that it waits to be put in a bank file, and WaitBank that it is in one.
	WaitFile Wait = "file"
	WaitBank Wait = "bank"
)

// Wait says what the payment waits for, given its payer's controls. It is empty unless
// the payment is pending or scheduled.
func (e *Entry) Wait(c *account.Controls, rail Rail, now time.Time) Wait {
	switch {
	case e.State != Pending && e.State != Scheduled:
		return ""
	case e.InDoubt:
		return WaitRestore
	case e.Postponed() && e.DueAt.After(now):
		return WaitBankClosed
	case e.State == Scheduled && e.DueAt.After(now):
		return WaitDate
	case e.InFile():
		return WaitBank
	case e.inCall(now):
		return WaitOutcome
	case now.Before(e.NoCallsUntil):
		return WaitFinding
	case !rail.Reaches(e.SentTo):
		return WaitOtherRail
	case c.Paused:
		return WaitSendingPaused
	case c.Payer.Stopped:
		return WaitCustomerPaused
	case e.Batch.Account != "":
		return WaitFile
	case !c.Fault.IsZero():
		return WaitRailPaused
	case !c.Payer.Fault.IsZero():
		return WaitPayerPaused
	case e.Failing:
		return WaitRailError
	case e.Sent():
		return WaitOutcome
	case e.DueAt.After(now):
		return WaitRailBusy
	}
	return WaitQueue
}

// Postponed reports whether the payment's date has come, and it is scheduled for when the bank opens.
func (s *Status) Postponed() bool { return s.State == Scheduled && s.Reason.Code == reason.BankClosed }
