package cnab

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// Writers of UTF-8 disagree on what a column is.
const (
	byCharacter = iota
	byCodePoint // a decomposed accent counts apart
	byByte
	byComposedByte // padded by bytes, then decomposed when saved
	measures
)

// glyphs are a line's characters as a reader sees them.
type glyphs struct {
	columns  []byte // in Windows-1252, one for each glyph
	wide     []wideGlyph
	composed map[string]string
}

// A wideGlyph is one that takes more than a column by some measure.
type wideGlyph struct {
	index int
	width [measures]int
}

// decode replaces the glyphs with those of a line in UTF-8 or Windows-1252.
func (g *glyphs) decode(line string) {
	g.columns, g.wide = g.columns[:0], g.wide[:0]
	for rest := line; ; {
		plain := plainPrefix(rest)
		if plain == len(rest) {
			g.columns = append(g.columns, rest...)
			return
		}
		r, size := utf8.DecodeRuneInString(rest[plain:])
		if r == utf8.RuneError && size == 1 {
			g.decodeWindows1252(line)
			return
		}
		// Most accents are whole letters such as "ã", which need no composing.
		if next, _ := utf8.DecodeRuneInString(rest[plain+size:]); r <= lastLatin1 && (next <= lastLatin1 || next == utf8.RuneError) {
			g.columns = append(g.columns, rest[:plain]...)
			g.add(r, [measures]int{1, 1, size, size})
			rest = rest[plain+size:]
			continue
		}
		// A combining accent belongs to the letter before it.
		start := max(plain-1, 0)
		g.columns, rest = append(g.columns, rest[:start]...), rest[start:]
		saved := rest[:norm.NFC.NextBoundaryInString(rest, true)]
		if rest[0] < utf8.RuneSelf && saved == rest {
			saved = rest[:1] // An accent that ends the line stays apart, or the ids of known files would change.
		}
		if !utf8.ValidString(saved) {
			g.decodeWindows1252(line)
			return
		}
		composed := g.compose(saved)
		r, _ = utf8.DecodeRuneInString(composed)
		g.add(r, [measures]int{1, utf8.RuneCountInString(saved), len(saved), len(composed)})
		rest = rest[len(saved):]
	}
}

// compose is norm.NFC.String, which is slow. It remembers its first answers, as a language has few accents.
func (g *glyphs) compose(saved string) string {
	const remembered = 256
	composed, ok := g.composed[saved]
	if ok {
		return composed
	}
	saved = strings.Clone(saved) // Or the map would keep the line's whole block.
	composed = norm.NFC.String(saved)
	if g.composed == nil {
		g.composed = map[string]string{}
	}
	if len(g.composed) < remembered {
		g.composed[saved] = composed
	}
	return composed
}

const lastLatin1 = '\u00ff'

func (g *glyphs) add(r rune, width [measures]int) {
	if width[byByte] > 1 {
		g.wide = append(g.wide, wideGlyph{len(g.columns), width})
	}
	g.columns = append(g.columns, toColumn(r))
}

func (g *glyphs) decodeWindows1252(line string) {
	g.columns, g.wide = append(g.columns[:0], line...), g.wide[:0]
	for i := plainPrefix(line); i < len(line); i += 1 + plainPrefix(line[i+1:]) {
		g.columns[i] = toColumn(charmap.Windows1252.DecodeByte(line[i]))
	}
}

// width is how many columns a measure gives the line.
func (g *glyphs) width(measure int) int {
	n := len(g.columns)
	for i := range g.wide {
		n += g.wide[i].width[measure] - 1
	}
	return n
}

// fills reports whether some measure gives a line exactly 240 columns.
func fills(line string) bool {
	if len(line) == RecordLength {
		return true
	}
	var g glyphs
	g.decode(line)
	for m := range measures {
		if g.width(m) == RecordLength {
			return true
		}
	}
	return false
}

// arrange lays the glyphs out by one measure. The columns that a wide glyph took
// up come back as blanks at the end of its field.
func (g *glyphs) arrange(measure int, edges []bool) record {
	columns, position, wide := make([]byte, 0, RecordLength), 0, g.wide
	for i := 0; i < len(g.columns); {
		// A run of glyphs ends with a wide one, or at the edge where blanks are owed.
		end := len(g.columns)
		if len(wide) > 0 {
			end = wide[0].index + 1
		}
		if len(columns) < position && position < len(edges) {
			if toEdge := slices.Index(edges[position:], true); toEdge == 0 {
				columns = append(columns, blankRecord[len(columns):position]...)
			} else if toEdge > 0 {
				end = min(end, i+toEdge)
			}
		}
		columns = append(columns, g.columns[i:end]...)
		position, i = position+end-i, end
		if len(wide) > 0 && end > wide[0].index {
			position, wide = position+wide[0].width[measure]-1, wide[1:]
		}
	}
	r := plainRecord(string(columns))
	r.saved, r.accents = position, !isPlain(r.columns)
	return r
}
