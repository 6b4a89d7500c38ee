package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/message"
)

// maxRuleBytes bounds the work that the rules add to each row.
const maxRuleBytes = 64 << 10

var errRules = &unreadable{why: message.New("the sheet has too many conditional formats that strike cells through: clear them")}

// A strikeRule is a rule of conditional formatting that strikes cells through.
type strikeRule struct {
	areas []area
	// holds is written for the top left corner of the areas.
	holds     formula
	left, top int
}

// strike marks the cells of a row that the rule strikes through, or may.
func (r *strikeRule) strike(l *line) {
	for _, a := range r.areas {
		if l.number < a.top || l.number > a.bottom {
			continue
		}
		for i := range l.cells {
			if c := &l.cells[i]; a.left <= c.column && c.column <= a.right && !c.struck && !c.mayBeStruck {
				result := r.holds(position{l, c.column - r.left, l.number - r.top})
				c.struck, c.mayBeStruck = result.isTrue(), result.kind == unknownValue
			}
		}
	}
}

// A storedRule is a rule as the file has it.
type storedRule struct {
	kind, operator string
	formulas       []string
	strikes        bool
}

// A ruleScanner gathers a worksheet's rules. Excel writes them in two ways: the older names
// its cells and its style in attributes, and the newer has both as elements.
type ruleScanner struct {
	stylesheet *stylesheet
	rules      []strikeRule
	size       int

	// The group is the rules that are being read, which share their cells.
	group []storedRule
	cells string
	rule  *storedRule
}

func (s *ruleScanner) visit(e *element) error {
	switch {
	case e.name == "conditionalFormatting" && !e.end:
		s.group, s.cells = nil, e.attribute("sqref")
	case e.name == "conditionalFormatting":
		return s.endGroup()
	case e.name == "sqref" && e.end:
		s.cells = string(e.text)
	case e.name == "cfRule" && !e.end:
		style := itemAt(s.stylesheet.Conditional, e.number("dxfId", -1))
		s.rule = &storedRule{kind: e.attribute("type"), operator: e.attribute("operator"), strikes: style.Font.isStruck()}
	case s.rule == nil:
	case e.name == "strike" && !e.end:
		s.rule.strikes = !isFalse(e.attribute("val"))
	case (e.name == "formula" || e.name == "f") && e.end && len(s.rule.formulas) < 2:
		s.rule.formulas = append(s.rule.formulas, strings.TrimPrefix(string(e.text), "="))
	case e.name == "cfRule":
		rule := *s.rule
		if s.rule = nil; rule.strikes {
			s.group = append(s.group, rule)
			return s.spend(len(rule.expression("A1")))
		}
	}
	return nil
}

func (s *ruleScanner) spend(size int) error {
	if s.size += size + 1; s.size > maxRuleBytes {
		return errRules
	}
	return nil
}

func (s *ruleScanner) endGroup() error {
	for _, stored := range s.group {
		if err := s.spend(len(s.cells)); err != nil {
			return err
		}
		rule := strikeRule{left: excelize.MaxColumns, top: excelize.TotalRows}
		for _, ref := range strings.Fields(strings.ReplaceAll(s.cells, ",", " ")) {
			a, ok := parseArea(ref)
			if !ok {
				return errDamaged
			}
			rule.areas, rule.left, rule.top = append(rule.areas, a), min(rule.left, a.left), min(rule.top, a.top)
		}
		corner, _ := excelize.CoordinatesToCellName(rule.left, rule.top)
		rule.holds = compile(stored.expression(corner))
		s.rules = append(s.rules, rule)
	}
	s.group = nil
	return nil
}

var comparisonsByName = map[string]string{
	"equal": "=", "notEqual": "<>", "lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">", "greaterThanOrEqual": ">=",
}

// formulaRules are the kinds of rule whose formula is all that they test.
var formulaRules = []string{"expression", "containsText", "notContainsText", "beginsWith", "endsWith", "containsBlanks", "notContainsBlanks"}

// expression returns the rule as a formula about a cell. A rule such as "the ten largest" has none.
func (r *storedRule) expression(cell string) string {
	first, second := itemAt(r.formulas, 0), itemAt(r.formulas, 1)
	between := fmt.Sprintf("AND(%s>=(%s),%[1]s<=(%[3]s))", cell, first, second)
	switch {
	case slices.Contains(formulaRules, r.kind):
		return first
	case r.kind != "cellIs":
		return ""
	case r.operator == "between":
		return between
	case r.operator == "notBetween":
		return "NOT(" + between + ")"
	}
	return cell + comparisonsByName[r.operator] + "(" + first + ")"
}

// parseArea reads B2, B2:D9, whole columns (B:D) or whole rows (2:9).
func parseArea(ref string) (a area, ok bool) {
	from, to, _ := strings.Cut(strings.ReplaceAll(ref, "$", ""), ":")
	switch to = cmp.Or(to, from); {
	case isDigits(from):
		from, to = "A"+from, "XFD"+to
	case !strings.ContainsAny(from, "0123456789"):
		from, to = from+"1", fmt.Sprint(to, excelize.TotalRows)
	}
	left, top, fromErr := excelize.CellNameToCoordinates(from)
	right, bottom, toErr := excelize.CellNameToCoordinates(to)
	return area{left, top, right, bottom}, fromErr == nil && toErr == nil
}
