package migrate

import (
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Format1Row is what format 1 stored about an entry that an [payment.Entry] has no field for.
type Format1Row struct {
	// Hash covered the payer, the destination and the amount.
	Hash, Reference fingerprint.Hash
	Barcode         bool
	Events          []payment.Event
	// Reread is the entry as parsed again from its stored file, if that was needed and could be read.
	Reread *splitter.Item
}

func (row *Format1Row) has(verb payment.Verb) bool {
	return slices.ContainsFunc(row.Events, func(e payment.Event) bool { return e.Verb == verb })
}

// needsReread reports whether the stored file must be read: format 1 overwrote the date of
// a payment that was moved or retried, and misread some destinations.
func (row *Format1Row) needsReread(e *payment.Entry) bool {
	return row.has(payment.VerbReschedule) || row.has(payment.VerbRetry) || e.State.Open() || mayYetBeSent(e)
}

func mayYetBeSent(e *payment.Entry) bool {
	return e.Unsent() || e.CanRetry() || e.State == payment.Refused && e.Code == payment.CodeRepeat
}

// Format 1 named another payment or batch only in the text of a reason. These match it as it is reworded.
var (
	format1Repeat      = regexp.MustCompile(`^(it has the same destination, .* as|it repeats) payment (\S{36}) \(number \d+ of batch (\S+)\)$`)
	format1Instruction = regexp.MustCompile(`^by the payer, on line \d+ of batch (\S+)$`)
	format1TooLate     = regexp.MustCompile(`^payment (\S{36}): `)
)

// original returns the payment that the entry was last found to repeat, or that it failed to cancel.
func (row *Format1Row) original(e *payment.Entry) (splitter.PaymentID, bool) {
	var named string
	for _, event := range row.Events {
		if groups := format1Repeat.FindStringSubmatch(event.Reason.String()); groups != nil && event.Actor == payment.ActorSystem {
			named = groups[2]
		}
	}
	if groups := format1TooLate.FindStringSubmatch(e.Reason.String()); groups != nil && e.IsInstruction {
		named = groups[1]
	}
	id, err := splitter.ParsePaymentID(named)
	return id, err == nil
}

// batchIn returns the id of the batch that a reason names, if any, and the reason without it.
func batchIn(text string) (batchID, without string) {
	if groups := format1Repeat.FindStringSubmatch(text); groups != nil {
		return groups[3], groups[1] + " a payment from another submitter"
	}
	if groups := format1Instruction.FindStringSubmatch(text); groups != nil {
		return groups[1], "by the payer, in another submitter's batch"
	}
	return "", text
}

// Upgrade fills in what format 1 did not store. Original must be set already.
func (row *Format1Row) Upgrade(e *payment.Entry, load payment.Loader, now time.Time) error {
	if mayYetBeSent(e) && e.Body != "" {
		if err := reread(e, row.Reread, now); err != nil {
			return err
		}
	} else if e.State.Open() && e.Body != "" {
		// What was sent stays as it was sent.
		e.Misread = !readsAs(e, row.Reread)
	}
	if details, err := e.Details(); err == nil {
		e.Fingerprint = fingerprint.Of(&details)
		e.UnmetCancellation = e.IsInstruction && details.Instruction.Action == splitter.Cancel && e.State != payment.Applied
	} else {
		e.Fingerprint = fingerprint.OfFormat1(e.Batch.Payer, row.Hash, row.Reference, e.Date, row.Barcode)
	}
	if row.Reread != nil {
		e.Fingerprint.Ordered = calendar.DayOf(row.Reread.Payment.Date)
	}
	byFinding := false
	for _, event := range row.Events {
		if event.Verb == payment.VerbSend {
			e.AddFormerDate(calendar.DayAt(event.At))
		}
		if event.Verb == payment.VerbFindPaid {
			byFinding = e.State == payment.Settled && event.Actor != payment.ActorRail
		}
	}
	if byFinding {
		e.MarkByFinding()
	}
	if e.Waived&payment.HoldRepeat != 0 && e.Holds&payment.HoldRepeat == 0 {
		e.Link(payment.LinkAccepted, e.Original(), payment.Decided)
	}
	if !e.IsCopy() || e.Body == "" {
		return nil
	}
	original, err := load(e.Original())
	if err == nil {
		e.FollowOriginal(original, now)
	}
	return err
}

// reread holds a payment whose file now reads differently, and gives it the new
// reading. item is nil if the file cannot be read.
func reread(e *payment.Entry, item *splitter.Item, now time.Time) error {
	var why message.Message
	switch {
	case item == nil:
		why = message.New("its file could not be read again on upgrade: check its destination")
		e.Misread = e.State == payment.Refused
	case item.Refusal != nil && e.State == payment.Refused:
		e.AttemptFailed, e.OriginalUnpaid = false, false
		e.UnlinkOriginal()
	case item.Refusal != nil:
		// The code is kept so that a release refuses the payment with it.
		e.Code, why = payment.RefusalCode(item.Refusal.Code), message.New("since the upgrade its file reads as faulty, so a release refuses it: %s", item.Refusal.Message())
	default:
		was := *e
		body, err := bodyOf(e, item)
		if err != nil || body == e.Body {
			return err
		}
		e.Body, e.Document, e.PayeeName = body, item.Payment.Payee.TaxID, item.Payment.Payee.Name
		differences := e.Differences(&was)
		if len(differences) == 0 {
			differences = []string{"details"}
		}
		why = message.New("since the upgrade its file reads differently (%s), and a release pays it as it is now shown", message.Terms(differences))
	}
	if e.State.Open() {
		return e.HoldUnsent(payment.HoldReread, payment.Cause{At: now, Actor: payment.ActorSystem, Reason: reason.Reread.With(message.Join("; ", e.Reason.Message(), why))})
	}
	return nil
}

func readsAs(e *payment.Entry, item *splitter.Item) bool {
	if item == nil || item.Refusal != nil {
		return false
	}
	body, err := bodyOf(e, item)
	return err == nil && body == e.Body
}

// bodyOf keeps the entry's date, which may have been changed since the file came.
func bodyOf(e *payment.Entry, item *splitter.Item) (string, error) {
	details := item.Details
	details.Payment.Date = e.Date
	body, err := json.Marshal(&details)
	return string(body), err
}
