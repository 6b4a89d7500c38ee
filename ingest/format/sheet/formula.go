package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A formula is the test of a conditional format, such as $E2="pago". It is worked out from
// one row, since rows are streamed; excelize would need the whole sheet in memory. Whatever
// needs more than that row, such as another sheet or today's date, is unknown.
type formula func(position) value

// A position is a row, and how far a cell of it is from the one for which a formula was written.
type position struct {
	line        *line
	right, down int
}

// The kinds from numberValue on are in the order in which a spreadsheet sorts them.
type valueKind int

const (
	unknownValue valueKind = iota
	failedValue            // such as #VALUE!
	blankValue
	numberValue
	textValue
	truthValue
)

type value struct {
	kind   valueKind
	number float64
	text   string
}

func numberOf(n float64) value {
	return value{numberValue, n, strconv.FormatFloat(n, 'f', -1, 64)}
}

func textOf(s string) value { return value{kind: textValue, text: s} }

func truthOf(b bool) value {
	if b {
		return value{truthValue, 1, "TRUE"}
	}
	return value{truthValue, 0, "FALSE"}
}

func (v value) isTrue() bool { return v.number != 0 }

func valueOf(c *cell) value {
	switch {
	case c.kind == uncalculatedCell:
		return value{}
	case errorValue.MatchString(c.text):
		return value{kind: failedValue}
	case c.kind == textCell:
		return textOf(c.text)
	case c.text == "true" || c.text == "false":
		return truthOf(c.text == "true")
	}
	return numberOf(c.value)
}

// compare ignores case, and takes a blank for zero, an empty text or false.
func compare(a, b value) int {
	switch {
	case a.kind != b.kind && a.kind != blankValue && b.kind != blankValue:
		return cmp.Compare(a.kind, b.kind)
	case a.kind == textValue || b.kind == textValue:
		return strings.Compare(strings.ToLower(a.text), strings.ToLower(b.text))
	}
	return cmp.Compare(a.number, b.number)
}

// A function is one of a spreadsheet's, or an operator.
type function struct {
	arguments int // at least
	// seesFailures is false for a function that fails if an argument has.
	seesFailures bool
	call         func(v []value) value
}

func comparison(orders ...int) function {
	return function{2, false, func(v []value) value { return truthOf(slices.Contains(orders, compare(v[0], v[1]))) }}
}

func isKind(kind valueKind) function {
	return function{1, true, func(v []value) value { return truthOf(v[0].kind == kind) }}
}

func ofText(change func(string) string) function {
	return function{1, false, func(v []value) value { return textOf(change(v[0].text)) }}
}

func ofEnd(end func(text []rune, n int) []rune) function {
	return function{2, false, func(v []value) value {
		text := []rune(v[0].text)
		return textOf(string(end(text, int(max(0, min(v[1].number, float64(len(text))))))))
	}}
}

func search(v []value) value {
	if len(v) > 2 || strings.ContainsAny(v[0].text, "*?~") { // a starting point, or wildcards
		return value{}
	}
	before, _, found := strings.Cut(strings.ToLower(v[1].text), strings.ToLower(v[0].text))
	if !found {
		return value{kind: failedValue}
	}
	return numberOf(float64(len([]rune(before)) + 1))
}

var comparisons = map[string]function{
	"=": comparison(0), "<>": comparison(-1, 1), "<": comparison(-1), "<=": comparison(-1, 0), ">": comparison(1), ">=": comparison(0, 1),
}

