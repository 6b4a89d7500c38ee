package sheet

import (
	"cmp"
	"slices"
)

// withUpperHeadings completes a row of headings with those of the row above, in the columns where it
// has none. There a cell is merged over both rows, beside a group's title such as "Dados bancários".
func (r *Reader) withUpperHeadings(l *line) *line {
	if len(r.titles) == 0 || r.titles[len(r.titles)-1].number != l.number-1 || len(fieldsIn(l)) == 0 {
		return l
	}
	both := r.titles[len(r.titles)-1]
	both.cells = slices.DeleteFunc(slices.Clone(both.cells), func(upper cell) bool {
		return slices.ContainsFunc(l.cells, func(lower cell) bool { return lower.column == upper.column })
	})
	if len(fieldsIn(&both)) == 0 {
		return l
	}
	both.number, both.width, both.cells = l.number, max(both.width, l.width), append(both.cells, l.cells...)
	slices.SortFunc(both.cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
	return &both
}

// isAnotherDocument reports whether a heading is a plain Documento beside a column for the CPF or CNPJ.
func isAnotherDocument(heading string, headings *line) bool {
	return folded(heading) == folded(anyDocument) && slices.ContainsFunc(headings.cells, func(c cell) bool {
		f, known := fieldOf(c.text)
		return known && f == documentField && c.text != heading
	})
}

// name is a field's heading, folded.
func (c *columns) name(f field) string { return folded(c.of[f].heading) }
