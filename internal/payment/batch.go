package payment

import (
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Format is how a batch was written.
type Format string

// The formats.
const (
	CNAB Format = "cnab"
	JSON Format = "json"
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// IsSheet reports whether the format is a spreadsheet's.
func (f Format) IsSheet() bool { return f == CSV || f == XLSX }

// BlobID names a file kept in the journal.
type BlobID string

// BatchHeader is the part of a batch that never changes, except for its customer when its payer moves.
type BatchHeader struct {
	splitter.Batch
	// First is the number of its first payment; the others follow in sequence.
	First     int64
	Format    Format
	Payer     string
	Submitter string
	// OwnBatchesOnly means that its submitter sees, and can instruct, only their own batches.
	OwnBatchesOnly bool
	// OwnPayerOnly means that its submitter was limited to some payers, and OwnPayrollOnly that they might not see others' payrolls.
	OwnPayerOnly, OwnPayrollOnly bool
	// Payroll means that one of its payments may be a salary. All of them are then hidden from whoever may not see a payroll.
	Payroll    bool
	AcceptedAt time.Time
	// NeedsApproval means that its total is above the threshold.
	NeedsApproval bool
	// AfterRestore means that it came while a restored journal was being brought
	// up to date, and so may have been accepted, and paid, on an earlier day.
	AfterRestore bool
	// Account is the bank account that pays it by file. If it is empty, the rail pays it.
	Account account.Name
}

// A BatchNo numbers a batch in the journal, in order of acceptance. It equals the number of the batch's first payment.
type BatchNo int64

// No returns the batch's number.
func (b *BatchHeader) No() BatchNo { return BatchNo(b.First) }

// MaySee reports whether this batch's submitter may see another batch.
func (b *BatchHeader) MaySee(other *BatchHeader) bool {
	return b.mayTouch(other) && (!b.OwnBatchesOnly || b.Submitter == other.Submitter) &&
		(!b.OwnPayerOnly || b.Payer == other.Payer) && (!b.OwnPayrollOnly || other.IsOpenTo(b.Submitter))
}

// Confined reports whether some of its customer's batches may be hidden from its submitter.
func (b *BatchHeader) Confined() bool { return b.OwnBatchesOnly || b.OwnPayerOnly || b.OwnPayrollOnly }

// IsOpenTo reports whether an actor who may not see payrolls still sees this batch's payments. They do
// if it is no payroll, or if they sent it under that limit, since the file was theirs.
func (b *BatchHeader) IsOpenTo(actor string) bool {
	return !b.Payroll || b.OwnPayrollOnly && b.Submitter == actor
}

// mayTouch reports whether the other batch is the same customer's. A payment can
// repeat another customer's once one of their payers has moved.
func (b *BatchHeader) mayTouch(other *BatchHeader) bool { return b.Customer == other.Customer }

// Last is the number of the batch's last payment.
func (b *BatchHeader) Last() int64 { return b.First + int64(b.Total) - 1 }

// Contains reports whether a payment's number is in this batch.
func (b *BatchHeader) Contains(number int64) bool { return number >= b.First && number <= b.Last() }

// A Batch is an accepted remittance, and its progress.
type Batch struct {
	BatchHeader
	AmountCents int64
	// PayerName is what a CNAB file calls its payer. It is set only until the batch is admitted.
	PayerName string
	// FileName is empty for a batch that was posted.
	FileName string
	// Delivery identifies this arrival of the file, as opposed to another with the same content.
	Delivery string
	Source   BlobID
	Bank     string
	NSA      int
	Notes    []message.Message
	// Debit is the account that a JSON batch names, if any. A CNAB file has one in each lot.
	Debit splitter.DebitAccount
	// GivenDate came with the upload of a spreadsheet, for its rows that have no date.
	GivenDate splitter.Date
	// GivenAnswers came with it too, and say which column is paid and which rows are left out. They are
	// written as a URL's query, for the reader alone. Notes tells them to people.
	GivenAnswers string
	// GivenPayroll means that the upload marked every payment as a salary.
	GivenPayroll bool

	// SignaturesNeeded is what the policy asked when the batch was accepted, or when it was last approved.
	SignaturesNeeded int
	// Grounds are those on which the stager held it for approval.
	Grounds Grounds
	// ApprovedBy gave the last signature. It is emptied when one of its payments needs approval again.
	ApprovedBy string
	// VersionOf is the batch that this one is a new version of, or zero.
	VersionOf BatchNo
	// SetAside says why the batch cannot be staged, and RetryAt when that is next tried. If it
	// is both set aside and sealed, a person has cancelled it, and it has no entries.
	SetAside reason.Reason
	RetryAt  time.Time

	// Staged counts the entries written. Readers and workers ignore them until Sealed is set.
	Staged    int
	Sealed    bool
	Published int
	// Revision is the journal's count of changes when an outcome last changed,
	// and Reported the revision that the last answer covered.
	Revision, Reported int64
	// Rounds counts the reports written, and Retornos the retornos.
	Rounds, Retornos int
	Purged           bool

	// Tallies is Breakdown by state alone.
	Tallies   map[State]Tally
	Breakdown Breakdown
	// Copied tallies the payments of earlier batches that its copies stand for. It is
	// read only for a batch that a person sees or acts on, so answers and webhooks leave them out.
	Copied Breakdown
}

// KeepOnlyTotals drops what may quote a payment, for someone who may not see those.
func (b *Batch) KeepOnlyTotals() { b.Notes, b.GivenAnswers = nil, "" }

// A Tally counts payments and their cents.
type Tally struct {
	Count int   `json:"count"`
	Cents int64 `json:"cents"`
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(other Tally) Tally { return Tally{t.Count + other.Count, t.Cents + other.Cents} }

// BatchState sums up a batch's payments.
type BatchState string

// The states of a batch.
const (
	Splitting BatchState = "splitting"
	Settling  BatchState = "settling"
	Waiting   BatchState = "waiting" // only scheduled or held payments remain, or it is set aside
	Complete  BatchState = "complete"
)

// State derives the batch's state.
func (b *Batch) State() BatchState {
	switch {
	case !b.SetAside.IsZero() && !b.Sealed:
		return Waiting
	case b.Published < b.Total:
		return Splitting
	case b.Tallies[Pending].Count > 0:
		return Settling
	case b.Tallies[Scheduled].Count+b.Tallies[Held].Count > 0:
		return Waiting
	}
	return Complete
}

// Family returns the number of the first version of this batch. A new version belongs to an
// earlier batch's family only while it has refused or held lines, since those are paid
// from the earlier version. Otherwise Family returns the batch's own number.
func (b *Batch) Family() BatchNo {
	if b.VersionOf != 0 && b.Tallies[Refused].Count+b.Tallies[Held].Count > 0 {
		return b.VersionOf
	}
	return b.No()
}

// Live counts the batch's payments that are paid, or may yet be.
func (b *Batch) Live() int {
	live := 0
	for state, tally := range b.Tallies {
		if state.Live() {
			live += tally.Count
		}
	}
	return live
}

// Counted is a number of payments, in words.
func Counted(n int) message.Message { return message.New("%d payment|%d payments", message.Count(n)) }

// countedAs has a format for each state, since in Portuguese the state agrees with the number.
var countedAs = map[State]string{
	Settled: "%d settled", Applied: "%d applied", Pending: "%d pending", Scheduled: "%d scheduled",
	Held: "%d held", Refused: "%d refused", Returned: "%d returned", Cancelled: "%d cancelled",
}

// Summary counts the batch's payments in words: "4 settled, 1 refused".
func (b *Batch) Summary() message.Message {
	var counts []message.Message
	for _, state := range States {
		if count := b.Tallies[state].Count; count > 0 {
			counts = append(counts, message.New(countedAs[state], message.Count(count)))
		}
	}
	return message.Join(", ", counts...)
}

// ReplayNotice tells someone who has sent the batch again what became of it.
func (b *Batch) ReplayNotice() message.Message {
	if !b.SetAside.IsZero() && !b.Sealed {
		return message.New("it was accepted before, but has paid nothing and waits for an operator, since %s", b.SetAside)
	}
	notice := message.New("it was accepted on %s, and sending it again changes nothing. Its payments are: %s",
		message.Date(b.AcceptedAt.In(calendar.SaoPaulo).Format("2006-01-02 15:04")), b.Summary())
	if b.Tallies[Cancelled].Count+b.Tallies[Refused].Count+b.Tallies[Returned].Count > 0 {
		notice = message.New("%s. To pay those that are cancelled, refused or returned, send them in a new batch", notice)
	}
	if b.OffersResubmit() {
		arguments := b.ID
		if b.Customer != "" {
			arguments += " --customer " + string(b.Customer)
		}
		notice = message.New("%s. To go back to this version, or to pay it after all, resubmit it: in the console, or with `remessa resubmit %s`", notice, arguments)
	}
	return notice
}

// OffersResubmit reports whether making a new batch of this one's file may bring something back: a
// cancelled payment or, for a new version, one that it only copied.
func (b *Batch) OffersResubmit() bool {
	return !b.Purged && (b.Tallies[Cancelled].Count > 0 || b.VersionOf != 0 && b.Live() == 0)
}

// AwaitsApproval reports whether approvers have yet to release the batch.
func (b *Batch) AwaitsApproval() bool {
	// After a replace, lines may await approval for the total of another version.
	return b.NeedsApproval && b.ApprovedBy == "" && b.State() != Complete || b.Run().Breakdown.Sum(Filter{Hold: HoldApproval}).Count > 0
}

// TakesApproval reports whether the batch awaits approval, or ever did.
func (b *Batch) TakesApproval() bool {
	return b.NeedsApproval || b.Grounds != 0 || b.ApprovedBy != "" || b.AwaitsApproval()
}

// ErrOthersPayer means that a batch's payer is not its submitter's to pay for.
const ErrOthersPayer = StateError("the payer is not one of those that this inbox or token pays for")

// ErrBatchMoved is [ErrOthersPayer] for a batch that the submitter sent before its payer moved.
const ErrBatchMoved = StateError("this batch was accepted before, for a payer that this inbox or token no longer pays for: it is not paid again")

// Is lets whoever handles [ErrOthersPayer] handle [ErrBatchMoved] too.
func (e StateError) Is(target error) bool {
	return e == ErrBatchMoved && errors.Is(ErrOthersPayer, target)
}

// NumberOf returns the number of one of the batch's payments.
func (b *BatchHeader) NumberOf(id splitter.PaymentID) int64 {
	_, sequence := id.Locate()
	return b.First + int64(sequence) - 1
}

// A Backlog counts a customer's pending payments, in all of its batches of one size.
type Backlog struct {
	Customer            splitter.CustomerName
	BatchTotal, Pending int
}
