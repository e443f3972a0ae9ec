// Package skein winds APIs into one typed GraphQL graph, and serves it to AI
// agents over the Model Context Protocol.
//
// Start with [New], giving it a source such as one from
// [github.com/skein-mcp/skein/source/openapi]. Then call [Server.ServeStdio],
// mount [Server.Handler], or run documents yourself with [Server.Execute]. A
// server is read-only unless [Options.AllowWrite] is set.
package skein

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/results"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Server is a compiled graph with its policy. It is safe for concurrent use.
type Server struct {
	schema *schema.Schema
	engine *engine.Engine
	guide  *discover.Guide
	store  *results.Store
	logger *slog.Logger
	mode   Mode

	holdsCredentials bool
}

// New loads the sources and joins them in one graph: at its root, or as [Mount]
// says. It calls none of their operations. opts may be nil.
func New(ctx context.Context, sources []graph.Source, opts *Options) (*Server, error) {
	if len(sources) == 0 {
		return nil, errors.New("there is nothing to serve; give at least one source")
	}
	if opts == nil {
		opts = &Options{}
	}
	if err := opts.Mode.check(); err != nil {
		return nil, err
	}
	s := &Server{logger: opts.Logger, store: opts.store()}
	if s.logger == nil {
		s.logger = slog.New(slog.DiscardHandler)
	}
	l := newLoading(opts, s.store, s.logger)
	for _, source := range sources {
		if err := l.load(ctx, source, len(sources)); err != nil {
			return nil, err
		}
	}
	var err error
	if s.schema, err = schema.Compile(l.graphs, l.policy); err != nil {
		return nil, err
	}
	s.schema.Warnings = append(s.schema.Warnings, l.warnings...)
	s.holdsCredentials = slices.ContainsFunc(l.graphs, func(g *graph.Graph) bool { return g.HoldsCredentials })
	s.engine = engine.New(s.schema, l.config)
	s.mode = opts.mode(s.schema)
	s.guide = discover.New(s.schema, s.mode == ModeProgressive)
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
// GraphQL response. Whatever goes wrong is in the response's errors.
func (s *Server) Execute(ctx context.Context, req Request) Response {
	resp := s.engine.Execute(s.asCaller(ctx, req.Header), req.forEngine())
	return Response{JSON: resp.JSON, HasErrors: resp.HasErrors}
}

// Validate executes nothing. It answers as the tool graphql_validate does: with
// the request's errors, its depth and the calls that it would make.
func (s *Server) Validate(req Request) Response {
	x := s.engine.Explain(req.forEngine())
	return Response{JSON: x.JSON(), HasErrors: !x.Valid}
}
