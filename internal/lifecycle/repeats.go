package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/calendar"
	"github.com/remessa/remessa/splitter"
)

const (
	// nearDays is how far apart two dates may be for one reference to look repeated.
	nearDays = 4
	// PeriodDays is the width of a period. With twice nearDays, a payment's
	// repeats are in its own period or in one neighbour.
	PeriodDays = 2 * nearDays
)

// A Print is what the rule for repeats knows of a payment. It has no personal
// data, so it outlives retention. How it is derived is part of the stored format.
type Print struct {
	// Twin hashes the payer, destination and amount. It is zero for what can
	// never be paid.
	Twin int64
	// Reference hashes the seu número, or is zero if that is blank.
	Reference int64
	// Day counts from 1970. It is zero for a barcode, which repeats on any day.
	Day int
}

// Period groups days, so that an index of prints grows at its end.
func (p Print) Period() int { return p.Day / PeriodDays }

func printOf(order *splitter.Order) Print {
	payment := &order.Payment
	fields := append(make([]byte, 0, 160), order.Payer.TaxID...)
	fields = strconv.AppendInt(append(fields, '|'), payment.AmountCents, 10)
	for _, part := range destinationOf(payment) {
		fields = append(append(fields, '|'), part...)
	}
	p := Print{Twin: hash(fields)}
	if payment.Reference != "" {
		p.Reference = hash([]byte(payment.Reference))
	}
	if payment.Barcode == "" {
		p.Day = calendar.DayNumber(payment.Date)
	}
	return p
}

func destinationOf(p *splitter.Payment) []string {
	switch payee, tax := &p.Payee, p.Tax; {
	case p.Barcode != "" || p.QRCode != "" || payee.PixKey != "":
		return []string{cmp.Or(p.Barcode, p.QRCode, payee.PixKey)}
	case tax != nil:
		return []string{string(tax.Kind), tax.RevenueCode, tax.TaxpayerID, tax.Period, tax.ReferenceNumber,
			tax.Renavam, tax.Instalment}
	default:
		// One writer gives the branch's digit and the next does not.
		branch, _, _ := strings.Cut(payee.Branch, "-")
		return []string{cmp.Or(payee.Bank, payee.ISPB), branch, strings.ReplaceAll(payee.Account, "-", "")}
	}
}

func hash(b []byte) int64 {
	sum := sha256.Sum256(b)
	return int64(binary.BigEndian.Uint64(sum[:])) | 1 //nolint:gosec // Any 64 bits will do.
}

// A Twin is a payment that shares payer, destination and amount with others.
type Twin struct {
	Number    int64
	Batch     *Identity
	Reference int64
	Date      int // days from 1970, also for a barcode
	Barcode   bool
}

// Twin returns the entry as the rule for repeats sees it.
func (e *Entry) Twin() Twin {
	return Twin{e.Number, e.Batch, e.Print.Reference, calendar.DayNumber(e.Date), e.Print.Day == 0}
}

// A TwinFinder looks up a payment's twins in all other batches, dated up to a
// day, that are not refused, cancelled or returned.
type TwinFinder func(e *Entry, untilDay int) ([]Twin, error)

// A RepeatRule is a row of the table of repeats.
type RepeatRule string

// The rows, in order. The first refuses, and the others hold.
const (
	SameReferenceAndDate RepeatRule = "reference-and-date"
	SameReference        RepeatRule = "reference"
	SameDate             RepeatRule = "date"
	SameBarcode          RepeatRule = "barcode"
)

// HoldingRules lists the rows that hold.
var HoldingRules = []RepeatRule{SameReference, SameDate, SameBarcode}

// A Repeat is a payment that looks like another.
type Repeat struct {
	Number int64
	Of     Twin
	Rule   RepeatRule
}

