package outbound

import (
	"time"

	"github.com/remessa/remessa/internal/account"
)

// NoticeKind says what a [Notice] tells of. The values are stored.
type NoticeKind string

// The notices whose subject is a batch's number.
const (
	AwaitsApproval NoticeKind = "awaits-approval"
	Declined       NoticeKind = "declined"
	PaymentsHeld   NoticeKind = "held"
	NeedsAttention NoticeKind = "attention"
	MoneyReturned  NoticeKind = "returned"
)

// The notices whose subject is a bank account's name.
const (
	FileReady  NoticeKind = "file-ready"
	BankSilent NoticeKind = "bank-silent"
)

// The notices whose subject is a bank file's id.
const (
	FileNotTaken       NoticeKind = "file-not-taken"
	FileAwaitsApproval NoticeKind = "file-awaits-approval"
)

// ChangeAwaitsApproval is the notice whose subject is a pending change's id.
const ChangeAwaitsApproval NoticeKind = "change-awaits-approval"

// ApproverLink is the mail whose subject is a person's id. It is never stored.
const ApproverLink NoticeKind = "approver-link"

// QuietPeriod is the least time between two notices of this kind about one subject. It is
// set for what can happen to one payment after another, so that they share a message.
func (k NoticeKind) QuietPeriod() time.Duration {
	if k == PaymentsHeld || k == NeedsAttention || k == MoneyReturned {
		return 15 * time.Minute
	}
	return 0
}

// A Notice is an event that people are told of by mail. It only names its
// subject. Who can act on that, and whether anyone still must, is decided when it is sent.
type Notice struct {
	Kind    NoticeKind
	Subject string
	// Occasion tells one event from the next. A notice that repeats its subject's last occasion is dropped.
	Occasion string
}

// A WaitingNotice is a notice that someone is yet to be told of.
type WaitingNotice struct {
	Notice
	CreatedAt time.Time
	Tries     int
	// Told lists who needs no further try.
	Told []account.PersonID
}
