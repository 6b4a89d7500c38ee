package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/xuri/excelize/v2"
)

const (
	// allDecimals stands for a format that rounds nothing away.
	allDecimals = -1
	// maxFormatBytes is more than Excel allows.
	maxFormatBytes = 1024
	// These stand for 0 and # in a mask, which may also have those characters as plain text.
	digitOrZero, digitOrNothing = '\x00', '\x01'
)

// A numberFormat says what a person sees of a value.
type numberFormat struct {
	kind     cellKind
	decimals int
	// mask pads and punctuates digits, as in 000.000.000-00, and affixes stand around them.
	mask    string
	affixes affixes
	// hashedMask is the mask if the format is a [plainMask].
	hashedMask string
	// textAffixes stand around a text.
	textAffixes affixes
	// label is what is shown with a number besides punctuation and a sign for reais: USD, or a check digit.
	label string
	// month is the format of a date that is shown without its day.
	month   []token
	english bool
}

type affixes struct{ prefix, suffix string }

func (a affixes) around(text string) string { return a.prefix + text + a.suffix }

// builtInFormat follows the table in ECMA-376, part 1, 18.8.30.
func builtInFormat(id int) numberFormat {
	switch id {
	case 14, 15, 16, 22:
		return numberFormat{kind: dateCell}
	case 17:
		return parseFormat("mmm-yy")
	case 9, 10, 12, 13, 18, 19, 20, 21, 45, 46, 47: // percentages, fractions and times
		return numberFormat{kind: otherCell}
	case 1, 3, 5, 6, 37, 38, 41, 42:
		return numberFormat{kind: numberCell, decimals: 0}
	}
	return numberFormat{kind: numberCell, decimals: allDecimals}
}

// A token is a piece of a format: either text that is shown as it is, or a code such as 0 or mmm.
type token struct{ text, code string }

var (
	formatToken = regexp.MustCompile(`(?is)"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[+-]|m+|y+|.`)
	formatCode  = regexp.MustCompile(`(?i)^(general|e[+-]|m+|y+|[0#?@.,%/dhs])$`)
	decimals    = regexp.MustCompile(`\.([0#?]*)`)
	// scaled shows a number in thousands.
	scaled = regexp.MustCompile(`[0#],+($|[^0#?,])`)
	// condition, as in [<=9999], makes the choice of a section depend on the number.
	condition     = regexp.MustCompile(`\[[<>=]`)
	englishLocale = regexp.MustCompile(`(?i)\[\$-(en-|[0-9a-f]*09\])`)
	// reais has the bare $ too, which is what a spreadsheet that is not set to Brazil offers for money.
	reais = regexp.MustCompile(`(?i)^(R?\$|BRL|R\$ ?BRL|reais|real)$`)
)

