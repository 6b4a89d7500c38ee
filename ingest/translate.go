package ingest

import (
	"fmt"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
)

var (
	excerptLine = regexp.MustCompile(`^ *\d* \| `)
	totalsLine  = regexp.MustCompile(`^   (.{20}) +(\S+) +(\S.*)$`)
)

// TranslateText translates what [Report.Text] or an inbox says about the file of
// that name. It starts from the English text, since that may be all that was stored.
// The name and the excerpts of the file stay as they are.
func TranslateText(l locale.Locale, text, name string) string {
	if l != locale.Portuguese {
		return text
	}
	var b strings.Builder
	table, name := tabwriter.NewWriter(&b, 0, 0, 3, ' ', tabwriter.AlignRight), safe.Line(name)
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		cells := totalsLine.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, name+":"):
			place, why, _ := strings.Cut(line[len(name):], " ")
			line = name + place + " " + l.Translate(why)
		case excerptLine.MatchString(line):
		case cells != nil:
			line = fmt.Sprintf("%-20s\t%s\t%s\t", l.Translate(strings.TrimSpace(cells[1])), l.Translate(cells[2]), l.Translate(cells[3]))
		default:
			line = l.Translate(line)
		}
		_, _ = fmt.Fprintln(table, line)
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	return b.String()
}
