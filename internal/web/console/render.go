package console

import (
	"fmt"
	"html/template"
	"io/fs"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/splitter"
)

func functionsFor(l locale.Locale) template.FuncMap {
	// say is for a message that the code wrote in English, such as a reason.
	say := func(english string) string { return sentence(l.Translate(english)) }
	return template.FuncMap{
		"t":         l.Text,
		"say":       say,
		"word":      func(english any) string { return safe.Line(l.Translate(fmt.Sprint(english))) },
		"toApprove": func(a *payment.ToApprove) string { return l.Translate(view.ToApproveText(a)) },
		"reais":     money.Reais,
		"count":     l.Count,
		"payments":  l.Payments,
		"date":      l.Date,
		"document":  locale.Document,
		"when":      l.Minute,
		"exactly":   l.Second,
		"clock":     func(t time.Time) string { return t.In(calendar.SaoPaulo).Format("15:04") },
		"plain":     safe.Line,
		"sentence":  sentence,
		"meaning":   func(code splitter.Code) string { return say(cnab.Code(code).Meaning()) },
		"method":    func(m splitter.Method) string { return methodName(l, m) },
		"slices":    slicesOf,
		"join":      strings.Join,
		"whose":     view.CustomerQuery,
		"attention": func(why payment.Attention) string { return say(view.AttentionLabels[why]) },
	}
}

type templateKey struct {
	locale locale.Locale
	page   string
}

// templates are parsed on first use.
var templates = sync.OnceValue(func() map[templateKey]*template.Template {
	pages := map[templateKey]*template.Template{}
	names, _ := fs.Glob(files, "templates/[a-z]*.html")
	for _, l := range locale.All {
		frame := template.Must(template.New("").Funcs(functionsFor(l)).ParseFS(files, "templates/_*.html"))
		for _, name := range names {
			pages[templateKey{l, name}] = template.Must(template.Must(frame.Clone()).ParseFS(files, name))
		}
	}
	return pages
})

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
	return sentence(l.Translate(string(m)))
}

// A slice is one state's share of a batch's bar, in percent.
type slice struct {
	State payment.State
	payment.Tally
	X, Width float64
}

// slicesOf gives every state that is present a visible width: one refusal in
// 490,000 is what the operator came to see.
func slicesOf(b view.Batch) []slice {
	const least = 1.5
	var list []slice
	for _, state := range payment.States {
		if b.Counts[state] > 0 {
			list = append(list, slice{State: state, Tally: payment.Tally{Count: b.Counts[state], Cents: b.Cents[state]}})
		}
	}
	x, shared := 0.0, 100-least*float64(len(list))
	for i := range list {
		list[i].X, list[i].Width = x, least+shared*float64(list[i].Count)/float64(b.Total)
		x += list[i].Width
	}
	return list
}
