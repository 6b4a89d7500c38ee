package model

import (
	"fmt"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// People here send whatever they like, and the oracle knows only what is owed. This file names
// a double payment after it has happened, by the honest payment that the second one looked like.

// A cause is why a debt was paid twice.
type cause string

const (
	// The first had gone out, and the second is dated a week or more later. Or the payee is paid every day
	// or every week, and the second is dated for another pay day.
	likeNextRun cause = "it looked like the next run"
	// Its amount changed, no reference ties the two, and its file is not mostly the first one again.
	likeOtherDebt cause = "it looked like another debt, for another amount"
	// Its reference changed, and its date too unless both came as JSON. Its file is not mostly the first one again.
	likeEqualDebt cause = "it looked like an equal debt, under another reference"
	// Two debts of one payee look alike, and a hold, which names one payment, paired the wrong two.
	wrongPair cause = "the hold named another debt of the same payee"
	// The first was a retry on a rail with no look-up, or a line of a file that was exported anew.
	lostInRestore cause = "a restore had forgotten the other payment"
	// unexplained is a double payment that the product could have stopped.
	unexplained cause = "unexplained"
)

// A sighting is how a line stood when a later one for its debt arrived.
type sighting struct {
	// waiting means that it was yet to be paid or refused.
	waiting bool
	// days is the least distance between the later line's date and one of its own.
	days int
	// payDayApart means that the two are dated as two of the payee's usual pay days would be, however late it went out.
	payDayApart bool
}

// likeNextRun reports whether the later line could have been for the payee's next debt.
func (s sighting) likeNextRun() bool { return !s.waiting && s.days >= 7 || s.payDayApart }

func (l *line) daysFrom(date splitter.Date) int {
	days := calendar.DayNumber(splitter.Date(l.order.Date)) - calendar.DayNumber(date)
	return max(days, -days)
}

// usualWait is the fewest days between two pay days of a line's payee. It is zero unless they are paid every day or every
// week, and have been often enough to see that. Such a payer exports a run before the last has gone out, pays on
// the Friday for a Sunday, and may skip a week or two.
func (w *world) usualWait(l *line) int {
	sent, follows := 0, false
	for _, other := range w.known() {
		if other.debt.payee == l.debt.payee && other.live() {
			sent += min(len(other.transfers), 1)
			follows = follows || l.daysFrom(other.entry.Date) < 3*7
		}
	}
	if every := l.debt.run.payroll.everyDays; every <= 7 && sent >= 3 && follows {
		return max(every-2, 1)
	}
	return 0
}

// sight notes what an arriving line could have been compared with.
func (w *world) sight(l *line) {
	l.arrival, l.sighted = w.next(), map[*line]sighting{}
	usualWait := w.usualWait(l)
	for _, other := range l.debt.lines {
		dates := []splitter.Date{splitter.Date(other.order.Date)}
		e := other.entry
		if e != nil {
			dates = append(dates, e.Date)
		}
		payDayApart := usualWait > 0 && l.daysFrom(dates[len(dates)-1]) >= usualWait
		if e != nil && e.Sent() {
			dates = append(dates, calendar.DateOf(e.SentAt))
		}
		s := sighting{waiting: e != nil && e.State.Open(), days: 1 << 30, payDayApart: payDayApart}
		for _, date := range dates {
			s.days = min(s.days, l.daysFrom(date))
		}
		l.sighted[other] = s
	}
}

// A pair is what anyone could see of two lines for one debt.
type pair struct {
	sighting
	sameAmount bool
	// sameID means that both have one reference, which the payer gives to no other debt.
	// otherIDs means that each has a reference of its own.
	sameID, otherIDs bool
	bothJSON         bool
	// Of the debts that both files have, alike counts those with the same id, or the same amount too soon for the next run,
	// and unpaid those whose earlier line was waiting. smaller and larger are the files' sizes.
	alike, unpaid, smaller, larger int
}

func pairOf(earlier, later *line) pair {
	p := pair{
		sighting: later.sighted[earlier], sameAmount: earlier.order.AmountCents == later.order.AmountCents,
		sameID: shareID(earlier, later), otherIDs: earlier.order.Reference != later.order.Reference,
		bothJSON: earlier.file.format == payment.JSON && later.file.format == payment.JSON,
		smaller:  min(len(earlier.file.lines), len(later.file.lines)), larger: max(len(earlier.file.lines), len(later.file.lines)),
	}
	for _, other := range earlier.file.lines {
		i := slices.IndexFunc(later.file.lines, func(l *line) bool { return l.debt == other.debt && l.pays() && other.pays() })
		if i < 0 {
			continue
		}
		l := later.file.lines[i]
		if l.sighted[other].waiting {
			p.unpaid++
		}
		if shareID(other, l) || l.order.AmountCents == other.order.AmountCents && !l.sighted[other].likeNextRun() {
			p.alike++
		}
	}
	return p
}

func shareID(a, b *line) bool {
	if a.order.Barcode != "" {
		return true // A boleto that is issued again keeps its free field.
	}
	return a.debt.run.payroll.numbering == unique && a.order.Reference == b.order.Reference
}

// cause names the honest payment that the later line could have been. Each is one that
// payers send every day, and that must not be held.
func (p pair) cause() cause {
	sentAgain := p.alike >= 3 && 2*p.alike >= p.smaller
	// Other amounts for only a few of a run's payees, or for those who have been paid, could be their expenses.
	workedOutAgain := p.waiting && p.days <= 1 && p.unpaid >= 3 && 2*p.unpaid > p.larger
	switch {
	case p.sameID && (p.days <= 3 || p.sameAmount && (p.waiting || p.days <= 20)):
		return unexplained
	case p.likeNextRun():
		return likeNextRun
	case sentAgain, workedOutAgain:
		return unexplained
	case p.sameAmount && p.otherIDs && (p.days > 0 || p.bothJSON):
		return likeEqualDebt
	case p.sameAmount:
		return unexplained
	case p.waiting && p.days == 0 && (!p.otherIDs || p.larger == 1 && !p.bothJSON):
		return unexplained
	}
	return likeOtherDebt
}

// causeOf explains two payouts of one debt.
func causeOf(a, b *transfer) (cause, string) {
	earlier, later := a.line, b.line
	if earlier.arrival > later.arrival {
		earlier, later = later, earlier
	}
	if earlier.entry == nil || later.entry == nil || a.forgottenRetry || b.forgottenRetry {
		if earlier.debt.hidesInRestore() {
			return lostInRestore, ""
		}
	}
	if earlier == later {
		return unexplained, "two attempts"
	}
	p := pairOf(earlier, later)
	why := p.cause()
	if why == unexplained && !p.sameID && (earlier.mispaired || later.mispaired) {
		why = wrongPair
	}
	return why, fmt.Sprintf("%+v", p)
}

// hidesInRestore reports whether something happened to a debt that a restore made impossible to
// follow: the bank changed its answer about a debt whose retry was forgotten, or a cancellation
// stopped the payment that stood for one under a forgotten id.
func (d *debt) hidesInRestore() bool {
	var forgottenRetry, reversed, standInStopped bool
	for _, l := range d.lines {
		standInStopped = standInStopped || l.entry != nil && !l.live() && l.paidUnderForgottenID()
		for _, t := range l.transfers {
			forgottenRetry = forgottenRetry || t.forgottenRetry
			reversed = reversed || t.afterRefusal || t.status == settlement.Returned
		}
	}
	return forgottenRetry && reversed || standInStopped
}