func (r Repeat) String() string {
	sequence := int(r.Of.Number-r.Of.Batch.First) + 1
	return fmt.Sprintf("it has the same destination, amount and %s as payment %s (number %d of batch %s)",
		map[RepeatRule]string{
			SameReferenceAndDate: "reference and date",
			SameReference:        "reference, within five days,",
			SameDate:             "date",
			SameBarcode:          "barcode",
		}[r.Rule], r.Of.Batch.Key.PaymentID(sequence), sequence, r.Of.Batch.ID)
}

// Judge refuses or holds a payment that repeats another. Doing so twice is harmless.
func (e *Entry) Judge(r Repeat, now time.Time) {
	cause := Cause{At: now, Actor: ActorSystem, Reason: r.String()}
	switch {
	case !e.State.Open() || e.Holds&HoldRepeat != 0:
	case r.Rule == SameReferenceAndDate:
		e.Refuse(CodeRepeat, cause)
	default:
		e.Hold(HoldRepeat, cause)
	}
}

// A shelf is where an earlier twin waits for a later one to match it.
type shelf struct {
	reference int64
	date      int
	// plain is false only where two JSON references can tell payments apart.
	plain bool
}

// shelfOf returns where an earlier twin lies under a rule.
func (rule RepeatRule) shelfOf(t Twin) (shelf, bool) {
	switch rule {
	case SameDate:
		return shelf{date: t.Date, plain: !t.distinct()}, true
	case SameBarcode:
		return shelf{}, t.Barcode
	default:
		return shelf{reference: t.Reference, date: t.Date}, t.Reference != 0
	}
}

// shelvesFor returns where a later twin looks under a rule, nearest first.
func (rule RepeatRule) shelvesFor(t Twin) []shelf {
	own, ok := rule.shelfOf(t)
	switch {
	case !ok:
		return nil
	case rule == SameReference:
		var near []shelf
		for days := 1; days <= nearDays; days++ {
			near = append(near, shelf{reference: t.Reference, date: t.Date - days}, shelf{reference: t.Reference, date: t.Date + days})
		}
		return near
	case rule == SameDate && t.distinct():
		return []shelf{{date: t.Date, plain: true}}
	case rule == SameDate:
		return []shelf{{date: t.Date}, own}
	}
	return []shelf{own}
}

func (t Twin) distinct() bool { return t.Batch.Format == JSON && t.Reference != 0 }

// Repeats pairs a batch's payments with earlier ones, one for one. All must
// share payer, destination and amount. Each row of the table is matched for
// every payment before the next row is, so that a loose match never takes the
// earlier payment that a closer one needs.
func (r *Rules) Repeats(later, earlier []Twin) []Repeat {
	var repeats []Repeat
	matched, taken := make([]bool, len(later)), make([]bool, len(earlier))
	for _, rule := range append([]RepeatRule{SameReferenceAndDate}, HoldingRules...) {
		if rule != SameReferenceAndDate && !slices.Contains(r.HoldRepeats, rule) {
			continue
		}
		shelves := map[shelf][]int{}
		for i, t := range earlier {
			if s, ok := rule.shelfOf(t); ok && !taken[i] {
				shelves[s] = append(shelves[s], i)
			}
		}
		for i, t := range later {
			for _, s := range rule.shelvesFor(t) {
				if waiting := shelves[s]; !matched[i] && len(waiting) > 0 {
					shelves[s], matched[i], taken[waiting[0]] = waiting[1:], true, true
					repeats = append(repeats, Repeat{Number: t.Number, Of: earlier[waiting[0]], Rule: rule})
				}
			}
		}
	}
	return repeats
}

// repeatOfRetry compares a retry with payments dated anywhere from its first
// date to today: a payer who sends it again gives it a new date.
func (r *Rules) repeatOfRetry(e *Entry, others []Twin, today int) (Repeat, bool) {
	own := e.Twin()
	late := max(0, today-own.Date)
	others = slices.Clone(others)
	for i := range others {
		others[i].Date -= min(max(0, others[i].Date-own.Date), late)
	}
	if repeats := r.Repeats([]Twin{own}, others); len(repeats) > 0 {
		return repeats[0], true
	}
	return Repeat{}, false
}
