package locale

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template/parse"
)

// forPeople lists the folders and files whose text can reach the console, a receipt, the outbox or `check`.
var forPeople = []string{
	"cnab", "ingest", "settlement", "internal/cli/check.go", "internal/pipeline/stage", "internal/kit/brcode", "internal/operator",
	"internal/payment", "internal/pipeline/report", "internal/pipeline/deliver", "internal/export", "internal/web/view", "internal/pipeline/pay", "internal/auth", "internal/web/access", "internal/web/api/server.go",
	"internal/web/console", "internal/web/httpx", "internal/journal/migrate/format1entry.go",
}

// A source is what the project's code says to people.
type source struct {
	// formats maps each message to the file that has it.
	formats map[string]string
	// bare is the text that a template shows without translating it.
	bare []string
}

func readSources(t *testing.T) *source {
	t.Helper()
	skipped, err := os.ReadFile("testdata/not-for-people.txt")
	if err != nil {
		t.Fatal(err)
	}
	notForPeople := strings.Split(string(skipped), "\n")
	s, project := &source{formats: map[string]string{}}, os.DirFS("../..")
	for _, root := range forPeople {
		err := fs.WalkDir(project, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") || slices.Contains(notForPeople, path) {
				return err
			}
			text, err := fs.ReadFile(project, path)
			switch {
			case err != nil:
			case filepath.Ext(path) == ".go":
				err = s.readGo(path, text)
			case filepath.Ext(path) == ".html":
				err = s.readTemplate(path, string(text))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, format := range notForPeople {
		delete(s.formats, format)
	}
	return s
}

// notShown matches the calls whose text goes to the log, to a program or to a developer.
var notShown = regexp.MustCompile(`(?i:log)\.(Debug|Info|Warn|Error)$|^panic$|^regexp\.|\.Format$|^time\.Parse`)

var word = regexp.MustCompile(`[A-Za-z][a-z]`)

func (s *source) readGo(path string, text []byte) error {
	file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	var visit func(ast.Node) bool
	// formatOf reads "a " + b + " c" as "a %s c".
	var formatOf func(ast.Expr) string
	formatOf = func(e ast.Expr) string {
		if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			return text
		}
		if sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
			return formatOf(sum.X) + formatOf(sum.Y)
		}
		ast.Inspect(e, visit)
		return "%s"
	}
	// A single word cannot be told from a name or a key, so only text with a space counts.
	addProse := func(format string) {
		if own := verb.ReplaceAllString(format, "0"); strings.Contains(own, " ") && word.MatchString(own) && !strings.Contains(format, "%w") {
			s.formats[strings.Trim(format, "\n")] = path // Text of several lines is translated line by line.
		}
	}
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field, *ast.ImportSpec:
			return false
		case *ast.FuncDecl:
			return n.Name.Name != "Help" // The command line's help is in English.
		case *ast.CallExpr:
			name := types.ExprString(n.Fun)
			if (strings.HasSuffix(name, ".Text") || strings.HasSuffix(name, ".Translate")) && len(n.Args) > 0 {
				if literal, ok := n.Args[0].(*ast.BasicLit); ok {
					s.formats[formatOf(literal)] = path
				}
			}
			return !notShown.MatchString(name)
		case *ast.KeyValueExpr:
			if literal, ok := n.Value.(*ast.BasicLit); ok && types.ExprString(n.Key) == "Label" {
				s.formats[formatOf(literal)] = path
			}
		case *ast.AssignStmt:
			if n.Tok == token.ADD_ASSIGN {
				added := n.Rhs[0]
				if call, ok := added.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "fmt.Sprintf" {
					added = call.Args[0]
					for _, arg := range call.Args[1:] {
						ast.Inspect(arg, visit)
					}
				}
				addProse("%s" + formatOf(added))
				return false
			}
		case *ast.BasicLit:
			if n.Kind == token.STRING {
				addProse(formatOf(n))
			}
		case *ast.BinaryExpr:
			if n.Op == token.ADD {
				addProse(formatOf(n))
				return false
			}
		}
		return true
	}
	ast.Inspect(file, visit)
	return nil
}

var (
	// textCall matches {{t "…"}} and (t "…") in a template as its parser prints it.
	textCall      = regexp.MustCompile("[{(]t (\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`)")
	action        = regexp.MustCompile(`(?s){{.*?}}`)
	markup        = regexp.MustCompile(`(?s)<[^>]*>|&\w+;|\bremessa\b`)
	readAttribute = regexp.MustCompile(`\b(?:aria-label|placeholder|title|alt)="([^"]*)"`)
	// otherLanguage matches an element that is marked as the same in every language.
	otherLanguage = regexp.MustCompile(`translate="no"[^>]*>[^<]*`)
)

func (s *source) readTemplate(path, text string) error {
	tree, trees := parse.New(path), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return err
	}
	for _, tree := range trees {
		printed := tree.Root.String()
		for _, call := range textCall.FindAllStringSubmatch(printed, -1) {
			format, _ := strconv.Unquote(call[1])
			s.formats[format] = path
		}
		html := otherLanguage.ReplaceAllString(action.ReplaceAllString(printed, ""), ">")
		shown := markup.ReplaceAllString(html, "\n")
		for _, attribute := range readAttribute.FindAllStringSubmatch(html, -1) {
			shown += "\n" + attribute[1]
		}
		for line := range strings.Lines(shown) {
			if word.MatchString(line) {
				s.bare = append(s.bare, path+": "+strings.TrimSpace(line))
			}
		}
	}
	return nil
}
