package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/console"
	"orderflow/flow/stage"
	"orderflow/internal/runtime/private"
	"orderflow/localstack"
	"orderflow/shop/pages"
)

// stopChromium is for TestMain.
var stopChromium = func() {}

// chromium is the one headless browser that all tests share.
var chromium = sync.OnceValues(func() (*rod.Browser, error) {
	if _, found := launcher.LookPath(); !found {
		if output, err := exec.Command("../.ci/install-chromium").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
	}
	path, found := launcher.LookPath()
	if !found {
		return nil, errors.New("no Chromium is on PATH")
	}
	process := launcher.New().Bin(path).NoSandbox(os.Geteuid() == 0).
		Set("hide-scrollbars").Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Append("disable-features", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup") // each window would render two pages of its own
	address, err := process.Launch()
	if err != nil {
		return nil, err
	}
	stopChromium = func() {
		process.Kill()
		process.Cleanup()
	}
	browser := rod.New().ControlURL(address)
	return browser, browser.Connect()
})

// openConsole starts a console and follows its link. With any stage's name but "local" it has only AWS credentials.
func (w *world) openConsole(name string) tab { return w.openPages(name, pages.All()) }

// deployed is the stack as a command or a page is given it.
func (w *world) deployed() *stage.Stage { return stage.Over(private.Key{}, w.ledger(), w.stack) }

// openPages is openConsole with only some of the application's pages, or none.
func (w *world) openPages(name string, added ...console.Pages) tab {
	w.t.Helper()
	target := w.deployed()
	if name != w.manifest.Stage {
		target = stage.Over(private.Key{}, w.ledger(), nil)
	}
	return w.openOver(name, added, func(context.Context) (*stage.Stage, error) { return target, nil })
}

// openDownConsole is a console that finds no local stack until the test calls up.
func (w *world) openDownConsole(added ...console.Pages) (_ tab, up func()) {
	w.t.Helper()
	var running atomic.Bool
	target := w.deployed()
	return w.openOver(localstack.Stage, added, func(context.Context) (*stage.Stage, error) {
		if !running.Load() {
			return nil, localstack.ErrNotRunning
		}
		return target, nil
	}), func() { running.Store(true) }
}

func (w *world) openOver(name string, added []console.Pages, connect func(context.Context) (*stage.Stage, error)) tab {
	w.t.Helper()
	site := try(console.Listen(console.Options{
		App: w.manifest.App, Correlation: w.manifest.Correlation, Stage: name, Pages: added, Operator: "tester", Source: os.DirFS(".."), Connect: connect,
	})).must(w)
	stopped := make(chan error)
	go func() { stopped <- site.Serve(w.t.Context()) }()
	w.t.Cleanup(func() { assert.NoError(w.t, <-stopped) })

	base, query, _ := strings.Cut(site.URL(), "/?")
	b := tab{w: w, base: base}.newTab()
	b.visit("/?" + query)
	return b
}

// newTab opens a blank tab for the same console. It fails the test if a page breaks its content policy, throws an error or opens a dialog.
func (b tab) newTab() tab {
	w := b.w
	w.t.Helper()
	opened := try(try(chromium()).must(w).Page(proto.TargetCreateTarget{NewWindow: true})).must(w)
	w.t.Cleanup(func() { _, _ = proto.TargetCloseTarget{TargetID: opened.TargetID}.Call(opened.Browser()) })
	b.page = opened.Context(w.t.Context())
	require.NoError(w.t, proto.EmulationSetFocusEmulationEnabled{Enabled: true}.Call(b.page))

	watch, watched := b.page.EachEvent(func(e *proto.LogEntryAdded) {
		assert.NotEqual(w.t, proto.LogLogEntrySourceSecurity, e.Entry.Source, e.Entry.Text)
	}, func(e *proto.RuntimeExceptionThrown) {
		w.t.Errorf("a page threw %+v", e.ExceptionDetails.Exception)
	}, func(e *proto.PageJavascriptDialogOpening) {
		w.t.Errorf("a page opened a dialog: %s", e.Message)
	}), make(chan struct{})
	go func() { watch(); close(watched) }()
	w.t.Cleanup(func() { <-watched })
	return b
}
