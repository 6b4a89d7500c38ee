package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/settlement"
)

// check runs after every step that changes the journal.
func (w *world) check() {
	if w.unapproved != nil {
		w.failf("%s went to the bank, and nobody has approved it", w.unapproved.name)
	}
	for _, l := range w.known() {
		e := l.entry
		if e.Attention == payment.PaidTwice || e.Attention == payment.PaidAfterAll {
			l.debt.flagged = true
		}
		if e.Holds&payment.HoldRepeat != 0 {
			w.reached[heldRepeat] = 1
		}
		if shown := w.numbered(e.Original()); shown != nil && l.pays() && shown.pays() && shown.debt != l.debt {
			l.mispaired, shown.mispaired = true, true
		}
		if e.InDoubt {
			w.failf("%s is still in doubt", l.name)
		}
		if !l.pays() {
			w.checkInstruction(l)
		}
		if e.IsCopy() {
			w.checkCopy(l)
		}
	}
	for _, d := range w.debts {
		w.checkPaidOnce(d)
	}
}

func (w *world) checkPaidOnce(d *debt) {
	var unexcused []*transfer
	for _, l := range d.lines {
		chosen := l.regardless || slices.ContainsFunc(l.asWellAs, (*line).paid) || len(l.asWellAs) > 0 && l.paidUnderForgottenID()
		for _, t := range l.transfers {
			switch {
			case t.status != settlement.Settled:
			case chosen, t.misreported, t.afterRefusal && d.flagged:
				chosen = false // A choice is good for one payout.
			default:
				unexcused = append(unexcused, t)
			}
		}
	}
	for i, t := range unexcused {
		for _, other := range unexcused[:i] {
			// A pair is judged when it happens. A later restore changes what could be seen, and not what was paid.
			if slices.Contains(t.doubles, other) {
				continue
			}
			why, seen := causeOf(other, t)
			if why == unexplained && (!w.countsMissedRepeats || other.line == t.line) {
				panic(&violation{paidTwice: true, text: fmt.Sprintf("%s is paid twice, and nobody chose that: by %s (attempt %d) and %s (attempt %d); %s",
					d.name, other.line.name, other.attempt, t.line.name, t.attempt, seen)})
			}
			if t.doubles = append(t.doubles, other); len(t.doubles) == 1 {
				w.paidTwice[why]++
				w.tell("%s is paid twice: %s", d.name, why)
			}
		}
	}
}

// countNeedlessHolds takes the lines of a new file whose debts nothing else was paying.
func (w *world) countNeedlessHolds(f *file, owed []*line) {
	kind := firstExport
	if slices.ContainsFunc(f.lines, func(l *line) bool { return len(l.debt.lines) > 1 }) {
		kind = laterExport
	}
	w.owed[kind] += len(owed)
	for _, l := range owed {
		if l.heldAsRepeat() || l.entry.IsCopy() {
			w.needlessHolds[kind]++
		}
	}
}

func (w *world) checkInstruction(l *line) {
	named := w.numbered(l.entry.Original())
	if named != nil && named.debt.payee != l.debt.payee {
		w.failf("%s acted on %s, which is another payee's", l.name, named.name)
	}
}

func (w *world) checkCopy(l *line) {
	original := w.numbered(l.entry.Original())
	if original.live() || l.acknowledged || slices.ContainsFunc(l.debt.lines, (*line).live) {
		return
	}
	// After a replace, the version that was chosen shows the original itself, unpaid or not.
	if slices.ContainsFunc(w.known(), func(chosen *line) bool { return chosen.entry.StandsFor() == original.entry.Number }) {
		return
	}
	// A debt is listed once, on the latest payment that orders it.
	if next := l.entry.Successor(); next.Kind == payment.LinkOwedBy || next.Kind == payment.LinkPaidBy {
		return
	}
	// An operator chose a newer version than the copy's, and the debt shows there.
	if original.entry.ReplacedBy() > l.entry.Batch.Last() {
		return
	}
	if l.entry.Attention != payment.UnpaidCopy {
		w.failf("%s is refused as a copy of %s, which went unpaid, and is not listed", l.name, original.name)
	}
	w.reached[unpaidCopy] = 1
}

// checkEnd runs once the bank has answered every question, and every date has come.
func (w *world) checkEnd() {
	held, attention, unseen := 0, 0, 0
	for _, l := range w.known() {
		switch l.entry.State {
		case payment.Pending, payment.Scheduled:
			w.failf("%s is still %s, and nothing will move it", l.name, l.entry.State)
		case payment.Held:
			held++
		default:
			w.checkAgainstBank(l)
		}
		if l.entry.Attention != "" {
			attention++
		}
		if l.entry.Group().Unseen {
			unseen++
		}
	}
	for _, d := range w.debts {
		w.checkVisible(d)
	}

	w.checkTallies()

	overview, err := w.operator.Overview(ctx, w.actor())
	w.must(err)
	listed := 0
	for _, tally := range overview.Attention {
		listed += tally.Count
	}
	if overview.Held.Count != held || listed != attention || overview.Unseen.Count != unseen || overview.NeedsNobody() != (held+attention+unseen == 0) {
		w.failf("%d are held, %d need attention and %d are unseen, but the overview is %+v", held, attention, unseen, overview)
	}
}

// checkTallies requires that the counts by kind and reason have followed every change.
func (w *world) checkTallies() {
	counted := payment.Breakdown{}
	for _, l := range w.known() {
		if l.entry.State != payment.Settled {
			counted.Add(l.entry.Group(), payment.Tally{Count: 1, Cents: l.entry.AmountCents})
		}
	}
	tallied, err := w.operator.Breakdown(ctx, w.actor())
	w.must(err)
	if !maps.Equal(tallied, counted) {
		w.failf("the tallies are %v, and the payments add up to %v", tallied, counted)
	}
}

func (w *world) checkAgainstBank(l *line) {
	settled := l.entry.State == payment.Settled
	switch {
	case l.misreported, l.debt.hidesInRestore() && slices.ContainsFunc(l.transfers, func(t *transfer) bool { return t.forgottenRetry }):
	case settled && !l.paid() && !l.entry.ByFinding():
		w.failf("%s is settled, and the bank has not paid it", l.name)
	case !settled && l.paid():
		w.failf("%s is %s, and the bank has paid it", l.name, l.entry.State)
	}
}

// checkVisible requires that a debt which is unpaid has a payment in the journal that says so.
func (w *world) checkVisible(d *debt) {
	payouts, shownUnpaid := 0, false
	for _, l := range d.lines {
		if l.paid() {
			payouts++
		}
		shownUnpaid = shownUnpaid || l.misreported || l.entry != nil && l.entry.State != payment.Settled
	}
	if payouts > 1 {
		w.reached[excusedTwice]++
	}
	if payouts == 0 && len(d.lines) > 0 && !shownUnpaid {
		w.failf("%s is unpaid, and the journal does not show it", d.name)
	}
}
