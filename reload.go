package skein

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/caller/rate"
	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/mcpserver"
	"github.com/skein-mcp/skein/internal/schema"
)

// A snapshot is one compiled graph with its policy. It never changes, so a
// request that has it needs no lock.
type snapshot struct {
	graphs []*graph.Graph
	schema *schema.Schema
	engine *engine.Engine
	guide  *discover.Guide
	mode   Mode

	holdsCredentials, holdsCertificate, personal bool

	// twoCredentials reports that a source holds credentials, and also gets the
	// caller's Authorization by default alone.
	twoCredentials bool

	named namedOperations

	// views is nil unless some callers may see less than this.
	views *views

	// requests is the rate of each caller over HTTP.
	requests *rate.Limit

	// mcp and mcpHandler are built when first needed.
	mcp        func() *mcpserver.Server
	mcpHandler func() http.Handler

	// replaced closes when the server has a later snapshot.
	replaced chan struct{}
}

// compile loads the sources into a snapshot.
func (s *Server) compile(ctx context.Context, sources []graph.Source, opts *Options) (*snapshot, error) {
	if len(sources) == 0 {
		return nil, errors.New("there is nothing to serve; give at least one source")
	}
	if err := opts.Mode.check(); err != nil {
		return nil, err
	}
	l := newLoading(opts, s.store, s.logger)
	if calls := s.limit(opts.Rates.Calls, "calls"); calls != nil {
		l.config.Spend = calls.Spend
	}
	for _, source := range sources {
		if err := l.load(ctx, source, len(sources)); err != nil {
			return nil, err
		}
	}
	if err := opts.checkForwarding(l.graphs); err != nil {
		return nil, err
	}
	compiled, err := schema.Compile(l.graphs, l.policy)
	if err != nil {
		return nil, err
	}
	compiled.Warnings = append(compiled.Warnings, l.warnings...)
	g := &snapshot{schema: compiled, engine: engine.New(compiled, l.config), mode: opts.mode(compiled), replaced: make(chan struct{})}
	g.graphs, g.views = l.graphs, s.newViews(l)
	s.addFaces(g)
	g.holdsCredentials = slices.ContainsFunc(l.graphs, func(g *graph.Graph) bool { return g.HoldsCredentials })
	g.holdsCertificate = slices.ContainsFunc(l.graphs, func(g *graph.Graph) bool { return g.HoldsCertificate })
	g.personal = slices.ContainsFunc(l.graphs, func(g *graph.Graph) bool { return g.Personal })
	g.twoCredentials = l.twoCredentials
	g.requests = s.limit(opts.Rates.Requests, "requests")
	if err := g.nameOperations(opts); err != nil {
		return nil, err
	}
	return g, nil
}

// Reload loads sources as [New] does, and serves that graph from then on, on
// every handler and stdio session. Requests in progress finish on the graph that
// they started on. After an error the server is as it was.
//
// The server keeps its Logger, its OutputDir and the limits on what it saves and
// returns inline. Once it has given out a handler with no bearer token, it
// refuses sources that hold credentials, and it refuses whatever else would have
// kept one of its handlers from being made. opts may be nil.
func (s *Server) Reload(ctx context.Context, sources []graph.Source, opts *Options) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	next, err := s.compile(ctx, sources, cmp.Or(opts, &Options{}))
	if err != nil {
		return err
	}
	s.guard.Lock()
	defer s.guard.Unlock()
	if s.unguarded && next.holdsCredentials {
		return errors.New("a source would hold credentials, and over HTTP any caller could act with them; " +
			"restart with HTTPOptions.BearerToken set, or drop them and let callers send their own")
	}
	if s.anonymous && next.holdsCertificate {
		return errCertificate
	}
	if s.public && next.personal {
		return errPersonal
	}
	if s.logsIn.Load() && next.twoCredentials {
		return errTwoCredentials
	}
	s.store.Serve(next.graphs)
	close(s.current.Swap(next).replaced)
	return nil
}

var errCertificate = errors.New("this server holds a client certificate for its API, and over HTTP any caller could act with it; " +
	"set HTTPOptions.BearerToken or use OAuth, or pass HTTPOptions.CallerCredentials if the API also asks each caller for their own")

// dropGuard notes that anyone may call, unless the server holds credentials. It may
// hold a certificate if callers are stated to need credentials of their own as well.
func (s *Server) dropGuard(callerCredentials bool) error {
	s.guard.Lock()
	defer s.guard.Unlock()
	if s.current.Load().holdsCredentials {
		return errors.New("this server holds credentials for its API (from a header, a URL, a DSN, a program's login or the environment), " +
			"and over HTTP any caller could act with them; set HTTPOptions.BearerToken or use OAuth, or drop them and let callers send their own")
	}
	if s.current.Load().holdsCertificate && !callerCredentials {
		return errCertificate
	}
	s.unguarded, s.anonymous = true, s.anonymous || !callerCredentials
	return nil
}

// A pin is the key of the snapshot that an HTTP request was admitted to.
type pin struct{}

// admit ties an HTTP request to its caller's view of the current snapshot, and says
// who that is.
func (s *Server) admit(ctx context.Context, header http.Header) context.Context {
	g := s.view(ctx)
	return access.AsRemote(context.WithValue(ctx, pin{}, g), header, g.engine.Forward)
}

// pinned returns the snapshot of a request that [Server.admit] has seen.
func (s *Server) pinned(ctx context.Context) *snapshot {
	if g, ok := ctx.Value(pin{}).(*snapshot); ok {
		return g
	}
	return s.view(ctx)
}

// view returns the current snapshot as the caller of ctx may see it.
func (s *Server) view(ctx context.Context) *snapshot { return s.current.Load().viewFor(ctx) }
