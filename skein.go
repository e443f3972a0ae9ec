// Package skein winds APIs into one typed GraphQL graph, and serves it to AI
// agents over the Model Context Protocol.
//
// Start with [New], giving it a source such as one from
// [github.com/skein-mcp/skein/source/openapi]. Then call [Server.ServeStdio],
// mount [Server.Handler], or run documents yourself with [Server.Execute]. A
// server is read-only unless [Options.AllowWrite] is set.
package skein

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/results"
	"github.com/skein-mcp/skein/store"
)

// A Server is a compiled graph with its policy. It is safe for concurrent use.
type Server struct {
	store  *results.Store
	state  store.Store
	logger *slog.Logger

	current   atomic.Pointer[snapshot]
	reloading sync.Mutex

	// guard is held to replace current, and to set what the handlers so far allow.
	guard sync.Mutex

	// unguarded reports that a handler admits callers with no token, and anonymous
	// that those are not even stated to bring their own credentials.
	unguarded, anonymous bool

	// public reports that one who is not known by name may call from another machine.
	public bool

	// logsIn reports that a guard has callers' tokens for the API. Each request reads it.
	logsIn atomic.Bool
}

// New loads the sources and joins them in one graph: at its root, or as [Mount]
// says. It calls none of their operations. opts may be nil.
func New(ctx context.Context, sources []graph.Source, opts *Options) (*Server, error) {
	opts = cmp.Or(opts, &Options{})
	s := &Server{logger: cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)), store: opts.store(), state: opts.Store}
	if s.state == nil {
		s.state = store.Memory()
	}
	first, err := s.compile(ctx, sources, opts)
	if err != nil {
		return nil, err
	}
	s.store.Serve(first.graphs)
	s.current.Store(first)
	return s, nil
}

// A Request is one GraphQL document with its inputs.
type Request struct {
	Query string

	// OperationName picks one of several operations in Query.
	OperationName string

	// Variables is a JSON object, or empty.
	Variables json.RawMessage

	// Header holds the caller's headers, of which sources get those that
	// [Options] forwards. Its credentials say whose saved files the request
	// reaches; if it is nil, they are those of the user who runs the process.
	Header http.Header
}

func (r Request) forEngine() engine.Request {
	return engine.Request{Query: r.Query, OperationName: r.OperationName, Variables: r.Variables, Header: r.Header}
}

// A Response is the answer to a [Request].
type Response struct {
	// JSON is one compact object.
	JSON json.RawMessage

	// HasErrors reports that JSON lists errors, with or without data.
	HasErrors bool
}

// Execute runs a query or, if writes are allowed, a mutation, and returns the
// GraphQL response. Whatever goes wrong is in the response's errors. The caller's
// scopes are those that [graph.WithIdentity] has put in ctx.
func (s *Server) Execute(ctx context.Context, req Request) Response {
	g := s.view(ctx)
	resp := g.engine.Execute(g.asCaller(ctx, req.Header), req.forEngine())
	return Response{JSON: resp.JSON, HasErrors: resp.HasErrors}
}

// Validate executes nothing. It answers as the tool graphql_validate does: with
// the request's errors, its depth and the calls that it would make.
func (s *Server) Validate(ctx context.Context, req Request) Response {
	x := s.view(ctx).engine.Explain(req.forEngine())
	return Response{JSON: x.JSON(), HasErrors: !x.Valid}
}
