package payment

import (
	"fmt"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/etag"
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
	// An approval names what it approves, so that the request cannot be swapped under the approver.
	FileApproveAgain        FileAction = "approve-again"
	FileApproveNeverArrived FileAction = "approve-not-received"
)

// FileActions lists them.
var FileActions = []FileAction{FileVoid, FileAgain, FileNeverArrived, FileApproveAgain, FileApproveNeverArrived}

// Approves returns the request that an approval carries out, and "" for any other action.
func (a FileAction) Approves() FileAction {
	switch a {
	case FileApproveAgain:
		return FileAgain
	case FileApproveNeverArrived:
		return FileNeverArrived
	default:
		return ""
	}
}

// The verbs of a file's history.
const (
	VerbMakeFile        Verb = "made a file"
	VerbHandOver        Verb = "handed a file over"
	VerbVoid            Verb = "voided a file"
	VerbHandOverAgain   Verb = "let a file go again"
	VerbKeepBack        Verb = "kept a file from going again"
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
	Payer    string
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
	// SignedBy are the approvers who have signed that request, while they are too few.
	SignedBy Signers
}

// Waiting reports whether the file is yet to be handed over, for the first time or again.
func (f *BankFile) Waiting() bool { return f.State == FileMade || f.State == FileStaged }

// NeverLeft reports whether the journal knows of no hand-over. Only the staging folder can confirm that of a staged file.
func (f *BankFile) NeverLeft() bool { return f.Waiting() && f.HandOvers == 0 }

// ETag names what a person decides on. It tells a request from a like one that follows another hand-over.
func (f *BankFile) ETag() etag.Tag {
	return etag.Of(fmt.Sprintln(f.HandOvers, f.Requested, f.RequestedBy))
}

// Allowed lists the actions that the file's state allows.
func (f *BankFile) Allowed() []FileAction {
	switch {
	case f.NeverLeft():
		return []FileAction{FileVoid}
	case f.State == FileHandedOver && f.Requested == FileAgain:
		return []FileAction{FileApproveAgain, FileAgain, FileNeverArrived}
	case f.State == FileHandedOver && f.Requested == FileNeverArrived:
		return []FileAction{FileApproveNeverArrived, FileAgain, FileNeverArrived}
	case f.State == FileHandedOver:
		return []FileAction{FileAgain, FileNeverArrived}
	}
	return nil
}

// FileFacts are what a decision on a file rests on, read in the transaction that records it.
type FileFacts struct {
	// Restoring means that the journal was restored, and sending or the account still waits for a person.
	Restoring bool
	// SignaturesNeeded is for a request about a file that left: the most that one of its batches needed, or that
	// the policy now asks. It is zero if the request needs no approval.
	SignaturesNeeded int
	// Approvers may sign for the file now. The signature of anyone else no longer counts, such as one who was removed.
	Approvers []string
	// Paused means that a person has paused all sending, the customer or the account.
	Paused bool
	// Answered means that a record of some retorno matches one of the file's orders.
	Answered bool
	// Unchanged counts its payments that nothing has happened to since it was made, but the bank's silence.
	Unchanged int
}

// A FileChange changes a file, and returns the line for its history, which is zero if there is none. After an error nothing is saved.
type FileChange func(*BankFile, FileFacts) (Event, error)

// What may keep a file where it is.
const (
	ErrFilesPaused  = StateError("sending is paused, for everyone or for this customer or account: resume it first or, after a restore, save the account to confirm its NSA")
	errFileRestored = StateError("the journal was restored, so nothing is done to a file until sending is resumed and the account is saved to confirm its NSA")
	ErrFileAnswered = StateError("a retorno has records of this file, so the bank did get it")
)

// CheckLeaving says why the file may not go to the bank now. Every error but [ErrFilesPaused] is for good.
func (f *BankFile) CheckLeaving(facts FileFacts, now time.Time) error {
	passed := f.FirstDate < calendar.DateOf(now)
	switch {
	case facts.Paused:
		return ErrFilesPaused
	case facts.Answered:
		return ErrFileAnswered
	case passed && f.HandOvers == 0:
		return StateErrorf("the file pays on %s, which has passed: void it, and make a new one", message.Date(f.FirstDate))
	case passed:
		return StateErrorf("the file pays on %s, which has passed: if the bank never got it, record that and retry its payments", message.Date(f.FirstDate))
	case facts.Unchanged != f.Total && f.HandOvers == 0:
		return StateError("some of the file's payments have been held or have ended since it was made: void it, and make a new one")
	case facts.Unchanged != f.Total:
		return StateError("some of the file's payments have been held, ended or retried since it was made, so the same bytes could pay them twice")
	}
	return nil
}

