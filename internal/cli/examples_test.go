package cli

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/remessa/remessa/internal/testing/module"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// An example may follow settings, and ends at a comment, a pipe or a redirection.
	exampleLine = regexp.MustCompile(`(?m)^\s*(?:\w+=\S+ +)*remessa ((?:"[^"\n]*"|[^#|>&;\n])+)`)
	exampleWord = regexp.MustCompile(`"[^"]*"|'[^']*'|\$\([^)]*\)|\S+`)
)

// parseExamples requires every command line in a text to parse, and returns how many it found.
func parseExamples(t *testing.T, place, text string) int {
	t.Helper()
	examples := exampleLine.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1)
	for _, example := range examples {
		var args []string
		for _, word := range exampleWord.FindAllString(example[1], -1) {
			args = append(args, strings.Trim(word, `"'`))
		}
		helpShown := false
		parser := (&terminal{out: io.Discard, err: io.Discard}).parser(t.Context(), func() { helpShown = true })
		if _, err := parser.Parse(args); err != nil && !helpShown {
			t.Errorf("%s: remessa %s: %v", place, example[1], err)
		}
	}
	return len(examples)
}

func TestExamples_InTheHelpParse(t *testing.T) {
	found := 0
	err := kong.Visit((&terminal{}).parser(t.Context(), nil).Model, func(visited kong.Visitable, next kong.Next) error {
		if command, ok := visited.(*kong.Node); ok {
			found += parseExamples(t, command.Name+" --help", command.Detail)
		}
		return next(nil)
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d examples: %v", found, err)
	}
}

func TestExamples_InTheManualParse(t *testing.T) {
	found := 0
	for _, start := range []string{"README.md", "docs"} {
		err := filepath.WalkDir(filepath.Join(module.Root(), start), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".md" {
				return err
			}
			page, err := os.ReadFile(path) //nolint:gosec // The path is in this repository.
			for _, block := range shellBlock.FindAllStringSubmatch(string(page), -1) {
				found += parseExamples(t, path, block[1])
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found == 0 {
		t.Fatal("found no examples")
	}
}
