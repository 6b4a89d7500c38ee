package console

import (
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

func (s *Console) functionsFor(l locale.Locale) template.FuncMap {
	// word takes a message, or a fixed text such as the name of a state.
	word := func(text any) string {
		if m, ok := text.(message.Carrier); ok {
			return safe.Line(l.Say(m))
		}
		return safe.Line(l.Term(fmt.Sprint(text)))
	}
	say := func(text any) string { return sentence(word(text)) }
	return template.FuncMap{
		"t":            l.Text,
		"say":          say,
		"word":         word,
		"terms":        message.Terms,
		"toApprove":    func(a *payment.ToApprove) string { return l.Say(view.ToApproveText(a)) },
		"reais":        money.Reais,
		"count":        l.Count,
		"payments":     l.Payments,
		"date":         l.Date,
		"period":       func(p string) string { return safe.Line(l.Date(splitter.Date(p))) },
		"document":     locale.Document,
		"when":         l.Minute,
		"exactly":      l.Second,
		"clock":        func(t time.Time) string { return t.In(calendar.SaoPaulo).Format("15:04") },
		"plain":        safe.Line,
		"sentence":     sentence,
		"method":       func(m splitter.Method) string { return methodName(l, m) },
		"join":         strings.Join,
		"whose":        view.CustomerQuery,
		"attention":    func(why payment.Attention) string { return say(view.AttentionLabels[why]) },
		"batchBadge":   func(b view.Batch) badge { return badgeOfBatch(l, b) },
		"paymentBadge": func(p view.Payment) badge { return badgeOfPayment(l, p) },
		"slices":       func(b view.Batch) []slice { return slicesOf(l, b) },
		"meaning":      func(code splitter.Code) string { return meaningOf(l, code) },
		"waiting":      func(p view.Payment) string { return waitText(l, p) },
		"instruction":  func(i *splitter.Instruction) string { return instructionText(l, i) },
		"reason":       func(code reason.Code, why message.Message) string { return reasonText(l, code, why) },
		"changes":      func(changes []audit.Change) []view.SettingChange { return view.OfChanges(l, changes) },
		"bank":         bankName,
		"fileBadge":    func(f *payment.BankFile) badge { return badgeOfFile(l, f) },
		"fileStep":     func(f operator.FileProgress, bank string, byHand bool) string { return s.fileStep(l, f, bank, byHand) },
		"actor":        func(name string) string { return s.actorName(l, name) },
	}
}

type templateKey struct {
	locale locale.Locale
	page   string
}

// template parses a page on first use.
func (s *Console) template(key templateKey) *template.Template {
	parsed, found := s.templates.Load(key)
	if !found {
		parsed = template.Must(template.New("").Funcs(s.functionsFor(key.locale)).ParseFS(files, "templates/_*.html", key.page))
		s.templates.Store(key, parsed)
	}
	return parsed.(*template.Template)
}

func sentence(s string) string {
	runes := []rune(safe.Line(s))
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	return string(runes)
}

func methodName(l locale.Locale, m splitter.Method) string {
	if m == splitter.Pix || m == splitter.TED {
		return strings.ToUpper(string(m))
	}
	return sentence(l.Term(string(m)))
}
