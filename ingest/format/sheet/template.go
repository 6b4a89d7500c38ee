package sheet

import (
	"io"
	"strings"

	"github.com/remessa/remessa/internal/locale"
)

// WriteTemplate writes a workbook to fill in. It has no example, which could be paid by accident.
func WriteTemplate(out io.Writer, l locale.Locale) error {
	w, err := newWriter(l, templateFields)
	if err != nil {
		return err
	}
	defer w.Close()
	return w.Finish(out)
}

// WriteCSVTemplate writes the same headings as a Brazilian Excel opens them: after a byte
// order mark, and between semicolons.
func WriteCSVTemplate(out io.Writer, l locale.Locale) error {
	var titles []string
	for _, f := range templateFields {
		titles = append(titles, headings[f].in(l))
	}
	_, err := io.WriteString(out, "\ufeff"+strings.Join(titles, ";")+"\r\n")
	return err
}
