package ingest

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/sheet"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
)

// excerptColumns is how much of a record is shown around a field.
const excerptColumns = 100

// Text gives the report for a person, in English: each problem with its record and
// the columns marked, then the totals and the verdict.
func (r *Report) Text(name string) string {
	var b strings.Builder
	name = safe.Line(name)
	for _, p := range r.Problems {
		severity := fmt.Sprintf("payment %d refused", p.Sequence)
		if p.Rejects {
			severity = "file rejected"
		}
		writeProblem(&b, &p, name, fmt.Sprintf("%s (%s)", severity, p.Code))
	}
	if r.MoreProblems > 0 {
		fmt.Fprintf(&b, "… and %s more problems\n\n", money.Count(r.MoreProblems))
	}
	for _, p := range r.Holds {
		writeProblem(&b, &p, name, fmt.Sprintf("payment %d held", p.Sequence))
	}
	for _, p := range r.Notes {
		writeProblem(&b, &p, name, "note")
	}
	r.writeTotals(&b)
	fmt.Fprintf(&b, "%s: %s\n", name, r.Verdict())
	return b.String()
}

// Verdict says in a sentence what would become of the file.
func (r *Report) Verdict() string {
	what := "a JSON batch"
	if r.Kind == sheet.Kind {
		what = "a spreadsheet"
	}
	if r.Kind == cnab.PaymentRemessa {
		what = fmt.Sprintf("a payment remessa for bank %s, in %s's layout", r.Bank, r.Dialect)
	}
	switch {
	case !r.Accepted:
		return "rejected: nothing in it is paid"
	case r.Held > 0 && r.Refused > 0:
		return fmt.Sprintf("%s; accepted, but with %s refused and %s held for a person, of %s", what, money.Count(r.Refused), money.Count(r.Held), money.Count(r.Total))
	case r.Held > 0:
		return fmt.Sprintf("%s; accepted, but with %s of %s held for a person", what, money.Count(r.Held), money.Count(r.Total))
	case r.Refused > 0:
		return fmt.Sprintf("%s; accepted, but with %s of %s refused", what, money.Count(r.Refused), money.Count(r.Total))
	}
	return what + "; no problems"
}

func writeProblem(b *strings.Builder, p *format.Problem, name, severity string) {
	b.WriteString(name)
	if p.Cell != "" {
		b.WriteString(":" + p.Cell)
	} else if p.Line > 0 {
		fmt.Fprintf(b, ":%d", p.Line)
	}
	if p.Columns != "" {
		b.WriteString(":" + p.Columns)
	}
	fmt.Fprintf(b, ": %s: ", severity)
	if p.Field != "" {
		b.WriteString(safe.Line(p.Field) + ": ")
	}
	b.WriteString(safe.Line(p.Message) + "\n")

	if record := []rune(safe.Line(p.Record)); p.From > 0 && p.From <= len(record) {
		to := min(p.To, len(record), p.From+excerptColumns-1)
		start := max(0, min((p.From+to-excerptColumns)/2, len(record)-excerptColumns))
		end := min(len(record), max(to, start+excerptColumns))
		gutter, lead := fmt.Sprintf("%5d", p.Line), ""
		if start > 0 {
			lead = "…"
		}
		fmt.Fprintf(b, "%s | %s%s\n", gutter, lead, strings.TrimRight(string(record[start:end]), " "))
		fmt.Fprintf(b, "%*s | %*s%s\n", len(gutter), "", len([]rune(lead))+p.From-1-start, "", strings.Repeat("^", to-p.From+1))
	}
	b.WriteString("\n")
}

const totalsRow = "%-20s\t%s\t%s\t"

func newTotalsTable(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, 3, ' ', tabwriter.AlignRight)
}

func (r *Report) writeTotals(b *strings.Builder) {
	if len(r.Methods) == 0 {
		return
	}
	table := newTotalsTable(b)
	row := func(label string, count int, cents int64) {
		_, _ = fmt.Fprintf(table, totalsRow+"\n", label, money.Count(count), money.Reais(cents))
	}
	_, _ = fmt.Fprintf(table, totalsRow+"\n", "", "payments", "amount")
	for _, s := range r.Lots {
		row(fmt.Sprintf("lot %d, forma %s", s.Lot, safe.Line(s.Forma)), s.Count, s.AmountCents)
	}
	for _, s := range r.Methods {
		row(string(s.Method), s.Count, s.AmountCents)
	}
	row("total", r.Total, r.AmountCents)
	_ = table.Flush() // A strings.Builder cannot fail.
	b.WriteString("\n")
}
