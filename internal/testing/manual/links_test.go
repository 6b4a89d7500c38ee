// Package manual checks that the README and the pages under docs lead where they say.
package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/remessa/remessa/internal/testing/module"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	heading     = regexp.MustCompile(`(?m)^#+ +(.+)$`)
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	// mention is a page's path as code, comments and alert rules write it.
	mention = regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\pL\pN_-]+)?`)
)

// anchors returns the anchors that GitHub gives to a page's headings.
func anchors(page string) []string {
	var all []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		anchor := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if n := seen[anchor]; n > 0 {
			all = append(all, fmt.Sprintf("%s-%d", anchor, n))
		} else {
			all = append(all, anchor)
		}
		seen[anchor]++
	}
	return all
}

// resolves reports whether a target such as "docs/glossary.md#anchor" exists.
func resolves(files fs.FS, target string) bool {
	name, anchor, hasAnchor := strings.Cut(target, "#")
	if !hasAnchor {
		_, err := fs.Stat(files, name)
		return err == nil
	}
	page, err := fs.ReadFile(files, name)
	return err == nil && slices.Contains(anchors(string(page)), anchor)
}

// targets returns what a file points to in the repository, as paths from its root.
func targets(name, text string) []string {
	if path.Ext(name) != ".md" {
		return mention.FindAllString(text, -1)
	}
	var all []string
	for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		switch target := match[1]; {
		case strings.Contains(target, ":"): // another site
		case strings.HasPrefix(target, "#"):
			all = append(all, name+target)
		default:
			all = append(all, path.Join(path.Dir(name), target))
		}
	}
	return all
}

// brokenLinks returns "file: target" for each target that does not exist.
func brokenLinks(t *testing.T, files fs.FS) []string {
	t.Helper()
	textFiles := []string{".md", ".go", ".yaml", ".yml", ".env", ".service", ".sh", ".html", ".toml", ".sql"}
	skipped := []string{".git", "dist", "internal/testing/manual"}
	var broken []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(skipped, name):
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains(textFiles, path.Ext(name)):
			return nil
		}
		text, err := fs.ReadFile(files, name)
		for _, target := range targets(name, string(text)) {
			if !resolves(files, target) {
				broken = append(broken, name+": "+target)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return broken
}

func TestEveryLinkResolves(t *testing.T) {
	for _, broken := range brokenLinks(t, os.DirFS(module.Root())) {
		t.Errorf("%s does not exist", broken)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#não-pagos-e-bb) [b](docs/a.md#comment) [c](docs/c.md) [d](https://example.com)")},
		"docs/a.md": {Data: []byte("# Não pagos, e `BB`\n```sh\n# comment\n```\n[up](../README.md) [here](#gone)")},
		"main.go":   {Data: []byte("// See docs/a.md and docs/old.md.")},
	}
	want := []string{"README.md: docs/a.md#comment", "README.md: docs/c.md", "docs/a.md: docs/a.md#gone", "main.go: docs/old.md"}
	if got := brokenLinks(t, files); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
