package unusual

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/splitter"
)

const (
	maxListed  = 100
	maxLargest = 5
	// An amount is far from the usual if one is more than farFactor times the other, and they differ by more than farCents.
	farFactor = 3
	farCents  = 100_00
	// farDays is how far ahead a date is odd.
	farDays = 60
)

// Findings are what is unusual about some payments.
type Findings struct {
	// Total tallies the payments that were looked at.
	Total payment.Tally
	// Largest has, and tallies, the five largest.
	Largest List
	// Debits has the first hundred accounts that the payments name as their payer's.
	Debits []Debit

	NewDestinations, NewPayees, OddAmounts, EqualRows, OddDates List
}

// A List tallies the payments that are unusual in one way, and has the largest hundred.
type List struct {
	payment.Tally
	Lines []Line
}

// A Debit tallies what is paid from one account.
type Debit struct {
	splitter.Payer
	payment.Tally
}

// A Line is a payment in a list.
type Line struct {
	Number int64
	// Row is where the payment starts in its file.
	Row         int
	AmountCents int64
	Date        splitter.Date
	body        string

	// Other is the number of the payment that it is compared with: one to the payee's known destination, or the equal row.
	Other      int64
	UsualCents int64
	OddDate    OddDate
}

func (l *Line) tally() payment.Tally { return payment.Tally{Count: 1, Cents: l.AmountCents} }

// Entry returns as much of the payment as a list shows.
func (l *Line) Entry(b *payment.BatchHeader) *payment.Entry {
	return &payment.Entry{Number: l.Number, Batch: b, Line: l.Row, AmountCents: l.AmountCents, Body: l.body, Status: payment.Status{Date: l.Date}}
}

// OddDate says what is odd about a date.
type OddDate string

// The odd dates.
const (
	DatePassed OddDate = "passed"
	BankClosed OddDate = "bank-closed"
	FarAhead   OddDate = "far-ahead"
)

// A Review gathers the findings about some payments. Call Add for each, and then Findings.
type Review struct {
	today    splitter.Date
	banking  calendar.Banking
	pages    pager
	findings Findings
	// rows has the first payment with each payee, destination, amount and date. Nothing else grows with the batch.
	rows map[fingerprint.Hash]int64
}

// NewReview returns a review that judges dates as of today. smallCents is as for
// [MostToNewDestination], or zero if no policy sets it.
func NewReview(today splitter.Date, banking calendar.Banking, smallCents int64, lookUp LookUp) *Review {
	r := &Review{today: today, banking: banking, rows: map[fingerprint.Hash]int64{}}
	r.pages = pager{smallCents: smallCents, lookUp: lookUp, judge: r.addVerdict}
	return r
}

// Add looks at a payment, unless it can no longer be paid. It does not keep the entry.
func (r *Review) Add(e *payment.Entry) error {
	if !mayBePaid(e) || e.Damaged() {
		return nil
	}
	details, err := e.Details()
	if err != nil {
		return err
	}
	o, f := orderOf(e, &details.Payment), &r.findings
	f.Total = f.Total.Plus(e.Tally())
	f.Largest.Lines = keepLargest(f.Largest.Lines, o.Line, maxLargest)
	r.addDebit(details.Payer, e.Tally())
	if line, first := o.Line, r.firstEqual(&o); first != o.Number {
		line.Other = first
		f.EqualRows.add(line)
	}
	if line, why := o.Line, r.oddDate(e.Date); why != "" {
		line.OddDate = why
		f.OddDates.add(line)
	}
	return r.pages.add(&o)
}

// Findings returns what was found in all the payments that were added.
func (r *Review) Findings() (*Findings, error) {
	err := r.pages.flush()
	f := new(r.findings)
	for _, line := range f.Largest.Lines {
		f.Largest.Tally = f.Largest.Plus(line.tally())
	}
	return f, err
}

// firstEqual returns the number of the first row that equals the order, which may be its own.
// It ignores references, since a row that was pasted twice is often numbered anew.
func (r *Review) firstEqual(o *order) int64 {
	f := &o.fingerprint
	row := fingerprint.HashOf(string(o.Date), digits(o.AmountCents), digits(f.Document), digits(f.Destination), digits(f.Bank))
	if r.rows[row] == 0 {
		r.rows[row] = o.Number
	}
	return r.rows[row]
}

func digits[N ~int64 | uint16](n N) string { return strconv.FormatInt(int64(n), 10) }

func (r *Review) oddDate(date splitter.Date) OddDate {
	switch {
	case date == r.today:
		return ""
	case date < r.today:
		return DatePassed
	case date > calendar.AddDays(r.today, farDays):
		return FarAhead
	case !r.banking.IsBusinessDay(date):
		return BankClosed
	}
	return ""
}

func (r *Review) addDebit(payer splitter.Payer, tally payment.Tally) {
	f := &r.findings
	switch i := slices.IndexFunc(f.Debits, func(d Debit) bool { return d.Payer == payer }); {
	case i >= 0:
		f.Debits[i].Tally = f.Debits[i].Plus(tally)
	case len(f.Debits) < maxListed:
		f.Debits = append(f.Debits, Debit{payer, tally})
	}
}

func (r *Review) addVerdict(o *order, v verdict) {
	f, line := &r.findings, o.Line
	line.UsualCents = v.usualCents
	if v.usualCents == 0 {
		f.NewPayees.add(line)
		return
	}
	if low, high := min(o.AmountCents, v.usualCents), max(o.AmountCents, v.usualCents); high > low*farFactor && high-low > farCents {
		f.OddAmounts.add(line)
	}
	if line.Other = v.movedFrom.Number; line.Other != 0 {
		f.NewDestinations.add(line)
	}
}

func (l *List) add(line Line) {
	l.Tally = l.Plus(line.tally())
	l.Lines = keepLargest(l.Lines, line, maxListed)
}

// keepLargest adds a line to a list that is ordered by amount, largest first, and has at most n.
func keepLargest(lines []Line, line Line, n int) []Line {
	i, _ := slices.BinarySearchFunc(lines, line, func(a, b Line) int {
		return cmp.Or(cmp.Compare(b.AmountCents, a.AmountCents), cmp.Compare(a.Number, b.Number))
	})
	if i == n {
		return lines
	}
	return slices.Insert(lines[:min(len(lines), n-1)], i, line)
}
