package system

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

// chromium is one process for all the tests. Each has a profile of its own in it.
var chromium struct {
	once sync.Once
	ctx  context.Context //nolint:containedctx // It is chromedp's handle on the process.
	err  error
	stop func()
}

func startChromium(path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(rig.WaitTimeout),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-lcd-text", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
	chromium.stop = func() {
		_ = chromedp.Cancel(ctx)
		closeTab()
		stop()
	}
}

func stopChromium() {
	if chromium.stop != nil {
		chromium.stop()
	}
}

// A browser is a real Chromium on a world's console.
type browser struct {
	*world
	ctx context.Context //nolint:containedctx // It is chromedp's handle on the tab.
}

// browseIn returns a browser that asks for pages in a language.
func (w *world) browseIn(l locale.Locale) *browser {
	w.t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		rig.Missing(w.t, "chromium is not on the PATH")
	}
	chromium.once.Do(func() { startChromium(path) })
	rig.Must(w.t, chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithNewBrowserContext())
	w.t.Cleanup(closeTab)
	rig.Must(w.t, chromedp.Do(ctx, chromedp.EmulateViewport(wideScreen, 800)))
	_, err = chromedp.Call(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "Chromium", AcceptLanguage: string(l)})
	rig.Must(w.t, err)
	return &browser{w, ctx}
}

func (w *world) browse() *browser {
	w.t.Helper()
	return w.browseIn(locale.English)
}

// signInAs returns a browser in a language, signed in with a token.
func (w *world) signInAs(l locale.Locale, token string) *browser {
	w.t.Helper()
	b := w.browseIn(l)
	b.open("/", l.Text("Your token"))
	b.enter("token", token, l.Text("Sign out"))
	return b
}

// signIn returns a browser in English, signed in with the site's token.
func (w *world) signIn() *browser {
	w.t.Helper()
	return w.signInAs(locale.English, rig.Token)
}

// inEachLanguage runs a test once for each language, at the same time. A quick run has only
// Portuguese, in which a page is also checked for words that were left in English.
func inEachLanguage(t *testing.T, test func(*testing.T, locale.Locale)) {
	t.Helper()
	for _, l := range locale.All {
		t.Run(string(l), func(t *testing.T) {
			if l != locale.Portuguese {
				rig.Slow(t)
			}
			t.Parallel()
			test(t, l)
		})
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.WaitTimeout)
	defer cancel()
	rig.Must(b.t, chromedp.Do(ctx, steps...))
}

func (b *browser) evaluate(script string) string {
	ctx, cancel := context.WithTimeout(b.ctx, 5*time.Second)
	defer cancel()
	result, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+script+")")) // It fails while a page is loading.
	return result
}

// sees waits until the page has loaded and shows each of the texts.
func (b *browser) sees(texts ...string) {
	b.t.Helper()
	rig.Await(b.t, fmt.Sprintf("the page to show %q", texts), func() (string, bool) {
		page := b.evaluate(`document.readyState === "complete" && document.body.innerText`)
		return page, !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(page, text) })
	})
}

func (b *browser) open(path string, texts ...string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.URL + path))
	b.sees(texts...)
}

// press tabs to the link or button with a label, and presses Enter. The test never uses a mouse.
func (b *browser) press(label string, then ...string) {
	b.t.Helper()
	for range 100 {
		if strings.HasPrefix(b.evaluate(`document.activeElement.matches("a, button") && document.activeElement.innerText`), label) {
			b.do(chromedp.KeyEvent(kb.Enter))
			b.sees(then...)
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("the keyboard does not reach %q on:\n%s", label, b.evaluate("document.body.innerText"))
}

// enter types into a field, and submits its form.
func (b *browser) enter(name, text string, then ...string) {
	b.t.Helper()
	b.focus("[name=" + name + "]")
	b.do(chromedp.KeyEvent(text + kb.Enter))
	b.sees(then...)
}

// fill puts text in a field, in place of what it has.
func (b *browser) fill(name, text string) {
	b.t.Helper()
	b.evaluate(fmt.Sprintf(`document.querySelector("main [name=%s]").value = %q`, name, text))
}

// typed returns what a form would send, without its hidden fields.
func (b *browser) typed(form string) string {
	return b.evaluate(fmt.Sprintf(`[...document.querySelector(%q).querySelectorAll("input, select")]
		.filter((f) => f.type !== "hidden" && (f.checked || !["radio", "checkbox"].includes(f.type)))
		.map((f) => f.name + "=" + f.value).join(" ")`, form))
}

// back presses the browser's Back button.
func (b *browser) back(then ...string) {
	b.t.Helper()
	b.evaluate(`document.body.innerText = "", history.back()`)
	b.sees(then...)
}

// choose ticks a box, or picks a radio button.
func (b *browser) choose(selector string) {
	b.t.Helper()
	b.focus(selector)
	b.do(chromedp.KeyEvent(" "))
}

// focus waits until a loaded page has the element. chromedp's own Focus fails if the page changes under it.
func (b *browser) focus(selector string) {
	b.t.Helper()
	rig.Await(b.t, "the focus to be on "+selector, func() (string, bool) {
		focused := b.evaluate(fmt.Sprintf(`document.readyState === "complete" &&
			(document.querySelector(%[1]q).focus(), document.activeElement.matches(%[1]q))`, selector))
		return focused, focused == "true"
	})
}
