package skein

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"

	"github.com/skein-mcp/skein/internal/caller/drain"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/mcpserver"
	"github.com/skein-mcp/skein/internal/face/web"
)

// ServeStdio serves MCP to one client until in ends, out fails or ctx is done, and
// then lets the writes in progress finish. It writes nothing but JSON-RPC to out.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.tendStore(ctx)()
	ctx, answers := drain.NewOutput(ctx, out)
	ctx, in, stop := drain.Stream(ctx, in)
	defer stop()
	err := mcpserver.Follow(ctx, in, answers, func() (*mcpserver.Server, <-chan struct{}) {
		g := s.view(ctx)
		return g.mcp(), g.replaced
	})
	if failure := answers.Close(); failure != nil {
		return fmt.Errorf("writing to the MCP client: %w", failure)
	}
	return err
}

// Tools returns the result of tools/list, as a client would get it.
func (s *Server) Tools(ctx context.Context) (json.RawMessage, error) {
	return s.view(ctx).mcp().Tools(ctx)
}

// HTTPOptions guards the HTTP endpoints. The zero value admits any program that
// can reach them, and no web page of another origin.
type HTTPOptions struct {
	// BearerToken, if set, must accompany every request but those for the health
	// check and GraphiQL's page. A server whose sources hold credentials cannot
	// do without it.
	BearerToken string

	// Guard, if set, takes the place of BearerToken, and knows each caller.
	Guard Guard

	// AllowOrigins lists the web origins whose pages may call.
	AllowOrigins []string

	// AllowHosts lists the names by which the server may be reached, such as
	// that of a reverse proxy, beside localhost and IP addresses.
	AllowHosts []string

	// CallerCredentials states that callers bring their own credentials for
	// the sources. It lets [Server.ListenAndServe] listen beyond loopback with
	// no BearerToken, and a source hold a client certificate.
	CallerCredentials bool

	// MaxBodyBytes bounds the body of a request. Zero means 16 MiB, and
	// [NoLimit] no bound.
	MaxBodyBytes int64

	// GraphiQLAssets is a folder that holds GraphiQL's npm packages. If it is
	// empty, browsers fetch them from a CDN.
	GraphiQLAssets string

	// Listening, if set, is called by [Server.ListenAndServe] once it accepts
	// connections.
	Listening func(net.Addr)
}

// Handler serves MCP at /mcp, GraphQL at /graphql, GraphiQL at /graphiql, health
// checks at /healthz and /readyz, and the pages of the Guard. opts may be nil.
func (s *Server) Handler(opts *HTTPOptions) (http.Handler, error) {
	if opts == nil {
		opts = &HTTPOptions{}
	}
	var guard web.Guard
	var err error
	hosts := opts.AllowHosts
	switch {
	case opts.Guard != nil:
		if guard = (webGuard{opts.Guard, s}); opts.Guard.Host() != "" {
			hosts = append(slices.Clip(hosts), opts.Guard.Host())
		}
		if login, ok := opts.Guard.(LoginGuard); ok && login.HasUpstreamTokens() {
			err = s.allowLogins()
		}
	case opts.BearerToken == "":
		err = s.dropGuard(opts.CallerCredentials)
	case len(hosts) > 0:
		err = s.goPublic()
	}
	if err != nil {
		return nil, err
	}
	return web.New(web.Options{
		MCP: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.pinned(r.Context()).mcpHandler().ServeHTTP(w, r) }),
		Execute: func(ctx context.Context, req engine.Request) engine.Response {
			return s.pinned(ctx).engine.Execute(ctx, req)
		},
		Identify: s.admit, Guard: guard, Ready: s.ready, Logger: s.logger, Names: s.current.Load().engine.Names,
		OnlyLoopback: func() bool { return guard == nil && s.current.Load().personal },
		Throttle:     func(ctx context.Context) *diag.Error { return s.pinned(ctx).requests.Spend(ctx, 1) },
		BearerToken:  opts.BearerToken, AllowOrigins: opts.AllowOrigins, AllowHosts: hosts, MaxBodyBytes: opts.MaxBodyBytes,
		Example: s.opening, GraphiQLAssets: opts.GraphiQLAssets,
	})
}

// opening returns the query that GraphiQL opens on, for a caller with no token.
func (s *Server) opening() string {
	if g := s.view(context.Background()); g.engine.Listed == nil {
		return g.guide.Opening()
	}
	return ""
}

// ready reports a shared store that cannot be reached.
func (s *Server) ready(ctx context.Context) error {
	if !s.state.Shared() {
		return nil
	}
	if _, err := s.state.Get(ctx, "ready"); err != nil {
		s.logger.Warn("the store is unavailable", "error", err)
		return errors.New("the store is unavailable")
	}
	return nil
}

// ListenAndServe serves [Server.Handler] at addr until ctx is done, then lets
// the calls in progress finish. A port alone, as in ":8080", means loopback.
// opts may be nil.
func (s *Server) ListenAndServe(ctx context.Context, addr string, opts *HTTPOptions) error {
	if opts == nil {
		opts = &HTTPOptions{}
	}
	addr, loopback, err := web.Address(addr)
	if err != nil {
		return err
	}
	handler, err := s.Handler(opts)
	if err != nil {
		return err
	}
	if !loopback && opts.Guard == nil {
		if opts.BearerToken == "" && !opts.CallerCredentials {
			return fmt.Errorf("%s can be reached from other machines, and nothing guards it; set HTTPOptions.BearerToken, use OAuth, "+
				"or pass HTTPOptions.CallerCredentials if every caller brings its own credentials for the API", addr)
		}
		if err := s.goPublic(); err != nil {
			return err
		}
	}
	ln, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; change ListenAndServe's address", err)
	}
	if opts.Listening != nil {
		opts.Listening(ln.Addr())
	}
	defer s.tendStore(ctx)()
	return web.Serve(ctx, ln, handler)
}
