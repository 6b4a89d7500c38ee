// Package bankrecord works out what a bank did with a payment from all the records that its retornos
// have about it. The verdict depends neither on their order nor on repeats.
//
// A file that is uploaded twice makes two orders at the bank, so a refusal may be about one order while
// the other is paid. That is why records are first grouped into orders, and no single record decides.
package bankrecord

import (
	"cmp"
	"slices"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

// Standing is where a payment, or one of its orders, stands at the bank.
type Standing string

// The standings.
const (
	Silent    Standing = "silent"
	Accepted  Standing = "accepted"
	Paid      Standing = "paid"
	Returned  Standing = "returned"
	Refused   Standing = "refused"
	Cancelled Standing = "cancelled"
	// MaybeRefused is a refusal or a cancellation that could be about a second upload.
	MaybeRefused Standing = "maybe-refused"
	// Unclear never turns into a refusal by itself.
	Unclear Standing = "unclear"
)

// A Verdict is what all of a payment's records come to.
type Verdict struct {
	Standing Standing
	// By is the record that the standing rests on.
	By News
	// Paid and Returned have the deciding record of each order that stands so.
	Paid, Returned []News
	// Live counts the orders that the bank may yet pay, or has paid otherwise than was asked.
	Live int
	// Differs means that an order has another amount or destination than was sent.
	Differs bool
	// Codes has every code of every record, once each and sorted.
	Codes string
}

// A record is [News] beside the payment that it is about.
type record struct {
	News
	// differs means that it has another amount or destination than was sent.
	differs bool
}

// Judge returns the verdict on what the bank has said of one seu número.
func Judge(sent *splitter.Payment, news []News) Verdict {
	v := Verdict{Standing: Silent, Codes: allCodes(news)}
	records := make([]record, len(news))
	for i, n := range news {
		records[i] = record{n, !n.Preview && n.differsFrom(sent)}
	}
	var waiting, differing, unclear, maybeCopies, faults, refusals, accepted []News
	for _, o := range ordersOf(records) {
		by := o.decidedBy()
		if o.wasAccepted() {
			accepted = append(accepted, by.News)
		}
		switch {
		case by.differs:
			differing = append(differing, by.News)
		case by.Class == cnab.ClassPaid:
			v.Paid = append(v.Paid, by.News)
		case by.Class == cnab.ClassReturned:
			v.Returned = append(v.Returned, by.News)
		case by.Class == cnab.ClassFault:
			faults = append(faults, by.News)
		case by.Class == cnab.ClassMaybeCopy:
			maybeCopies = append(maybeCopies, by.News)
		case by.accepts():
			waiting = append(waiting, by.News)
		case by.refuses():
			refusals = append(refusals, by.News)
		default:
			unclear = append(unclear, by.News)
		}
	}
	v.Live, v.Differs = len(waiting)+len(differing), len(differing) > 0
	if len(accepted) != 1 || !accepted[0].refuses() {
		accepted = nil // Only the end of the one accepted order is the payment's end.
	}

	for _, row := range []struct {
		orders   []News
		standing Standing
	}{
		{v.Paid, Paid}, {v.Returned, Returned}, {differing, Unclear}, {waiting, Accepted}, {unclear, Unclear},
		{faults, Refused}, {accepted, Refused}, {maybeCopies, Unclear}, {refusals, MaybeRefused},
	} {
		if len(row.orders) > 0 {
			v.Standing, v.By = row.standing, row.orders[0]
			break
		}
	}
	if v.Standing == Refused && v.By.Class == cnab.ClassCancelled {
		v.Standing = Cancelled
	}
	return v
}

// SplitCodes splits codes that stand side by side, as in "BD00".
func SplitCodes(codes string) (list []string) {
	for code := range slices.Chunk([]byte(codes), 2) {
		list = append(list, string(code))
	}
	return list
}

func allCodes(news []News) string {
	var codes []string
	for _, n := range news {
		codes = append(codes, SplitCodes(n.Codes)...)
	}
	slices.Sort(codes)
	return strings.Join(slices.Compact(codes), "")
}

func (n News) accepts() bool { return n.Class.Outcome() == cnab.OutcomePending }

func (n News) refuses() bool {
	return n.Class.Outcome() == cnab.OutcomeRefused || n.Class == cnab.ClassCancelled
}

// showsLife reports whether the bank took the order in.
func (r record) showsLife() bool {
	return r.accepts() || r.Class == cnab.ClassPaid || r.Class == cnab.ClassReturned
}

// precedence says which of an order's records decides: the one whose class comes first.
var precedence = []cnab.Class{
	cnab.ClassTest, cnab.ClassReturned, cnab.ClassPaid, cnab.ClassFault, cnab.ClassMaybeCopy, cnab.ClassCancelled,
	cnab.ClassNoFunds, cnab.ClassRefused, cnab.ClassFileRefused, cnab.ClassUnknown, cnab.ClassPending, cnab.ClassNotice,
}

func (r record) rank() int {
	switch {
	case r.Preview:
		return len(precedence) // Any definite record replaces a provisional one.
	case r.differs:
		return -1
	}
	return slices.Index(precedence, r.Class)
}

// compare puts first the record that decides. Ties go by the other fields, and never by the order of arrival.
func compare(a, b record) int {
	return cmp.Or(
		cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.NossoNumero, a.NossoNumero), cmp.Compare(b.Authentication, a.Authentication),
		cmp.Compare(b.PaidOn, a.PaidOn), cmp.Compare(a.Codes, b.Codes), cmp.Compare(a.Class, b.Class), cmp.Compare(a.Code, b.Code),
	)
}

// An order is the records of one order at the bank. It is never empty.
type order []record

func (o order) wasAccepted() bool { return slices.ContainsFunc(o, record.accepts) }

func (o order) decidedBy() record {
	by := slices.MinFunc(o, compare)
	by.NossoNumero = o[0].NossoNumero
	// An unknown code may be about a live order, so only a refusal that is final outweighs it.
	unknown := slices.IndexFunc(o, func(r record) bool { return r.Class == cnab.ClassUnknown })
	if unknown >= 0 && by.refuses() && !by.differs && by.Class != cnab.ClassFault && !o.wasAccepted() {
		return o[unknown]
	}
	return by
}

// ordersOf groups records by nosso número. Those that have none make one order, with two exceptions.
func ordersOf(records []record) []order {
	slices.SortFunc(records, compare)
	var orders []order
	var unnumbered, refusedFiles order
	for _, r := range records {
		if r.NossoNumero == "" {
			continue
		}
		if i := slices.IndexFunc(orders, func(o order) bool { return o[0].NossoNumero == r.NossoNumero }); i >= 0 {
			orders[i] = append(orders[i], r)
		} else {
			orders = append(orders, order{r})
		}
	}
	live := slices.IndexFunc(orders, func(o order) bool { return slices.MinFunc(o, compare).showsLife() })
	for _, r := range records {
		switch {
		case r.NossoNumero != "":
		// A bank may number an order only when it pays it. That is no sign of a second order.
		case r.showsLife() && live >= 0:
			orders[live] = append(orders[live], r)
		// A file that is refused makes no order, so it cannot end one that was accepted.
		case r.Class == cnab.ClassFileRefused:
			refusedFiles = append(refusedFiles, r)
		default:
			unnumbered = append(unnumbered, r)
		}
	}
	return slices.DeleteFunc(append(orders, unnumbered, refusedFiles), func(o order) bool { return len(o) == 0 })
}
