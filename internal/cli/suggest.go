package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/splitter"
)

// suggest spells a command for the reader to run next. The command reaches the same daemon,
// and the same customer, as the one that is running.
func (t *terminal) suggest(format string, args ...any) string {
	return t.suggestFor(account.Institution, format, args...)
}

// suggestFor is suggest for a command that names a batch, since a batch's id is its customer's own.
func (t *terminal) suggestFor(customer splitter.CustomerName, format string, args ...any) string {
	return spellCommand(fmt.Sprintf(format, args...) +
		spellFlag("customer", cmp.Or(string(customer), t.remote.Customer)) +
		spellFlag("url", safe.WithoutPasswords(t.remote.URL)))
}

func spellCommand(arguments string) string { return "`remessa " + safe.Line(arguments) + "`" }

// spellFlag gives the flag once for each value that is not empty, with a space before it.
func spellFlag(name string, values ...string) string {
	var flags strings.Builder
	for _, value := range values {
		if value != "" {
			flags.WriteString(" --" + name + " " + shellWord(value))
		}
	}
	return flags.String()
}

var plainWord = regexp.MustCompile(`^[\w./:=@-]+$`)

// shellWord quotes a text if a shell would split or expand it.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
