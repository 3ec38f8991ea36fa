package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"orderflow/flow/console"
	"orderflow/internal/dev/checkout"
	"orderflow/internal/ops/ledger"
)

func consoleCommand(c *cli) *cobra.Command {
	var port uint16
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Open the web console: services, timelines, dead letters, the audit and {App}'s own pages",
		Long: `Open the web console: services, timelines, dead letters, the audit and {App}'s own pages.

It listens on 127.0.0.1 until you press Ctrl-C. Its link holds a token, and whoever has that has your powers over the stage.`,
		Example: "  {app} console\n  {app} console --stage prod",
		Args:    cobra.NoArgs,
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			operator, err := operatorName(ctx, l)
			if err != nil {
				return err
			}
			source := c.Source
			if root, inside := checkout.Find(); inside {
				source = withExtended(ctx, root)
			}
			site, err := console.Listen(console.Options{
				App: c.Name, Correlation: c.Correlation, Stage: c.stage, Connect: c.open, Pages: c.Pages,
				Operator: operator, Source: source, Port: int(port),
			})
			if _, taken := errors.AsType[*net.OpError](err); taken {
				return fmt.Errorf("%w: choose another --port, or leave it out", err)
			} else if err != nil {
				return err
			}
			if err := c.print(map[string]string{"url": site.URL()}, func(w io.Writer) { row(w, site.URL()) }); err != nil {
				return err
			}
			fmt.Fprintln(c.stderr, "The console is at that link. Ctrl-C stops it.")
			if !noBrowser {
				openBrowser(site.OneTimeURL())
			}
			return site.Serve(ctx)
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this port (default: any that is free)")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the link")
	return cmd
}

// layers is several sources as one: a file comes from the first that has it.
type layers func() []fs.FS

func (l layers) Open(name string) (file fs.File, err error) {
	for _, layer := range l() {
		if file, err = layer.Open(name); err == nil {
			break
		}
	}
	return file, err
}

// withExtended is a checkout and, once a page asks, the applications that it extends, which have their own examples.
func withExtended(ctx context.Context, root string) layers {
	return sync.OnceValue(func() []fs.FS {
		all := []fs.FS{os.DirFS(root)}
		extended, _ := checkout.Extends(ctx, root) // without Go, their events only lack examples
		for _, other := range extended {
			all = append(all, other.Source)
		}
		return all
	})
}

func openBrowser(page string) {
	browser.Stdout, browser.Stderr = nil, nil // standard output is the result's alone
	go browser.OpenURL(page)                  //nolint:errcheck // The address is on the screen too.
}
