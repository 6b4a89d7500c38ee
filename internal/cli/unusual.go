package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment/unusual"
	"github.com/remessa/remessa/internal/web/view"
)

// unusualPrinted is how many of each list a terminal shows. The JSON has more.
const unusualPrinted = 10

var oddDateWords = map[unusual.OddDate]string{
	unusual.DatePassed: "has passed", unusual.BankClosed: "is no business day", unusual.FarAhead: "is far ahead",
}

func (t *terminal) printUnusual(u *view.Unusual) {
	if u == nil {
		return
	}
	t.printUnusualList("Known payees at a new destination", u.NewDestinations, "BEFORE", func(l *view.UnusualLine) string {
		if l.Before == nil {
			return ""
		}
		return fmt.Sprintf("%s %s, on %s", l.Before.Method, l.Before.Destination, l.Before.Date)
	})
	t.printUnusualList("Largest amounts", u.Largest, "OF THE TOTAL", func(l *view.UnusualLine) string { return fmt.Sprintf("%d%%", l.Percent) })
	t.printUnusualList("Far from the payee's usual amount", u.OddAmounts, "USUAL", func(l *view.UnusualLine) string { return money.Reais(l.UsualCents) })
	t.printUnusualList("Equal rows", u.EqualRows, "SAME AS", func(l *view.UnusualLine) string { return fmt.Sprintf("#%d", l.Equals) })
	t.printUnusualList("Odd dates", u.OddDates, "DATE", func(l *view.UnusualLine) string { return string(l.Date) + " " + oddDateWords[l.OddDate] })
	if u.NewPayees.Count > 1 && u.NewPayees.Count == u.Total.Count {
		t.printf("\nEvery payee is new.\n")
	} else {
		t.printUnusualList("New payees", u.NewPayees, "CPF OR CNPJ", func(l *view.UnusualLine) string { return l.Document })
	}
	t.printf("\nDebited from:\n")
	tab := t.table()
	for _, d := range u.Debits {
		tab.tally(cmp.Or(d.Account, "no named account")+" of "+cmp.Or(d.Payer, "no named payer"), d.Tally)
	}
	tab.end()
}

func (t *terminal) printUnusualList(heading string, list view.UnusualList, column string, explain func(*view.UnusualLine) string) {
	if list.Count == 0 {
		return
	}
	t.printf("\n%s (%s):\n", heading, formatTally(list.Tally))
	lines := list.Payments[:min(len(list.Payments), unusualPrinted)]
	tab := t.table("#", "PAYEE", amountHeading, "DESTINATION", column)
	for _, l := range lines {
		tab.row(strconv.Itoa(l.Sequence), l.Payee, amountCell(l.AmountCents), string(l.Method)+" "+l.Destination, explain(&l))
	}
	tab.end()
	t.printMore(list.Count - len(lines))
}
