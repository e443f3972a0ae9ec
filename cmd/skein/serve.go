package main

import (
	"errors"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/telemetry/export"
)

// httpFlags holds the flags of the commands that listen.
type httpFlags struct {
	addr    string
	oauth   oauthFlags
	options skein.HTTPOptions
}

func (h *httpFlags) register(f *pflag.FlagSet, addr, usage string) {
	f.StringVar(&h.addr, "http", addr, usage)
	f.Var(cmdline.List(&h.options.AllowOrigins, "ORIGIN"), "allow-origin", "let web pages of this origin call")
	f.Var(cmdline.List(&h.options.AllowHosts, "HOST"), "allow-host", "answer to this host name, as behind a reverse proxy")
	f.BoolVar(&h.options.CallerCredentials, "caller-credentials", false, "listen beyond loopback with no token: callers bring their own credentials")
	f.StringVar(&h.options.GraphiQLAssets, "graphiql-assets", "", "serve GraphiQL's npm packages from `DIR` instead of a CDN")
	f.Var(cmdline.SizeLimit(&h.options.MaxBodyBytes), "max-body-bytes", "size of an HTTP request's body (default 16MiB)")
	h.oauth.register(f)
}

// serve listens until the command is interrupted. listening gets the base URL.
func (h *httpFlags) serve(cmd *cobra.Command, l *loader, server *skein.Server, listening func(url string)) (err error) {
	opts := h.options
	// The token has no flag, since other users can read a process's arguments.
	opts.BearerToken = l.getenv("SKEIN_BEARER_TOKEN")
	if h.oauth.set() {
		if opts.Guard, err = h.oauth.guard(cmd.Context(), l.process, l.team.kept.store, l.logger()); err != nil {
			return err
		}
	}
	opts.Listening = func(addr net.Addr) { listening("http://" + addr.String()) }
	return server.ListenAndServe(l.team.asGranted(cmd.Context()), h.addr, &opts)
}

func serveCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve an API over MCP, on stdio or HTTP",
		Long: `Serve an API over MCP: on stdio, or with --http at /mcp, beside /graphql,
/graphiql (a query editor for a browser), /healthz and /readyz. To make HTTP
callers present a token, set SKEIN_BEARER_TOKEN, --oauth-issuer or --login-issuer.

A changed config file or description is picked up while serving, and SIGHUP
looks for a change at once.

Each flag has a variable: --base-url is SKEIN_BASE_URL. A flag wins, but
guards such as --exclude add up.`,
		Example: `  skein serve --openapi https://api.example.com/openapi.json
  skein serve --openapi openapi.yaml --header "Authorization: Bearer $TOKEN"
  skein serve --openapi openapi.yaml --allow-write --write-include 'issues.*'
  skein serve --openapi openapi.yaml --http :8080`,
		Args: arguments(0, ""),
	}
	l := newLoader(p, cmd)
	var h httpFlags
	h.register(cmd.Flags(), "", "listen at `ADDR` instead of stdio; a port alone means loopback")
	refetch := time.Minute
	cmd.Flags().Var(cmdline.TimeLimit(&refetch), "reload-interval", "time between looks at a description's URL for a change; 0 is never")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// Whoever reads stdout or stderr may go first, and that must not cut a write short.
		broken := make(chan os.Signal, 1)
		signal.Notify(broken, syscall.SIGPIPE)
		defer signal.Stop(broken)
		server, stop, err := l.follow(cmd, &refetch)
		if err != nil {
			return err
		}
		defer stop()
		flush, err := export.Start(cmd.Context(), l.logger(), true)
		if err != nil {
			return err
		}
		defer flush()
		if h.addr != "" {
			return h.serve(cmd, l, server, func(url string) { announce(p, server, "at "+url+"/mcp") })
		}
		if h.oauth.set() {
			return errors.New("OAuth guards HTTP, and stdio has no use for it; add --http ADDR")
		}
		announce(p, server, "on stdio")
		return server.ServeStdio(l.team.asGranted(cmd.Context()), p.stdin, p.stdout)
	}
	return cmd
}

func announce(p process, server *skein.Server, where string) {
	report := server.Report()
	p.say("serving %d of %d operations %s", len(report.Fields), report.Operations, where)
}

const demoAdvice = `the demo blog is at URL/mcp, with writes allowed. Its data is in memory.

Explore it in a browser:
  URL/graphiql

Query it:
  curl URL/graphql -H 'Content-Type: application/json' \
    -d '{"query": "{ users { list_users { name posts { title comments { user { name } } } } } }"}'

Add it to an MCP client:
  {"mcpServers": {"blog": {"type": "http", "url": "URL/mcp"}}}

Open it in MCP Inspector:
  npx @modelcontextprotocol/inspector --transport http --server-url URL/mcp

Press Ctrl-C to stop.`

func demoCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a small blog on loopback, and print what to try",
		Example: `  skein demo
  skein demo --http :9000 --allow-write=false`,
		Args: arguments(0, ""),
	}
	l := &loader{process: p, apiFlags: apiFlags{demo: true}, options: skein.Options{AllowWrite: true}}
	l.policyFlags(cmd.Flags())
	const usual = "127.0.0.1:8080"
	var h httpFlags
	h.register(cmd.Flags(), usual, "listen at `ADDR`; if the default is taken, a free port is used")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := l.load(cmd)
		if err != nil {
			return err
		}
		flush, err := export.Start(cmd.Context(), l.logger(), true)
		if err != nil {
			return err
		}
		defer flush()
		advice := demoAdvice
		if !l.options.AllowWrite {
			advice = strings.Replace(advice, "with writes allowed", "read-only", 1)
		}
		listening := func(url string) { p.say("%s", strings.ReplaceAll(advice, "URL", url)) }
		err = h.serve(cmd, l, server, listening)
		if errors.Is(err, syscall.EADDRINUSE) && h.addr == usual && !cmd.Flags().Changed("http") {
			h.addr = "127.0.0.1:0"
			return h.serve(cmd, l, server, listening)
		}
		return err
	}
	return cmd
}
