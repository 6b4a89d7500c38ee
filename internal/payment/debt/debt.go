// Package debt finds, in a new batch, the payments that may order again what earlier batches left unpaid. It does no I/O.
package debt

import (
	"cmp"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

const (
	// FewDays is under a week, so that next week's wage is never taken for this week's.
	FewDays = 5
	// LookbackDays is how long after an unpaid payment one for the same payee and amount is worth showing beside it.
	LookbackDays = 25
	// neighbours is how many unpaid payments, on each side in date, a new one is compared with under
	// each key. It keeps the search linear for a payee with thousands.
	neighbours = 8
)

// A likeness says how alike two payments are. More is closer.
type likeness uint8

const (
	unlike likeness = iota
	samePayee
	sameAmount
	sameReference
	sameLine
)

// An order is what is compared of a payment.
type order struct {
	number, cents               int64
	exact, reference            fingerprint.Hash
	document, destination, name fingerprint.Hash
	ordered, day                calendar.Day
	sequence                    int
	live                        bool
}

func orderOf(e *payment.Entry) order {
	const nameLetters = 20 // CNAB's 30 columns surely keep these.
	f := &e.Fingerprint
	o := order{
		number: e.Number, cents: e.AmountCents, exact: f.Exact, reference: f.Reference, document: f.Document, destination: f.Destination,
		ordered: f.Ordered, day: calendar.DayOf(e.Date), sequence: e.Sequence(), live: e.State.Live(),
	}
	if letters := fingerprint.LettersOf(e.PayeeName); letters != "" {
		o.name = fingerprint.HashOf("name", letters[:min(len(letters), nameLetters)])
	}
	if o.day == 0 || e.Code == payment.CodeDate {
		o.day = calendar.DayOf(e.Batch.Date)
	}
	return o
}

func (o *order) keys() []fingerprint.Hash {
	return []fingerprint.Hash{o.reference, o.document, o.destination, o.name}
}

func same(a, b fingerprint.Hash) bool { return a != 0 && a == b }

func compare(unpaid, later *order) likeness {
	days := max(int(later.day)-int(unpaid.day), int(unpaid.day)-int(later.day))
	payee := same(unpaid.document, later.document) || same(unpaid.destination, later.destination)
	payeeAndAmount := unpaid.cents == later.cents && (payee || same(unpaid.name, later.name))
	switch {
	case unpaid.exact == later.exact && unpaid.ordered == later.ordered:
		return sameLine
	case payeeAndAmount && same(unpaid.reference, later.reference) && days <= FewDays:
		return sameReference
	case !later.live: // A guess is only worth showing if it may pay.
		return unlike
	case payeeAndAmount && days <= LookbackDays:
		return sameAmount
	case payee && days <= FewDays:
		return samePayee
	}
	return unlike
}

// SharesReference reports whether two payments have the same reference, payee and amount, within a few days.
// They are surely one debt if that reference identifies a payment.
func SharesReference(unpaid, later *payment.Entry) bool {
	a, b := orderOf(unpaid), orderOf(later)
	return a.reference != 0 && compare(&a, &b) >= sameReference
}

// A Pair is an unpaid payment and the one that is most like it, which is mostly a later one.
type Pair struct{ Unpaid, Later int64 }

type owed struct {
	order
	later    int64
	likeness likeness
}

// A slot places an unpaid payment under one of its keys.
type slot struct {
	key             fingerprint.Hash
	day             calendar.Day
	sequence, index int32
}

func (a slot) compare(b slot) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.day, b.day), cmp.Compare(a.sequence, b.sequence))
}

// A Matcher pairs payments one to one. Call AddUnpaid for each unpaid payment, then Offer for each later one, then Pairs.
type Matcher struct {
	unpaid []owed
	slots  []slot
	sorted bool
}

// AddUnpaid adds a payment that is still owed.
func (m *Matcher) AddUnpaid(e *payment.Entry) {
	o := orderOf(e)
	for _, key := range o.keys() {
		if key != 0 {
			m.slots = append(m.slots, o.slot(key, len(m.unpaid)))
		}
	}
	m.unpaid = append(m.unpaid, owed{order: o})
}

func (o *order) slot(key fingerprint.Hash, index int) slot {
	return slot{key, o.day, int32(o.sequence), int32(index)} //nolint:gosec // Both count payments.
}

// IsEmpty reports whether nothing is owed.
func (m *Matcher) IsEmpty() bool { return len(m.unpaid) == 0 }

// Offer pairs a payment with the unpaid one that it is most like, among those that have no closer pair.
func (m *Matcher) Offer(e *payment.Entry) {
	if !m.sorted {
		slices.SortFunc(m.slots, slot.compare)
		m.sorted = true
	}
	later := orderOf(e)
	var best *owed
	closest := unlike
	for _, key := range later.keys() {
		at, _ := slices.BinarySearchFunc(m.slots, later.slot(key, 0), slot.compare)
		for _, s := range m.slots[max(0, at-neighbours):min(len(m.slots), at+neighbours)] {
			if s.key != key {
				continue
			}
			u := &m.unpaid[s.index]
			if likeness := compare(&u.order, &later); likeness > max(closest, u.likeness) {
				best, closest = u, likeness
			}
		}
	}
	if best != nil {
		best.later, best.likeness = later.number, closest
	}
}

// Pairs returns what was found.
func (m *Matcher) Pairs() (pairs []Pair) {
	for i := range m.unpaid {
		if u := &m.unpaid[i]; u.later != 0 {
			pairs = append(pairs, Pair{u.number, u.later})
		}
	}
	return pairs
}
