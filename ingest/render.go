package ingest

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/message"
)

// excerptColumns is how much of a record is shown around a field.
const excerptColumns = 100

// A Text is what a person is told about a file, kept as messages so that it can be written in any language.
type Text []Line

// A Line is one message, the cells of a row of the totals, or nothing.
type Line []message.Message

// In writes the text. What it quotes from a file cannot break a line or move a terminal's cursor.
func (t Text) In(l locale.Locale) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 3, ' ', tabwriter.AlignRight)
	for _, line := range t {
		cells := make([]string, len(line))
		for i, m := range line {
			cells[i] = safe.Line(l.Say(m))
		}
		if len(cells) > 1 {
			_, _ = fmt.Fprintf(table, "%-20s\t%s\t\n", cells[0], strings.Join(cells[1:], "\t"))
		} else {
			_, _ = fmt.Fprintln(table, strings.Join(cells, ""))
		}
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	return b.String()
}

// Stored gives the text in a form that [ParseText] reads. A stored message has no tab or line break.
func (t Text) Stored() string {
	var b strings.Builder
	for _, line := range t {
		for _, cell := range line {
			b.WriteString(cell.Stored() + "\t")
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// ParseText reads what [Text.Stored] wrote.
func ParseText(stored string) (text Text) {
	for row := range strings.Lines(stored) {
		var line Line
		cells := strings.Split(row, "\t")
		for _, cell := range cells[:len(cells)-1] {
			line = append(line, message.Parse(cell))
		}
		text = append(text, line)
	}
	return text
}

// Text gives [Report.Lines] in English.
func (r *Report) Text(name string) string { return r.Lines(name).In(locale.English) }

// Lines gives the report on the file of that name: each problem with its record and
// the columns marked, then the totals and the verdict.
func (r *Report) Lines(name string) (text Text) {
	problems := r.Problems
	if r.Retorno != nil {
		problems = problems[1:] // The first says that it is a retorno, as the verdict does.
	}
	for _, p := range problems {
		severity := message.New("payment %d refused (%s)", p.Sequence, p.Code)
		if r.Retorno != nil {
			severity = message.New("damaged")
		} else if p.Rejects {
			severity = message.New("file rejected (%s)", p.Code)
		}
		text = append(text, problemLines(&p, name, severity)...)
	}
	if r.MoreProblems > 0 {
		text = append(text, Line{message.New("… and %s more problems", message.Count(r.MoreProblems))}, nil)
	}
	for _, p := range r.Holds {
		text = append(text, problemLines(&p, name, message.New("payment %d held", p.Sequence))...)
	}
	for _, p := range r.Notes {
		text = append(text, problemLines(&p, name, message.New("note"))...)
	}
	return append(append(text, r.totals()...), Line{message.New("%s: %s", name, r.verdict())})
}

func (r *Report) verdict() message.Message {
	if r.Retorno != nil {
		return r.Retorno.verdict(r.Bank, r.Dialect)
	}
	what := message.New("a JSON batch")
	if r.Kind == sheet.Kind {
		what = message.New("a spreadsheet")
	}
	if r.Kind == cnab.PaymentRemessa {
		what = message.New("a payment remessa for bank %s, in %s's layout", r.Bank, r.Dialect)
	}
	refused, held, total := message.Count(r.Refused), message.Count(r.Held), message.Count(r.Total)
	switch {
	case !r.Accepted:
		return message.New("rejected: nothing in it is paid")
	case held > 0 && refused > 0:
		return message.New("%s; accepted, but with %s refused and %s held for a person, of %s", what, refused, held, total)
	case held > 0:
		return message.New("%s; accepted, but with %s of %s held for a person", what, held, total)
	case refused > 0:
		return message.New("%s; accepted, but with %s of %s refused", what, refused, total)
	}
	return message.New("%s; no problems", what)
}

// problemLines writes a problem as a compiler does, starting with "name:line:columns".
func problemLines(p *format.Problem, name string, severity message.Message) Text {
	if p.Cell != "" {
		name += ":" + p.Cell
	} else if p.Line > 0 {
		name += ":" + strconv.Itoa(p.Line)
	}
	if p.Columns != "" {
		name += ":" + p.Columns
	}
	text := Text{{message.Join(": ", message.Verbatim(name), severity, p.FieldName(), p.Why)}}
	if record := []rune(safe.Line(p.Record)); p.From > 0 && p.From <= len(record) {
		to := min(p.To, len(record), p.From+excerptColumns-1)
		start := max(0, min((p.From+to-excerptColumns)/2, len(record)-excerptColumns))
		end := min(len(record), max(to, start+excerptColumns))
		gutter, lead := fmt.Sprintf("%5d", p.Line), ""
		if start > 0 {
			lead = "…"
		}
		text = append(text, Line{message.Verbatim(gutter + " | " + lead + strings.TrimRight(string(record[start:end]), " "))})
		marks := fmt.Sprintf("%*s | %*s%s", len(gutter), "", len([]rune(lead))+p.From-1-start, "", strings.Repeat("^", to-p.From+1))
		text = append(text, Line{message.Verbatim(marks)})
	}
	return append(text, nil)
}

func (r *Report) totals() Text {
	if r.Retorno != nil {
		return r.Retorno.totals()
	}
	if len(r.Methods) == 0 {
		return nil
	}
	text := Text{totalsHeading()}
	for _, s := range r.Lots {
		text = append(text, totalsRow(message.New("lot %d, forma %s", s.Lot, s.Forma), s.Count, s.AmountCents))
	}
	for _, s := range r.Methods {
		text = append(text, totalsRow(message.Term(s.Method), s.Count, s.AmountCents))
	}
	text = append(text, totalsRow(message.Verbatim("total"), r.Total, r.AmountCents))
	return append(text, nil)
}

func totalsHeading() Line { return Line{{}, message.New("payments"), message.New("amount")} }

func totalsRow(label message.Message, count int, cents int64) Line {
	return Line{label, message.New("%d", message.Count(count)), message.Verbatim(money.Reais(cents))}
}
