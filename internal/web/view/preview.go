package view

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// maxPreviewLines is how long each list of a preview may be.
const maxPreviewLines = 100

// A Preview says what would become of a batch if it were accepted now.
type Preview struct {
	Customer    splitter.CustomerName `json:"customer,omitzero"`
	BatchID     string                `json:"batchId"`
	Payer       string                `json:"payer,omitzero"`
	Account     account.Name          `json:"account,omitzero"`
	Total       int                   `json:"total"`
	AmountCents int64                 `json:"amountCents"`
	// Replayed means that the batch was accepted before, and nothing would happen. Notice says what became of it.
	Replayed bool            `json:"replayed"`
	Notice   message.Message `json:"notice,omitzero"`
	// CanResubmit means that the notice offers to resubmit that batch.
	CanResubmit bool `json:"canResubmit,omitzero"`
	// Version stands for what each line would do. A submission that quotes it is refused if that has changed.
	Version etag.Tag `json:"version,omitzero"`

	// These five are the batch's payments. Paid go out at once, and Copies are refused because
	// an earlier batch has them.
	Paid      payment.Tally `json:"paid"`
	Scheduled payment.Tally `json:"scheduled"`
	Held      payment.Tally `json:"held"`
	Refused   payment.Tally `json:"refused"`
	Copies    payment.Tally `json:"copies"`
	// AwaitApproval are those of Held that wait for nothing else.
	AwaitApproval payment.Tally `json:"awaitApproval"`
	// WaitsBecause has the grounds on which the batch would await approval.
	WaitsBecause []payment.Ground `json:"waitsBecause,omitempty"`
	// Cancelled are the payments of earlier batches that its instructions cancel.
	Cancelled payment.Tally `json:"cancelled"`
	// Instructions counts those that would be applied, by action, and RefusedInstructions the others.
	Instructions        map[splitter.Action]int `json:"instructions"`
	RefusedInstructions int                     `json:"refusedInstructions"`

	// FirstDate and LastDate span the dates that the file gives its payments.
	FirstDate splitter.Date `json:"firstDate,omitzero"`
	LastDate  splitter.Date `json:"lastDate,omitzero"`
	// Days has the earliest hundred days on which Paid, Scheduled and AwaitApproval go out.
	Days []DayTally `json:"days"`
	// Exceptions are the first hundred that are refused, or held for more than approval. Copies,
	// and the payments that Difference counts, are left out.
	Exceptions     []PreviewLine      `json:"exceptions"`
	MoreExceptions int                `json:"moreExceptions,omitzero"`
	Difference     *VersionDifference `json:"difference,omitzero"`
	// Unusual is missing if nothing in the batch can be paid.
	Unusual *Unusual `json:"unusual,omitzero"`

	// Paused means that nothing of this payer is being sent at the moment.
	Paused bool `json:"paused"`
	// Incomplete means that an earlier batch of the payer is not yet split, so repeats of it may be missed.
	Incomplete bool              `json:"incomplete"`
	Notes      []message.Message `json:"notes"`

	digest hash.Hash
}

// A DayTally counts the payments of one day.
type DayTally struct {
	Date splitter.Date `json:"date"`
	payment.Tally
}

// A PreviewLine is a payment or an instruction in one of a preview's lists.
type PreviewLine struct {
	// PaymentID is set for a payment that is in the journal.
	PaymentID      splitter.PaymentID    `json:"paymentId,omitzero"`
	Sequence       int                   `json:"sequence"`
	Line           int                   `json:"line,omitzero"`
	Payee          string                `json:"payee"`
	Reference      string                `json:"reference,omitzero"`
	AmountCents    int64                 `json:"amountCents"`
	FaceValueCents int64                 `json:"faceValueCents,omitzero"`
	Date           splitter.Date         `json:"date,omitzero"`
	Instruction    *splitter.Instruction `json:"instruction,omitzero"`
	State          payment.State         `json:"state"`
	Code           splitter.Code         `json:"code,omitzero"`
	Reason         message.Message       `json:"reason,omitempty"`
	ReasonCode     reason.Code           `json:"reasonCode,omitzero"`
	Repeats        *Repeat               `json:"repeats,omitzero"`
	// Changes is set for a changed line of a new version.
	Changes []Change `json:"changes,omitempty"`
}

// InJournal reports whether the line is an earlier batch's.
func (l PreviewLine) InJournal() bool { return l.PaymentID != splitter.PaymentID{} }

// NewPreview returns a preview to which no payment has been added.
func NewPreview(b *payment.Batch) *Preview {
	return &Preview{
		Customer: b.Customer, BatchID: b.ID, Payer: b.Payer, Account: b.Account, Total: b.Total, AmountCents: b.AmountCents,
		Instructions: map[splitter.Action]int{}, Notes: b.Notes, digest: sha256.New(),
	}
}

// Finish sets the version, once every line of the batch has been added.
func (p *Preview) Finish(b *payment.Batch) {
	p.Version = etag.Of(fmt.Sprintln(b.Key, b.Account, b.GivenPayroll, string(p.digest.Sum(nil)), p.Cancelled, p.Incomplete))
}

