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
	"cnab", "ingest", "splitter", "internal/journal/customers/owners.go", "internal/journal/people/errors.go", "internal/journal/people.go", "settlement", "internal/account/bank.go", "internal/account/saved.go", "internal/cli/check.go", "internal/pipeline/stage", "internal/kit/brcode", "internal/operator",
	"internal/payment", "internal/pipeline/report", "internal/pipeline/deliver", "internal/export", "internal/web/view", "internal/pipeline/pay", "internal/auth", "internal/web/access", "internal/web/api/server.go",
	"internal/web/console", "internal/web/httpx", "internal/journal/migrate/format1entry.go", "internal/journal/accounts", "internal/journal/tokens.go", "internal/kit/throttle", "internal/pipeline/transmit/actions.go",
	"internal/pending", "internal/journal/customers/tokens.go", "internal/journal/accounts.go", "internal/journal/host.go", "internal/journal/restorepolicy.go",
}

// A source is what the project's code says to people.
type source struct {
	// formats maps each message to the file that has it.
	formats map[string]string
	// literals has every string, since a single word such as a state cannot be told from a key.
	literals map[string]bool
	// inEnglish maps each sentence that is written out at once, by fmt or with +, to its file.
	inEnglish map[string]string
	// bare is the text that a template shows without translating it.
	bare []string
	// miscounted has the formats that are given more or fewer values than they have verbs.
	miscounted []string
}

func readSources(t *testing.T) *source {
	t.Helper()
	skipped, err := os.ReadFile("testdata/not-for-people.txt")
	if err != nil {
		t.Fatal(err)
	}
	notForPeople := strings.Split(string(skipped), "\n")
	s, project := &source{formats: map[string]string{}, literals: map[string]bool{}, inEnglish: map[string]string{}}, os.DirFS("../..")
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
		delete(s.inEnglish, format)
	}
	return s
}

// notShown matches the calls whose text goes to the log, to a program or to a developer.
var notShown = regexp.MustCompile(`(?i:log)\.(Debug|Info|Warn|Error)$|^panic$|^regexp\.|\.Format$|^time\.Parse`)

var (
	word = regexp.MustCompile(`[A-Za-z][a-z]`)
	sql  = regexp.MustCompile(`^(SELECT|INSERT|UPDATE|DELETE) `)
	verb = regexp.MustCompile(`%(?:\[\d+\])?[-+#0-9*.]*[a-zA-Z]`)
)

// isProse needs a space, since a single word cannot be told from a name or a key.
func isProse(format string) bool {
	own := verb.ReplaceAllString(format, "0")
	return strings.Contains(own, " ") && word.MatchString(own) && !sql.MatchString(own)
}

// formatAt gives, for each function that makes a message, the position of its format.
var formatAt = map[string]int{
	"message.New": 0, "message.Errorf": 0, "l.Text": 0, "StateErrorf": 0, "payment.StateErrorf": 0,
	"Invalid": 1, "operator.Invalid": 1, "Fail": 1, "httpx.Fail": 1,
}

// textOf reads "a " + b + " c" as "a %s c". constant means that it has only literals.
func textOf(e ast.Expr) (text string, constant bool) {
	if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		text, _ := strconv.Unquote(literal.Value)
		return text, true
	}
	if sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		x, constantX := textOf(sum.X)
		y, constantY := textOf(sum.Y)
		return x + y, constantX && constantY
	}
	return "%s", false
}

func (s *source) readGo(path string, text []byte) error {
	file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	// read has the literals that were taken as a part of something larger.
	read := map[ast.Node]bool{}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field, *ast.ImportSpec:
			return false
		case *ast.FuncDecl:
			return n.Name.Name != "Help" // The command line's help is in English.
		case *ast.CallExpr:
			if s.readCall(path, n) {
				read[n.Args[0]] = true
			}
			return !notShown.MatchString(types.ExprString(n.Fun))
		case *ast.KeyValueExpr:
			if label, constant := textOf(n.Value); constant && types.ExprString(n.Key) == "Label" {
				s.formats[label] = path
			}
		case *ast.BasicLit, *ast.BinaryExpr:
			text, constant := textOf(n.(ast.Expr))
			if sum, ok := n.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
				read[sum.X], read[sum.Y] = true, true
			}
			switch {
			case read[n]:
			case !isProse(text):
				s.literals[text] = true
			case constant:
				s.formats[text] = path
			default:
				s.inEnglish[text] = path
			}
		}
		return true
	})
	return nil
}

// readCall notes the format of a call that has one. It reports whether the call writes it out in English.
func (s *source) readCall(path string, call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	if name == "fmt.Sprintf" || name == "fmt.Errorf" || name == "errors.New" {
		// An error that only says where another happened is for the log.
		if text, _ := textOf(call.Args[0]); isProse(text) && !strings.Contains(text, "%w") {
			s.inEnglish[text] = path
		}
		return true
	}
	at, makesMessage := formatAt[name]
	if !makesMessage && !strings.HasSuffix(name, ".Text") || len(call.Args) <= at {
		return false
	}
	if format, constant := textOf(call.Args[at]); constant {
		if word.MatchString(verb.ReplaceAllString(format, "")) {
			s.formats[format] = path
		}
		plural := format[strings.Index(format, "|")+1:]
		if !call.Ellipsis.IsValid() && !strings.Contains(plural, "%[") && len(verb.FindAllString(plural, -1))+strings.Count(plural, "*") != len(call.Args)-at-1 {
			s.miscounted = append(s.miscounted, path+": "+format)
		}
	}
	return false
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
