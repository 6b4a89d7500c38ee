package receipt

import (
	"bytes"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// Every PDF reader has Helvetica, which covers Portuguese and the rest of Windows-1252. A font
// that has to be embedded makes a receipt many times slower and larger, so only a text that needs it gets it.
const (
	builtInFont  = "Helvetica"
	embeddedFont = "Go"
)

// maxLetters is the most of one text that is printed.
const maxLetters = 400

type colour struct{ r, g, b int }

type style struct {
	points float64
	bold   bool
	colour colour
	// leading is the height of a line, in millimetres.
	leading float64
}

// A pen writes any text in a PDF.
type pen struct {
	*fpdf.Fpdf
	// altered is set once a text could not be printed as it is.
	altered bool
}

// write sets a text in a column that starts at x, wraps it, and moves below it.
func (p *pen) write(x, width float64, s style, text string) {
	text = p.use(s, text)
	p.SetX(x)
	p.MultiCell(width, s.leading, text, "", "L", false)
}

// use selects a style, in a font that has the text's letters, and returns the text in that font's encoding.
func (p *pen) use(s style, text string) string {
	p.SetTextColor(s.colour.r, s.colour.g, s.colour.b)
	text = p.printable(text)
	encoded, err := charmap.Windows1252.NewEncoder().String(text)
	if err != nil {
		p.AddUTF8FontFromBytes(embeddedFont, "", bytes.Clone(goregular.TTF)) // fpdf writes to it.
		p.SetFont(embeddedFont, "", s.points)
		return text
	}
	weight := ""
	if s.bold {
		weight = "B"
	}
	p.SetFont(builtInFont, weight, s.points)
	return encoded
}

// printable drops the accents that no font has, puts "?" for any other such letter, and cuts a text that is too long.
func (p *pen) printable(text string) string {
	var out strings.Builder
	letters := 0
	for _, r := range norm.NFC.String(text) {
		if letters++; letters > maxLetters {
			p.altered = true
			return out.String() + "…"
		}
		switch {
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case hasGlyph(r):
			out.WriteRune(r)
		default:
			p.altered = true
			out.WriteString(strings.Map(glyphOrQuestionMark, withoutAccents(string(r))))
		}
	}
	return out.String()
}

func glyphOrQuestionMark(r rune) rune {
	if hasGlyph(r) {
		return r
	}
	return '?'
}

var parsedFont = sync.OnceValue(func() *sfnt.Font {
	font, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		panic(err) // The font is compiled in, and a test reads it.
	}
	return font
})

func hasGlyph(r rune) bool {
	if !unicode.IsGraphic(r) {
		return false
	}
	if _, builtIn := charmap.Windows1252.EncodeRune(r); builtIn {
		return true
	}
	glyph, err := parsedFont().GlyphIndex(nil, r)
	return err == nil && glyph != 0
}
