// Package safe keeps users' text from being taken for anything but text.
package safe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line makes text safe for one line of a terminal or a text file: it cannot
// move the cursor, start another line or reorder what follows.
func Line(s string) string { return replaceUnprintable(s, utf8.RuneError) }

func replaceUnprintable(s string, with rune) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || r == utf8.RuneError {
			return with
		}
		return r
	}, s)
}

// Cell makes text safe for a CSV file that a spreadsheet will open. A leading
// apostrophe keeps it from being run as a formula. A spreadsheet set to Brazil
// splits at semicolons, even inside a quoted comma-separated field, so what
// follows one is guarded too.
func Cell(s string) string { return withoutFormulas(s, ";") }

// SemicolonCell is [Cell] for a file with semicolons, which a spreadsheet set to English splits at commas.
func SemicolonCell(s string) string { return withoutFormulas(withoutFormulas(s, ";"), ",") }

// isPlain is true of most ids and numbers, which an export has millions of.
func isPlain(s string) bool {
	for i := range len(s) {
		if c := s[i]; c <= ' ' || c > '~' || c == ';' || c == ',' || c == '"' {
			return false
		}
	}
	return s == "" || strings.IndexByte(formulaStarts, s[0]) < 0
}

const formulaStarts = "=+-@"

func withoutFormulas(s, separator string) string {
	if isPlain(s) {
		return s
	}
	parts := strings.Split(Line(s), separator)
	for i, part := range parts {
		if start := strings.TrimLeft(part, " \u00a0\""); start != "" && strings.ContainsRune(formulaStarts, rune(start[0])) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, separator)
}

// FileName makes text safe as the start of a file's name, in at most limit bytes.
func FileName(s string, limit int) string {
	s = strings.NewReplacer("/", "_", `\`, "_").Replace(replaceUnprintable(s, '_'))
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "")
	}
	if s == "" || s[0] == '.' {
		return "_" + s
	}
	return s
}

// WithoutPath drops the file's name from an error that is bound for the log,
// since senders name files after people.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", pathErr.Op, pathErr.Err)
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("%s: %w", linkErr.Op, linkErr.Err)
	}
	return err
}
