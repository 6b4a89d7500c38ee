package payment

import (
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A FileID names a [BankFile].
type FileID string

// FileState says how far a remessa has come on its way to the bank. The values are stored.
type FileState string

// The states of a file.
const (
	FileMade FileState = "made"
	// FileStaged is a file that lay in its account's staging folder when that was recorded. If it is gone from there, it has left.
	FileStaged     FileState = "staged"
	FileHandedOver FileState = "handed-over"
	FileVoided     FileState = "voided"
	// FileNotReceived is a file that left, and that a person found the bank never got.
	FileNotReceived FileState = "not-received"
)

// A FileAction is something that a person does to a whole file.
type FileAction string

// The actions on a file.
const (
	FileVoid         FileAction = "void"
	FileAgain        FileAction = "again"
	FileNeverArrived FileAction = "not-received"
	// FileApprove carries out the action that another person has asked for.
	FileApprove FileAction = "approve"
)

// FileActions lists them.
var FileActions = []FileAction{FileVoid, FileAgain, FileNeverArrived, FileApprove}

// The verbs of a file's history.
const (
	VerbMakeFile        Verb = "made a file"
	VerbHandOver        Verb = "handed a file over"
	VerbVoid            Verb = "voided a file"
	VerbHandOverAgain   Verb = "let a file go again"
	VerbFindNotReceived Verb = "found a file not received"
	VerbAskAgain        Verb = "asked for a file to go again"
	VerbAskNotReceived  Verb = "asked to record a file as not received"
)

// A BankFile is a remessa that was made for an account's bank. A bank pays the same file twice,
// so it leaves once, and again only when a person who has checked at the bank says so.
type BankFile struct {
	ID       FileID
	Account  account.Name
	Customer splitter.CustomerName
	Name     string
	// Agreement is the convênio whose count NSA belongs to.
	Agreement string
	NSA       int
	// CreatedAt is the second in its header, which no other file of the journal has.
	CreatedAt time.Time
	// Content is empty once retention has removed it.
	Content     BlobID
	Total       int
	AmountCents int64
	// FirstDate is the earliest day on which it asks the bank to pay.
	FirstDate splitter.Date
	// NeedsApproval means that one of its batches did.
	NeedsApproval bool

	State FileState
	// StagedAs is its name in the staging folder, while it is [FileStaged].
	StagedAs string
	// HandOvers counts the times that it has left. TakenBy and TakenAt are of the last.
	HandOvers int
	TakenBy   string
	TakenAt   time.Time
	// Requested is the action that waits for an approver, if one does.
	Requested   FileAction
	RequestedBy string
}

// Waiting reports whether the file is yet to be handed over, for the first time or again.
func (f *BankFile) Waiting() bool { return f.State == FileMade || f.State == FileStaged }

// NeverLeft reports whether the journal knows of no hand-over. Only the staging folder can confirm that of a staged file.
func (f *BankFile) NeverLeft() bool { return f.Waiting() && f.HandOvers == 0 }

// Allowed lists the actions that the file's state allows.
func (f *BankFile) Allowed() []FileAction {
	switch {
	case f.NeverLeft():
		return []FileAction{FileVoid}
	case f.State == FileHandedOver && f.Requested != "":
		return []FileAction{FileApprove, FileAgain, FileNeverArrived}
	case f.State == FileHandedOver:
		return []FileAction{FileAgain, FileNeverArrived}
	}
	return nil
}

// CheckDates refuses a file with a date that has passed, which a bank may refuse or pay late.
func (f *BankFile) CheckDates(now time.Time) error {
	switch {
	case f.FirstDate >= calendar.DateOf(now):
		return nil
	case f.HandOvers > 0:
		return StateErrorf("the file pays on %s, which has passed: if the bank never got it, record that and retry its payments", message.Date(f.FirstDate))
	}
	return StateErrorf("the file pays on %s, which has passed: void it, and make a new one", message.Date(f.FirstDate))
}

// Stage records the name under which the file lies in the staging folder.
func (f *BankFile) Stage(name string) { f.State, f.StagedAs = FileStaged, name }

// HandOver records that the file has left.
func (f *BankFile) HandOver(cause Cause) {
	f.State, f.StagedAs = FileHandedOver, ""
	f.HandOvers, f.TakenBy, f.TakenAt = f.HandOvers+1, cause.Actor, cause.At
}

// Withdraw stops a waiting file. One that has left before is only kept from going again.
func (f *BankFile) Withdraw() {
	f.State, f.StagedAs = FileVoided, ""
	if f.HandOvers > 0 {
		f.State = FileHandedOver
	}
}

// Refusal says why the file's state does not allow what a person has asked.
func (f *BankFile) Refusal() error {
	switch f.State {
	case FileHandedOver:
		return StateErrorf("the file was taken by %s on %s, and a bank pays a file twice if it gets it twice. Check at the bank before you ask for it again",
			f.TakenBy, message.Date(f.TakenAt.In(calendar.SaoPaulo).Format("2006-01-02 15:04")))
	case FileVoided:
		return StateError("the file was voided, and its payments go in a new one")
	case FileNotReceived:
		return StateError("the file is on record as never received by the bank: retry its payments instead")
	default:
		return StateError("the file is waiting to be handed over")
	}
}