// HandOver records that the file has left.
func (f *BankFile) HandOver(cause Cause) Event {
	f.State, f.StagedAs = FileHandedOver, ""
	f.HandOvers, f.TakenBy, f.TakenAt = f.HandOvers+1, cause.Actor, cause.At
	return Event{Verb: VerbHandOver, Cause: cause}
}

// CheckVoid says why a person may not void the file.
func (f *BankFile) CheckVoid(facts FileFacts) error {
	switch {
	case facts.Restoring:
		return errFileRestored
	case f.State == FileVoided:
		return f.Refusal()
	case !f.NeverLeft():
		return ErrFileLeft
	case facts.Answered:
		return ErrFileAnswered
	}
	return nil
}

// ErrFileLeft refuses to void a file that the bank may have.
const ErrFileLeft = StateError("too late: the file has been handed over, and its payments can only be cancelled in internet banking")

// Withdraw stops a waiting file, of which no staged copy is left. It is voided only if the bank surely never had it.
func (f *BankFile) Withdraw(facts FileFacts, cause Cause) Event {
	f.StagedAs = ""
	if f.HandOvers > 0 || facts.Answered {
		f.State, f.HandOvers = FileHandedOver, max(f.HandOvers, 1)
		return Event{Verb: VerbKeepBack, Cause: cause}
	}
	f.State = FileVoided
	return Event{Verb: VerbVoid, Cause: cause}
}

// Decide carries out what a person who has checked at the bank says of a file that left: [FileAgain] or [FileNeverArrived].
// If that needs signatures, it only notes the request, which the last of enough other people's approvals of that very action then carries out.
func (f *BankFile) Decide(action FileAction, facts FileFacts, cause Cause) (Event, error) {
	approved := action.Approves() != ""
	if approved {
		action = action.Approves()
	}
	switch {
	case facts.Restoring:
		return Event{}, errFileRestored
	case approved && action != f.Requested:
		return Event{}, f.NotRequested()
	case approved && cause.Actor == f.RequestedBy:
		return Event{}, StateError("a request must be approved by someone other than who made it")
	case approved && slices.Contains(f.SignedBy, cause.Actor):
		return Event{}, ErrSignedAlready
	case f.State != FileHandedOver:
		return Event{}, f.Refusal()
	case facts.Answered:
		return Event{}, ErrFileAnswered
	}
	next, asked, done := FileNotReceived, VerbAskNotReceived, VerbFindNotReceived
	if action == FileAgain {
		if err := f.CheckLeaving(facts, cause.At); err != nil {
			return Event{}, err
		}
		next, asked, done = FileMade, VerbAskAgain, VerbHandOverAgain
	}
	if facts.SignaturesNeeded > 0 && !approved {
		f.Requested, f.RequestedBy, f.SignedBy = action, cause.Actor, nil
		return Event{Verb: asked, Cause: cause}, nil
	}
	valid := slices.DeleteFunc(slices.Clone(f.SignedBy), func(name string) bool { return !slices.Contains(facts.Approvers, name) })
	if approved && len(valid)+1 < facts.SignaturesNeeded {
		f.SignedBy = slices.Concat(valid, []string{cause.Actor})
		return Event{Verb: VerbSign, Cause: cause}, nil
	}
	f.State, f.Requested, f.RequestedBy, f.SignedBy = next, "", "", nil
	return Event{Verb: done, Cause: cause}, nil
}

// NotRequested refuses to approve something other than what awaits approval.
func (f *BankFile) NotRequested() error {
	switch f.Requested {
	case FileAgain:
		return StateErrorf("that is not the request: %s asks to hand the file over again", f.RequestedBy)
	case FileNeverArrived:
		return StateErrorf("that is not the request: %s asks to record that the bank never got the file", f.RequestedBy)
	default:
		return StateError("nothing about this file awaits approval")
	}
}

// Refusal says why the file's state does not allow what a person has asked.
func (f *BankFile) Refusal() error {
	switch f.State {
	case FileHandedOver:
		taker := message.Verbatim(f.TakenBy)
		if f.TakenBy == ActorRestore {
			taker = message.Term(ActorRestore)
		}
		return StateErrorf("the file was taken by %s on %s, and a bank pays a file twice if it gets it twice. Check at the bank before you ask for it again",
			taker, message.Date(f.TakenAt.In(calendar.SaoPaulo).Format("2006-01-02 15:04")))
	case FileVoided:
		return StateError("the file was voided, and its payments go in a new one")
	case FileNotReceived:
		return StateError("the file is on record as never received by the bank: retry its payments instead")
	default:
		return StateError("the file is waiting to be handed over")
	}
}
