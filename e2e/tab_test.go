package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tab is a console in headless Chromium. It is worked by keyboard.
type tab struct {
	w    *world
	page *rod.Page
	base string
}

const narrow, wide = 375, 1280

// until runs a script until its result, as text, holds what is wanted. It fails while a page is loading.
func (b tab) until(want, script string, args ...any) {
	b.w.t.Helper()
	eventually(b.w, func(ctx context.Context) (string, error) {
		result, err := b.page.Context(ctx).Eval(script, args...)
		if err != nil {
			return err.Error(), nil //nolint:nilerr // It is tried again, and shown if it lasts.
		}
		return result.Value.String(), nil
	}, func(got string) bool { return strings.Contains(got, want) })
}

func (b tab) visit(address string) {
	b.w.t.Helper()
	require.NoError(b.w.t, b.page.Context(b.w.ctx()).Navigate(b.base+address))
	b.until("complete", `() => document.readyState`)
}

// sees waits for a text, with no reload, in the first element that a selector matches.
func (b tab) sees(selector, text string) {
	b.w.t.Helper()
	b.until(text, `selector => document.querySelector(selector).innerText`, selector)
}

// lacks is for a page that has loaded.
func (b tab) lacks(selector, text string) {
	b.w.t.Helper()
	assert.NotContains(b.w.t, b.eval(`selector => document.querySelector(selector).innerText`, selector), text)
}

// focus waits for a button or link, and gives it the focus.
func (b tab) focus(within, label string) {
	b.w.t.Helper()
	b.until("has the focus", `(within, label) => {
		const control = [...document.querySelectorAll(within + " :is(button, a)")].find(c => c.innerText === label);
		control?.focus();
		window.left = true;
		return document.activeElement === control ? "has the focus" : document.body.innerText;
	}`, within, label)
}

func (b tab) awaitNextPage() {
	b.w.t.Helper()
	b.until("complete", `() => window.left ? "the page before" : document.readyState`)
}

// press presses Enter on a button or link, and waits for the next page.
func (b tab) press(within, label string) {
	b.w.t.Helper()
	b.focus(within, label)
	require.NoError(b.w.t, b.page.Keyboard.Type(input.Enter))
	b.awaitNextPage()
}

// clickTwice clicks a button, and then the same place on the next page. That page's clock stands still, so the second click is never late.
func (b tab) clickTwice(within, label string) {
	b.w.t.Helper()
	b.focus(within, label)
	middle := try(b.page.Eval(`() => {
		const box = document.activeElement.getBoundingClientRect();
		return {x: box.x + box.width / 2, y: box.y + box.height / 2};
	}`)).must(b.w).Value
	restartClocks := try(b.page.EvalOnNewDocument(`performance.now = () => 0`)).must(b.w)
	require.NoError(b.w.t, b.page.Mouse.MoveTo(proto.Point{X: middle.Get("x").Num(), Y: middle.Get("y").Num()}))
	require.NoError(b.w.t, b.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
	b.awaitNextPage()
	b.eval(`() => addEventListener("click", click => { window.echo = click.defaultPrevented ? "ignored" : "taken" })`)
	require.NoError(b.w.t, b.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
	assert.Equal(b.w.t, "ignored", b.eval(`() => window.echo`))
	require.NoError(b.w.t, restartClocks())
}

// back goes back, and waits for a page of the console.
func (b tab) back() {
	b.w.t.Helper()
	b.eval(`() => { window.left = true; setTimeout(() => history.back()) }`)
	b.awaitNextPage()
	assert.Contains(b.w.t, b.eval(`() => location.href`), b.base)
}

func (b tab) fill(selector, text string) {
	b.w.t.Helper()
	b.eval(`(selector, text) => document.querySelector(selector).value = text`, selector, text)
}

func (b tab) eval(script string, args ...any) string {
	b.w.t.Helper()
	return try(b.page.Context(b.w.ctx()).Eval(script, args...)).must(b.w).Value.String()
}

func (b tab) resize(width int) {
	b.w.t.Helper()
	require.NoError(b.w.t, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 800, DeviceScaleFactor: 1}))
}

// fits checks that nothing on the page is cut off, or is reached only by scrolling sideways.
func (b tab) fits() {
	b.w.t.Helper()
	assert.Empty(b.w.t, b.eval(`() => [...document.querySelectorAll("body, main *:not(input, select, option, svg *)")]
		.filter(e => e.checkVisibility() && (e.getBoundingClientRect().right > innerWidth + 1 ||
			e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX !== "visible"))
		.slice(0, 3).map(e => location.pathname + ": " + e.outerHTML.slice(0, 200)).join("\n")`))
}

// keepsFocusAndSelection focuses a link of a live page and selects its text. Both must outlast change, which waits for the page to show it.
func (b tab) keepsFocusAndSelection(link string, change func()) {
	b.w.t.Helper()
	b.until("chosen", `link => {
		window.chosen = document.querySelector(link);
		chosen.focus();
		getSelection().selectAllChildren(chosen);
		return "chosen";
	}`, link)
	text := b.eval(`() => chosen.innerText`)
	change()
	assert.Equal(b.w.t, "true "+text, b.eval(`() => (document.activeElement === chosen) + " " + getSelection()`))
}

// shoot saves the page, light and dark, wide and narrow, if CONSOLE_SHOTS names a folder.
func (b tab) shoot(name string) {
	b.w.t.Helper()
	folder := os.Getenv("CONSOLE_SHOTS")
	if folder == "" {
		return
	}
	defer b.resize(try(b.page.Eval(`() => innerWidth`)).must(b.w).Value.Int())
	for _, scheme := range []string{"dark", "light"} {
		require.NoError(b.w.t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}.Call(b.page))
		for size, width := range map[string]int{"wide": wide, "narrow": narrow} {
			b.resize(width)
			picture := try(b.page.Screenshot(true, nil)).must(b.w)
			require.NoError(b.w.t, os.WriteFile(filepath.Join(folder, name+"-"+scheme+"-"+size+".png"), picture, 0o600))
		}
	}
}