// sectionsOf splits a format into those for positive numbers, negative ones, zero and text.
func sectionsOf(format string) [][]token {
	sections := [][]token{nil}
	for _, piece := range formatToken.FindAllString(format, -1) {
		var t token
		switch {
		case piece == ";":
			sections = append(sections, nil)
			continue
		case formatCode.MatchString(piece):
			t.code = strings.ToLower(piece)
		case strings.HasPrefix(piece, "[$"): // a currency and its locale: [$€-407]
			t.text, _, _ = strings.Cut(piece[2:len(piece)-1], "-")
		case strings.ContainsAny(piece[:1], "[_*"): // a colour, or padding
			continue
		default:
			t.text = strings.Trim(strings.TrimPrefix(piece, `\`), `"`)
		}
		sections[len(sections)-1] = append(sections[len(sections)-1], t)
	}
	return sections
}

func joined(tokens []token) (texts, codes string) {
	for _, t := range tokens {
		texts, codes = texts+t.text, codes+t.code
	}
	return texts, codes
}

// split parts the text at the two ends of a section from what is between.
func split(section []token) (a affixes, middle []token) {
	for ; len(section) > 0 && section[0].code == ""; section = section[1:] {
		a.prefix += section[0].text
	}
	for last := len(section) - 1; last >= 0 && section[last].code == ""; last-- {
		a.suffix, section = section[last].text+a.suffix, section[:last]
	}
	return a, section
}

func parseFormat(format string) numberFormat {
	if len(format) > maxFormatBytes {
		return numberFormat{kind: otherCell}
	}
	sections := sectionsOf(format)
	texts, codes := joined(sections[0])
	ends, middle := split(sections[0])
	f := numberFormat{kind: numberCell}
	if _, last := joined(sections[len(sections)-1]); last == "@" {
		f.textAffixes, _ = split(sections[len(sections)-1])
	}
	shown := strings.TrimFunc(texts, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.Sc) })
	if !reais.MatchString(shown) {
		f.label = shown
	}
	switch {
	case format == "" || strings.Contains(codes, "general") || strings.Contains(codes, "@") || strings.Contains(codes, "e+"):
		f.decimals = allDecimals
	case strings.ContainsAny(codes, "dy") || strings.Contains(codes, "mmm"):
		f.kind = dateCell
		if !strings.ContainsAny(codes, "dhs") {
			f.month, f.english = sections[0], englishLocale.MatchString(format)
		}
		return f
	case strings.ContainsAny(codes, "%hms/") || scaled.MatchString(codes) || !strings.ContainsAny(codes, "0#?"):
		f.kind = otherCell
	case strings.Trim(codes, "0#") == "" && f.label == shown && !condition.MatchString(format):
		f.mask = maskOf(middle)
		if plainMask.MatchString(format) {
			f.hashedMask = f.mask
		}
	default:
		if m := decimals.FindStringSubmatch(codes); m != nil {
			f.decimals = len(m[1])
		}
	}
	if f.mask != "" || f.label != "" {
		f.affixes = ends
	}
	return f
}

func maskOf(tokens []token) (mask string) {
	for _, t := range tokens {
		switch t.code {
		case "0":
			mask += string(digitOrZero)
		case "#":
			mask += string(digitOrNothing)
		default:
			mask += t.text
		}
	}
	return mask
}

// cellOf writes a number as a CSV would have it, where that matters to a code or a date.
func (f *numberFormat) cellOf(value float64, date1904 bool) cell {
	// A spreadsheet keeps 15 digits, and no date has more than 7.
	const firstInexact, lastDate = 1e15, 3e6
	c := cell{kind: f.kind, value: value, decimals: f.decimals, label: f.label}
	if f.kind == dateCell && value < lastDate {
		if day, err := excelize.ExcelDateToTime(value, date1904); err == nil {
			return f.dateOf(day, value)
		}
	}
	if value >= firstInexact || value < 0 || value != math.Trunc(value) {
		c.text = strconv.FormatFloat(value, 'G', 15, 64)
	} else {
		digits := strconv.FormatFloat(value, 'f', 0, 64)
		c.text = f.affixes.around(masked(digits, f.mask))
		if f.mask != f.hashedMask || f.affixes != (affixes{}) {
			c.unformatted = masked(digits, f.hashedMask)
		}
	}
	return c
}

var monthNames = [...]string{
	"janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "agosto", "setembro", "outubro", "novembro", "dezembro",
}

// dateOf names a month in Portuguese, as a computer in Brazil does, unless the format asks for English.
func (f *numberFormat) dateOf(day time.Time, serial float64) cell {
	c := cell{kind: dateCell, text: day.Format(time.DateOnly), value: serial}
	name := monthNames[day.Month()-1]
	if f.english {
		name = day.Month().String()
	}
	for _, t := range f.month {
		switch t.code {
		case "m":
			c.month += day.Format("1")
		case "mm":
			c.month += day.Format("01")
		case "mmm":
			c.month += name[:3]
		case "mmmm", "mmmmm":
			c.month += name
		case "y", "yy":
			c.month += day.Format("06")
		case "yyy", "yyyy":
			c.month += day.Format("2006")
		default:
			c.month += t.text + t.code
		}
	}
	c.month = cleaned(c.month)
	return c
}

// masked fills a mask with digits, from the right.
func masked(digits, mask string) string {
	text := []byte(mask)
	for i := len(text) - 1; i >= 0; i-- {
		if last := len(digits) - 1; last >= 0 && (text[i] == digitOrZero || text[i] == digitOrNothing) {
			text[i], digits = digits[last], digits[:last]
		}
	}
	return digits + unfilled.Replace(string(text))
}

var unfilled = strings.NewReplacer(string(digitOrZero), "0", string(digitOrNothing), "")
