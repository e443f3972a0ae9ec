package cobramcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/text/prose"
)

func serveCommand(opts *Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the commands over MCP, on stdio or HTTP",
		Long: `Serve the commands over MCP, on stdio or HTTP. They are read-only unless you
pass --allow-write, and can name no file outside the output directory.

Global flags given here apply to every call. Over HTTP, set SKEIN_BEARER_TOKEN to
the token that callers must present.`,
	}
	l := newLoader(cmd, opts, cmdline.NounServe)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, t, err := l.load(cmd)
		if err != nil {
			return err
		}
		defer server.Close() //nolint:errcheck // Programs hold nothing open.
		if err := errors.Join(t.unset...); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(contextOf(cmd), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // A second signal ends the process at once.
		addr := l.values.Text("http")
		if addr == "" {
			announce(cmd, server, "on stdio")
			in, out := l.stdio()
			return server.ServeStdio(ctx, in, out)
		}
		web := cmdline.Fill(l.values, skein.HTTPOptions{})
		if opts.Guard == nil {
			web.BearerToken = os.Getenv(l.values.Table.Find("bearer-token").Variable())
		} else if web.Guard, err = opts.Guard(ctx); err != nil {
			return fmt.Errorf("setting up the guard for --http: %w", err)
		}
		web.Listening = func(addr net.Addr) { announce(cmd, server, "at http://"+addr.String()+"/mcp") }
		return l.withFlags(server.ListenAndServe(ctx, addr, web))
	}
	return cmd
}

func announce(cmd *cobra.Command, server *skein.Server, where string) {
	report := server.Report()
	if len(report.Skips)+len(report.Warnings) > 0 {
		where += fmt.Sprintf("; %q says more", cmd.Parent().CommandPath()+" tools")
	}
	say(cmd, "serving %d of %s %s", len(report.Fields), prose.Count(report.Operations, "command"), where)
}