func (p *Preview) addException(e, original *payment.Entry) {
	if len(p.Exceptions) == maxPreviewLines {
		p.MoreExceptions++
	}
	p.Exceptions = appendLine(p.Exceptions, e, original)
}

// AddInstruction counts an instruction that has been applied or refused.
func (p *Preview) AddInstruction(e *payment.Entry) {
	_, _ = fmt.Fprintln(p.digest, e.State, e.Original())
	if details, err := e.Details(); err == nil && e.State == payment.Applied {
		p.Instructions[details.Instruction.Action]++
		return
	}
	p.RefusedInstructions++
	p.addException(e, nil)
}

// AddPayment counts a payment in its first state. original is what it repeats, or nil.
func (p *Preview) AddPayment(e, original *payment.Entry) {
	if original != nil && (original.IsInstruction || !e.Batch.MaySee(original.Batch)) {
		original = nil
	}
	if calendar.DayOf(e.Date) != 0 {
		p.FirstDate, p.LastDate = min(cmp.Or(p.FirstDate, e.Date), e.Date), max(p.LastDate, e.Date)
	}
	if p.Difference != nil {
		p.Difference.add(e, original)
	}
	_, _ = fmt.Fprintln(p.digest, e.State, e.Holds, e.Date, calendar.DateOf(e.DueAt))
	tally := e.Tally()
	except := func() {
		if p.Difference == nil || !e.Comparable() { // Otherwise the difference lists it.
			p.addException(e, original)
		}
	}
	switch {
	case e.IsCopy():
		p.Copies = p.Copies.Plus(tally)
	case e.State == payment.Refused:
		p.Refused = p.Refused.Plus(tally)
		except()
	case e.Holds == payment.HoldApproval:
		p.Held, p.AwaitApproval = p.Held.Plus(tally), p.AwaitApproval.Plus(tally)
		p.addToDay(max(e.Date, e.Batch.Date), tally)
	case e.State == payment.Held:
		p.Held = p.Held.Plus(tally)
		except()
	case e.State == payment.Scheduled:
		p.Scheduled = p.Scheduled.Plus(tally)
		p.addToDay(calendar.DateOf(e.DueAt), tally)
	default:
		p.Paid = p.Paid.Plus(tally)
		p.addToDay(e.Batch.Date, tally)
	}
}

func (p *Preview) addToDay(date splitter.Date, tally payment.Tally) {
	i, found := slices.BinarySearchFunc(p.Days, date, func(d DayTally, date splitter.Date) int { return strings.Compare(string(d.Date), string(date)) })
	if !found {
		p.Days = slices.Insert(p.Days, i, DayTally{Date: date})
	}
	p.Days[i].Tally = p.Days[i].Plus(tally)
	p.Days = p.Days[:min(len(p.Days), maxPreviewLines)]
}

// GoesOut tallies the payments that need nothing more than an approval.
func (p *Preview) GoesOut() payment.Tally { return p.Paid.Plus(p.Scheduled).Plus(p.AwaitApproval) }

// LaterDays tallies what goes out after the last of Days.
func (p *Preview) LaterDays() payment.Tally {
	later := p.GoesOut()
	for _, day := range p.Days {
		later.Count, later.Cents = later.Count-day.Count, later.Cents-day.Cents
	}
	return later
}

// HeldOtherwise are those of Held that an approval alone would not let go.
func (p *Preview) HeldOtherwise() payment.Tally {
	return payment.Tally{Count: p.Held.Count - p.AwaitApproval.Count, Cents: p.Held.Cents - p.AwaitApproval.Cents}
}

// Clean reports whether everything in the batch would be done as it asks.
func (p *Preview) Clean() bool {
	return p.Refused.Count+p.Copies.Count+p.RefusedInstructions+p.HeldOtherwise().Count == 0
}

// MovesPayees reports whether a known payee would be paid at a new destination.
func (p *Preview) MovesPayees() bool { return p.Unusual != nil && p.Unusual.NewDestinations.Count > 0 }

// DoesNothing reports whether accepting the batch would only refuse what is in it.
func (p *Preview) DoesNothing() bool {
	return p.Paid.Count+p.Scheduled.Count+p.Held.Count+len(p.Instructions) == 0
}

func appendLine(lines []PreviewLine, e, original *payment.Entry) []PreviewLine {
	if len(lines) == maxPreviewLines {
		return lines
	}
	described := OfPayment(e)
	line := PreviewLine{
		Sequence: e.Sequence(), Line: e.Line, Payee: described.Payee(), Reference: e.Reference, AmountCents: e.AmountCents, Date: e.Date,
		Instruction: described.Instruction, State: e.State, Code: described.Code, FaceValueCents: described.FaceValueCents,
		Reason: described.Reason, ReasonCode: described.ReasonCode,
	}
	if original != nil {
		line.Repeats = OfRepeat(e, original)
	}
	return append(lines, line)
}
