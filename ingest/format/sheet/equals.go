package sheet

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// A program writes ="0123" in a CSV so that a spreadsheet keeps the zeros. Some put that in quotes
// like any other cell, and some leave it bare, which is no valid CSV.

// insideEquals returns the text that a cell such as ="0123" shows. Any other is returned as it is.
func insideEquals(text string) string {
	rest, isFormula := strings.CutPrefix(text, `="`)
	inside, closed := strings.CutSuffix(rest, `"`)
	if !isFormula || !closed || strings.Contains(strings.ReplaceAll(inside, `""`, ""), `"`) {
		return text
	}
	return strings.ReplaceAll(inside, `""`, `"`)
}

// withoutEquals drops the sign of a bare ="0123", which leaves a cell in quotes.
type withoutEquals struct {
	*bufio.Reader
	delimiter      rune
	quoted, inCell bool
}

func (r *withoutEquals) Read(p []byte) (n int, err error) {
	for n < len(p) {
		c, err := r.ReadByte()
		if err != nil {
			return n, err
		}
		if c == '=' && !r.inCell {
			next, err := r.Peek(1)
			if err != nil && !errors.Is(err, io.EOF) {
				return n, err
			}
			if string(next) == `"` {
				continue
			}
		}
		r.quoted = r.quoted != (c == '"')
		r.inCell = r.quoted || rune(c) != r.delimiter && c != '\n' && c != '\r' && (r.inCell || c != ' ')
		p[n] = c
		n++
	}
	return n, nil
}
