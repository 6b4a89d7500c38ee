package sheet

import (
	"archive/zip"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/message"
)

const (
	// maxFilledCells bounds the memory of a row.
	maxFilledCells = 256
	// Nothing can be read in a row or a column that is smaller. An ordinary row is 15 points
	// high, and a column's width is in characters.
	leastHeight, leastWidth = 5, 1
)

// A look is what a row or a column does to its cells.
type look struct{ hidden, struck bool }

// A sheetScanner turns a worksheet's XML into lines.
type sheetScanner struct {
	*workbook
	visitor visitor
	rules   []strikeRule
	// stale means that the values saved with the formulas cannot be trusted.
	stale bool

	columns map[int]look
	// These say that a row or a column with no size of its own is too small to see.
	lowRows, narrowColumns bool

	line      line
	struckRow bool
	stored    storedCell
}

// A storedCell is a cell as the file has it.
type storedCell struct {
	column, style        int
	cellType             string
	value                string
	inline               richText
	hasValue, hasFormula bool
}

func (w *workbook) newScanner(v visitor) *sheetScanner {
	return &sheetScanner{workbook: w, visitor: v, columns: map[int]look{}, stale: w.outline.Calculation.isStale()}
}

// readAhead finds what a sheet says about its rows only after the last of them.
func (s *sheetScanner) readAhead(part *zip.File) error {
	if !mayHave(part, "cfRule", "sheetCalcPr") {
		return nil
	}
	rules := ruleScanner{stylesheet: &s.stylesheet}
	err := walk(part, func(e *element) error {
		s.stale = s.stale || e.name == "sheetCalcPr" && isTrue(e.attribute("fullCalcOnLoad"))
		return rules.visit(e)
	})
	s.rules = rules.rules
	return err
}

func (s *sheetScanner) scan(part *zip.File) error {
	return walk(part, func(e *element) error {
		s.stored.add(s.stored.inline.visit(e))
		if e.end {
			return s.end(e)
		}
		return s.start(e)
	})
}

func (c *storedCell) add(text []byte) {
	if len(text) > 0 && len(c.value) <= maxCellBytes {
		c.value += string(text)
	}
}

// isHidden reports whether a row or a column is hidden, or too small to see.
func (e *element) isHidden(size string, least float64, smallByDefault bool) bool {
	return isTrue(e.attribute("hidden")) || e.isBelow(size, least) || smallByDefault && e.attribute(size) == ""
}

func (s *sheetScanner) start(e *element) error {
	switch e.name {
	case "sheetFormatPr":
		s.lowRows = isTrue(e.attribute("customHeight")) && e.isBelow("defaultRowHeight", leastHeight)
		s.narrowColumns = e.isBelow("defaultColWidth", leastWidth)
	case "col":
		own := look{e.isHidden("width", leastWidth, s.narrowColumns), s.styleOf(e.number("style", 0)).struck}
		for column := max(e.number("min", 0), 1); column <= min(e.number("max", 0), excelize.MaxColumns); column++ {
			if _, again := s.columns[column]; again { // Columns may come in any order, but only once.
				break
			}
			s.columns[column] = own
		}
	case "row":
		number := e.number("r", s.line.number+1)
		if number <= s.line.number {
			return errDamaged
		}
		s.line = line{number: number, hidden: e.isHidden("ht", leastHeight, s.lowRows), cells: s.line.cells[:0]}
		s.struckRow, s.stored = s.styleOf(e.number("s", 0)).struck, storedCell{}
	case "c":
		column := s.stored.column + 1
		if name := e.attribute("r"); name != "" {
			column, _, _ = excelize.CellNameToCoordinates(name)
		}
		if column <= s.stored.column || column > excelize.MaxColumns {
			return errDamaged
		}
		s.stored = storedCell{column: column, style: e.number("s", 0), cellType: e.attribute("t")}
	case "mergeCell":
		a, ok := parseArea(e.attribute("ref"))
		if !ok {
			return errDamaged
		}
		s.visitor.visitMerge(a)
	}
	return nil
}

func (s *sheetScanner) end(e *element) error {
	switch e.name {
	case "f":
		s.stored.hasFormula = true
	case "v":
		s.stored.hasValue = true
		s.stored.add(e.text)
	case "c":
		c, err := s.cellOf(&s.stored)
		if err != nil || c.text == "" {
			return err
		}
		if len(s.line.cells) == maxFilledCells {
			return &unreadable{row: s.line.number, why: message.New("the row has more than the limit of 256 filled cells")}
		}
		column, described := s.columns[s.stored.column]
		c.column, c.hidden = s.stored.column, column.hidden || !described && s.narrowColumns
		c.struck = c.struck || s.stored.style == 0 && (s.struckRow || column.struck)
		s.line.cells = append(s.line.cells, c)
	case "row":
		if len(s.line.cells) > 0 {
			for i := range s.rules {
				s.rules[i].strike(&s.line)
			}
			return s.visitor.visitRow(&s.line)
		}
	}
	return nil
}

func (s *sheetScanner) cellOf(stored *storedCell) (cell, error) {
	text := stored.value
	switch givesEmptyText := stored.hasValue && stored.cellType == "str"; {
	case stored.hasFormula && (s.stale || text == "" && !givesEmptyText):
		return cell{kind: uncalculatedCell, text: "="}, nil
	case text == "":
		return cell{}, nil
	}
	style, c := s.styleOf(stored.style), cell{text: text, struck: stored.inline.struck}
	switch stored.cellType {
	case "", "n":
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return c, errDamaged
		}
		c = style.cellOf(value, s.outline.Properties.Date1904)
	case "s":
		var ok bool
		if c, ok = s.texts.at(text); !ok {
			return c, errDamaged
		}
	case "d":
		c.kind = dateCell
		c.text, _, _ = strings.Cut(text, "T")
		if day, err := time.Parse(time.DateOnly, c.text); err == nil {
			c = style.dateOf(day, day.Sub(firstSerialDay).Hours()/24)
		}
	case "b":
		c.kind, c.text = otherCell, strconv.FormatBool(text == "1")
	}
	c.text, c.struck = cleaned(unescaped(c.text)), c.struck || style.struck
	if c.kind == textCell && c.text != "" && style.textAffixes != (affixes{}) {
		c.unformatted, c.text = c.text, cleaned(style.textAffixes.around(c.text))
	}
	return c, nil
}

// firstSerialDay is the day from which a spreadsheet counts its dates.
var firstSerialDay = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