var functions = map[string]function{
	"TRUE":  {0, false, func([]value) value { return truthOf(true) }},
	"FALSE": {0, false, func([]value) value { return truthOf(false) }},
	"NOT":   {1, false, func(v []value) value { return truthOf(!v[0].isTrue()) }},
	"OR":    {1, false, func(v []value) value { return truthOf(slices.ContainsFunc(v, value.isTrue)) }},
	"AND": {1, false, func(v []value) value {
		return truthOf(!slices.ContainsFunc(v, func(v value) bool { return !v.isTrue() }))
	}},
	"ISBLANK": isKind(blankValue), "ISNUMBER": isKind(numberValue), "ISTEXT": isKind(textValue), "ISERROR": isKind(failedValue),
	"UPPER": ofText(strings.ToUpper), "LOWER": ofText(strings.ToLower),
	"TRIM":   ofText(func(s string) string { return strings.Join(strings.Fields(s), " ") }),
	"LEFT":   ofEnd(func(text []rune, n int) []rune { return text[:n] }),
	"RIGHT":  ofEnd(func(text []rune, n int) []rune { return text[len(text)-n:] }),
	"LEN":    {1, false, func(v []value) value { return numberOf(float64(len([]rune(v[0].text)))) }},
	"EXACT":  {2, false, func(v []value) value { return truthOf(v[0].text == v[1].text) }},
	"SEARCH": {2, false, search},
}

func (f function) of(arguments ...formula) formula {
	return func(at position) value {
		values := make([]value, len(arguments))
		for i, argument := range arguments {
			values[i] = argument(at)
			if kind := values[i].kind; kind == unknownValue || kind == failedValue && !f.seesFailures {
				return values[i]
			}
		}
		return f.call(values)
	}
}

func constant(v value) formula { return func(position) value { return v } }

var (
	formulaToken  = regexp.MustCompile(`"(?:[^"]|"")*"|[\w$.]+|<[>=]|>=|\S`)
	cellReference = regexp.MustCompile(`^(\$?)([A-Z]{1,3})(\$?)(\d{1,7})$`)
)

// compile returns a formula that is always unknown for one that it cannot read.
func compile(text string) formula {
	p := &formulaParser{tokens: formulaToken.FindAllString(text, -1)}
	if f := p.expression(); !p.failed && len(p.tokens) == 0 {
		return f
	}
	return constant(value{})
}

type formulaParser struct {
	tokens []string
	failed bool
}

func (p *formulaParser) take(token string) bool {
	if itemAt(p.tokens, 0) != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *formulaParser) expression() formula {
	left := p.operand()
	operator := itemAt(p.tokens, 0)
	if f, ok := comparisons[operator]; ok && p.take(operator) {
		return f.of(left, p.operand())
	}
	return left
}

func (p *formulaParser) operand() formula {
	if len(p.tokens) == 0 {
		p.failed = true
		return nil
	}
	token, name := p.tokens[0], strings.ToUpper(p.tokens[0])
	p.tokens = p.tokens[1:]
	if n, err := strconv.ParseFloat(token, 64); err == nil && isDigits(token[:1]) {
		return constant(numberOf(n))
	}
	if f, ok := functions[name]; ok {
		arguments := p.arguments()
		p.failed = p.failed || len(arguments) < f.arguments
		return f.of(arguments...)
	}
	switch m := cellReference.FindStringSubmatch(name); {
	case m != nil:
		column, _ := excelize.ColumnNameToNumber(m[2])
		row, _ := strconv.Atoi(m[4])
		return reference{column, row, m[1] == "$", m[3] == "$"}.value
	case len(token) > 1 && token[0] == '"':
		return constant(textOf(strings.ReplaceAll(token[1:len(token)-1], `""`, `"`)))
	case token == "(":
		inner := p.expression()
		p.failed = p.failed || !p.take(")")
		return inner
	}
	p.failed = true
	return nil
}

func (p *formulaParser) arguments() (list []formula) {
	if !p.take("(") || p.take(")") { // TRUE and TRUE() are the same.
		return nil
	}
	for more := true; more; more = p.take(",") {
		list = append(list, p.expression())
	}
	p.failed = p.failed || !p.take(")")
	return list
}

// A reference names a cell. What has no $ before it moves with the cell that is tested.
type reference struct {
	column, row           int
	fixedColumn, fixedRow bool
}

func (r reference) value(at position) value {
	if !r.fixedColumn {
		r.column += at.right
	}
	if !r.fixedRow {
		r.row += at.down
	}
	if r.row != at.line.number {
		return value{}
	}
	if i := slices.IndexFunc(at.line.cells, func(c cell) bool { return c.column == r.column }); i >= 0 {
		return valueOf(&at.line.cells[i])
	}
	return value{kind: blankValue}
}
