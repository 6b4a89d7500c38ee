package cli

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

func (t *terminal) printPreview(p *view.Preview) {
	if p.Replayed {
		t.printf("Batch %s is not new: %s.\n", p.BatchID, p.Notice)
		t.printNotes(p.Notes)
		return
	}
	t.printf("Batch %s, paid by %s. Nothing was stored. If it is submitted:\n\n", p.BatchID, cmp.Or(p.Payer, "no named payer"))
	tab := t.table()
	tab.tally("paid now", p.Paid)
	tab.tally("scheduled", p.Scheduled)
	tab.tally("held until approved", p.AwaitApproval)
	tab.tally("held for a person", p.HeldOtherwise())
	tab.tally("refused", p.Refused)
	tab.tally("already in an earlier batch", p.Copies)
	tab.tally("earlier payments cancelled", p.Cancelled)
	for _, action := range slices.Sorted(maps.Keys(p.Instructions)) {
		tab.row("instructions applied: "+string(action), money.Count(p.Instructions[action]), "")
	}
	if p.RefusedInstructions > 0 {
		tab.row("instructions refused", money.Count(p.RefusedInstructions), "")
	}
	for _, day := range p.Days {
		tab.tally("going out on "+string(day.Date), day.Tally)
	}
	tab.tally("going out on later days", p.LaterDays())
	tab.end()
	if p.Difference != nil {
		t.printDifference(p)
	}
	t.printLines("Refused or held", p.Exceptions, len(p.Exceptions)+p.MoreExceptions)
	t.printUnusual(p.Unusual)
	if len(p.Notes) > 0 {
		t.printf("\n")
		t.printNotes(p.Notes)
	}
	if p.Paused {
		t.printf("\nThis payer's payments are paused, so what is due will wait.\n")
	}
	if p.Incomplete {
		t.printf("\nAn earlier batch of this payer is still being split, so repeats of it may be missing here.\n")
	}
	t.printf("\nTo submit it only if it still does this, add --as-previewed %s.\n", p.Version)
}

func (t *terminal) printDifference(p *view.Preview) {
	d := p.Difference
	t.printf("\nIt is a new version of batch %s:\n\n", d.BatchID)
	tab := t.table()
	tab.tally("earlier version", d.OldTotal)
	tab.tally("this version", d.NewTotal)
	tab.tally("unchanged", d.Unchanged)
	tab.tally("changed", d.Changed)
	tab.tally("new", d.New)
	tab.tally("missing", d.Missing)
	tab.end()
	if d.Changed.Count > 0 {
		t.printf("\nChanged:\n")
		tab := t.table("#", "PAYEE", "FIELD", "OLD", "NEW", "THE OLD ONE IS")
		for _, l := range d.ChangedPayments {
			for _, change := range l.Changes {
				tab.row(strconv.Itoa(l.Sequence), l.Payee, change.Field, change.Old, change.New, l.Repeats.Standing())
			}
		}
		tab.end()
		t.printMore(d.Changed.Count - len(d.ChangedPayments))
	}
	t.printLines("New", d.NewPayments, d.New.Count)
	t.printLines("Missing", d.MissingPayments, d.Missing.Count)
	if d.KeepsMissing {
		t.printf("A replace would not cancel the missing.\n")
	}
	if d.CanReplace {
		t.printf("\nOnce it is submitted, %s pays it in place of the earlier one.\n", t.suggestFor(p.Customer, "replace %s --reason …", p.BatchID))
	}
}

func (t table) tally(label string, tally payment.Tally) {
	if tally.Count > 0 {
		t.row(label, money.Count(tally.Count), amountCell(tally.Cents))
	}
}

func (t *terminal) printLines(heading string, lines []view.PreviewLine, count int) {
	if len(lines) == 0 {
		return
	}
	t.printf("\n%s:\n", heading)
	tab := t.table("#", "PAYEE", amountHeading, "STATE", "WHY")
	for _, l := range lines {
		tab.row(strconv.Itoa(l.Sequence), l.Payee, amountCell(l.AmountCents), string(l.State), whyCell(l.State, l.Code, l.Reason, l.FaceValueCents))
	}
	tab.end()
	t.printMore(count - len(lines))
}
