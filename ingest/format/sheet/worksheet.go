package sheet

import (
	"archive/zip"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxFilledCells bounds the memory of a row.
const maxFilledCells = 256

// A sheetScanner turns a worksheet's XML into lines.
type sheetScanner struct {
	*workbook
	visitor       visitor
	hiddenColumns [excelize.MaxColumns + 1]bool
	lastColumn    int
	line          line
	stored        storedCell
}

// A storedCell is a cell as the file has it.
type storedCell struct {
	column, style        int
	cellType             string
	value                string
	hasValue, hasFormula bool
}

func (w *workbook) scanSheet(part *zip.File, v visitor) error {
	s := &sheetScanner{workbook: w, visitor: v}
	return walk(part, func(e *element) error {
		if e.end {
			return s.end(e)
		}
		return s.start(e)
	})
}

func (s *sheetScanner) start(e *element) error {
	switch e.name {
	case "col":
		last := min(e.number("max", 0), excelize.MaxColumns)
		for column := max(e.number("min", 0), s.lastColumn+1); column <= last && e.isHidden("width"); column++ {
			s.hiddenColumns[column], s.lastColumn = true, column
		}
	case "row":
		number := e.number("r", s.line.number+1)
		if number <= s.line.number {
			return errDamaged
		}
		s.line, s.stored = line{number: number, hidden: e.isHidden("ht"), cells: s.line.cells[:0]}, storedCell{}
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
		return s.merge(e.attribute("ref"))
	}
	return nil
}

func (s *sheetScanner) end(e *element) error {
	switch e.name {
	case "f":
		s.stored.hasFormula = true
	case "v", "t":
		if s.stored.hasValue = true; len(s.stored.value) <= maxCellBytes {
			s.stored.value += string(e.text)
		}
	case "c":
		c, err := s.cellOf(&s.stored)
		if err != nil || c.text == "" {
			return err
		}
		if len(s.line.cells) == maxFilledCells {
			return &unreadable{row: s.line.number, message: "the row has more than the limit of 256 filled cells"}
		}
		c.column, c.hidden = s.stored.column, s.hiddenColumns[s.stored.column]
		s.line.cells = append(s.line.cells, c)
	case "row":
		if len(s.line.cells) > 0 {
			return s.visitor.visitRow(&s.line)
		}
	}
	return nil
}

func (s *sheetScanner) merge(ref string) error {
	from, to, _ := strings.Cut(ref, ":")
	left, top, fromErr := excelize.CellNameToCoordinates(from)
	right, bottom, toErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
	if fromErr != nil || toErr != nil {
		return errDamaged
	}
	s.visitor.visitMerge(area{left, top, right, bottom})
	return nil
}

func (w *workbook) cellOf(stored *storedCell) (cell, error) {
	text := stored.value
	switch givesEmptyText := stored.hasValue && stored.cellType == "str"; {
	case text == "" && stored.hasFormula && !givesEmptyText:
		return cell{kind: uncalculatedCell, text: "="}, nil
	case text == "":
		return cell{}, nil
	}
	style := w.styleOf(stored.style)
	c := cell{struck: style.struck}
	switch stored.cellType {
	case "", "n":
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return c, errDamaged
		}
		c.kind, c.value, c.decimals = style.kind, value, style.decimals
		text = style.textOf(value, w.date1904)
	case "s":
		var ok bool
		if text, ok = w.texts.at(text); !ok {
			return c, errDamaged
		}
	case "d":
		c.kind = dateCell
		text, _, _ = strings.Cut(text, "T")
	case "b":
		c.kind, text = otherCell, strconv.FormatBool(text == "1")
	}
	c.text = cleaned(unescaped(text))
	return c, nil
}
