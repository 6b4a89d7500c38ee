package cnab

import (
	"slices"
	"strings"
)

// An aligner brings a file's lines to 240 columns.
type aligner struct {
	// strikes counts, for each measure, the lines that it fitted worse than another.
	strikes [measures]int
	glyphs  glyphs
	grids   []*grid
}

// A grid is where the fields of one sort of record lie.
type grid struct {
	key    gridKey
	fields []Field
	edges  [RecordLength + 1]bool
}

// A gridKey is everything by which [dialect.fieldsOf] tells the records of a lot apart.
type gridKey struct {
	lot           *Lot
	kind, segment byte
	j52           bool
	tax           *taxLayout
}

// gridOf places a record by its first, unaccented columns. It keeps the grids of
// the current lot, since listing a layout's fields takes longer than reading a record.
func (a *aligner) gridOf(r *record, d *dialect, lot *Lot) *grid {
	key := gridKey{lot: lot, kind: r.kind(), segment: r.segment()}
	switch {
	case key.segment == 'J':
		key.j52 = d.isJ52(r)
	case key.segment == 'N' && lot != nil:
		key.tax = d.taxLayoutOf(r, lot.Forma)
	}
	for _, g := range a.grids {
		if g.key == key {
			return g
		}
	}
	g := &grid{key: key, fields: d.fieldsOf(r, lot)}
	for _, f := range g.fields {
		g.edges[f.From-1], g.edges[f.To] = true, true
	}
	a.grids = append(slices.DeleteFunc(a.grids, func(old *grid) bool { return old.key.lot != lot }), g)
	return g
}

// align tries a line with accents by each measure. The one that puts the fields
// in place wins; among equals, the one that has suited the file so far, and
// then one that gives exactly 240 columns.
func (a *aligner) align(line string, d *dialect, lot *Lot) record {
	if isPlain(line) {
		return plainRecord(line)
	}
	a.glyphs.decode(line)
	rough := a.glyphs.arrange(byCharacter, nil)
	if len(a.glyphs.wide) == 0 {
		return rough
	}
	grid := a.gridOf(&rough, d, lot)
	arrange := func(measure int) record {
		if a.glyphs.width(measure) == rough.saved {
			return rough
		}
		return a.glyphs.arrange(measure, grid.edges[:])
	}
	if m, ok := a.proven(); ok {
		if r := arrange(m); misfits(&r, grid.fields) == 0 {
			return r
		}
	}
	var candidates [measures]record
	var costs [measures][3]int
	best := byCharacter
	for m := range measures {
		candidates[m] = arrange(m)
		costs[m] = [3]int{misfits(&candidates[m], grid.fields), a.strikes[m], 1}
		if candidates[m].saved == RecordLength {
			costs[m][2] = 0
		}
		if slices.Compare(costs[m][:], costs[best][:]) < 0 {
			best = m
		}
	}
	for m := range measures {
		if costs[m][0] > costs[best][0] {
			a.strikes[m]++
		}
	}
	return candidates[best]
}

// proven returns the measure that no other can beat if it puts this line's fields in place:
// it has never been struck, and every measure that gives the line another width has.
func (a *aligner) proven() (measure int, ok bool) {
	measure = slices.Index(a.strikes[:], 0)
	if measure < 0 || a.glyphs.width(measure) != RecordLength {
		return 0, false
	}
	for m := measure + 1; m < measures; m++ {
		if a.strikes[m] == 0 && a.glyphs.width(m) != RecordLength {
			return 0, false
		}
	}
	return measure, true
}

// misfits counts the fields that look out of place: a number that is partly
// blank or not a number, text that starts late or has the next field's start
// at its end, data past the last column.
func misfits(r *record, fields []Field) int {
	n := 0
	if r.overflows() {
		n++
	}
	for i := range fields {
		if f := &fields[i]; isMisfit(r.columns[f.From-1:f.To], f.numeric) {
			n++
		}
	}
	return n
}

func isMisfit(s string, numeric bool) bool {
	switch {
	case s[0] == ' ':
		return s != blankRecord[:len(s)]
	case numeric:
		return !isDigits(s)
	}
	return s[len(s)-1] != ' ' && strings.Contains(s, "  ")
}
