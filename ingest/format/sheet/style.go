package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// allDecimals stands for a format that rounds nothing away.
const allDecimals = -1

// A style says what a person sees of a number.
type style struct {
	kind     cellKind
	decimals int
	// mask is a format that only pads and punctuates digits, such as 000.000.000-00.
	mask   string
	struck bool
}

func (w *workbook) styleOf(index int) style {
	s, known := w.styles[index]
	if known {
		return s
	}
	stored, err := w.outline.GetStyle(index)
	if err != nil { // The workbook has no such style.
		return style{kind: numberCell, decimals: allDecimals}
	}
	if stored.CustomNumFmt != nil {
		s = customStyle(*stored.CustomNumFmt)
	} else {
		s = builtInStyle(stored.NumFmt)
	}
	s.struck = stored.Font != nil && stored.Font.Strike
	w.styles[index] = s
	return s
}

// builtInStyle follows the table in ECMA-376, part 1, 18.8.30.
func builtInStyle(id int) style {
	switch id {
	case 14, 15, 16, 17, 22:
		return style{kind: dateCell}
	case 9, 10, 12, 13, 18, 19, 20, 21, 45, 46, 47: // percentages, fractions and times
		return style{kind: otherCell}
	case 1, 3, 5, 6, 37, 38, 41, 42:
		return style{kind: numberCell, decimals: 0}
	}
	return style{kind: numberCell, decimals: allDecimals}
}

var (
	literals  = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	digitMask = regexp.MustCompile(`^[0#]+((\\[./-]|"[./-]"|-)[0#]+)*$`)
	decimals  = regexp.MustCompile(`\.([0#?]*)`)
	// scaled shows a number in thousands.
	scaled = regexp.MustCompile(`[0#],+($|[^0#?,])`)
)

func customStyle(code string) style {
	positive, _, _ := strings.Cut(literals.ReplaceAllString(code, ""), ";")
	positive = strings.ToLower(positive)
	s := style{kind: numberCell}
	switch {
	case strings.Contains(positive, "general") || strings.Contains(positive, "@") || strings.Contains(positive, "e+"):
		s.decimals = allDecimals
	case strings.ContainsAny(positive, "dy"):
		s.kind = dateCell
	case strings.ContainsAny(positive, "%hms/") || scaled.MatchString(positive) || !strings.ContainsAny(positive, "0#?"):
		s.kind = otherCell
	case digitMask.MatchString(code):
		s.mask = strings.NewReplacer(`\`, "", `"`, "").Replace(code)
	default:
		if m := decimals.FindStringSubmatch(positive); m != nil {
			s.decimals = len(m[1])
		}
	}
	return s
}

// textOf writes a number as a CSV would have it, where that matters to a code or a date.
func (s style) textOf(value float64, date1904 bool) string {
	// A spreadsheet keeps 15 digits, and no date has more than 7.
	const firstInexact, lastDate = 1e15, 3e6
	if s.kind == dateCell && value < lastDate {
		if day, err := excelize.ExcelDateToTime(value, date1904); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	if value >= firstInexact || value < 0 || value != math.Trunc(value) {
		return strconv.FormatFloat(value, 'G', 15, 64)
	}
	return masked(strconv.FormatFloat(value, 'f', 0, 64), s.mask)
}

// masked fills a mask with digits, from the right.
func masked(digits, mask string) string {
	text := []byte(mask)
	for i := len(text) - 1; i >= 0; i-- {
		if last := len(digits) - 1; last >= 0 && (text[i] == '0' || text[i] == '#') {
			text[i], digits = digits[last], digits[:last]
		}
	}
	return digits + strings.ReplaceAll(string(text), "#", "")
}
