// Package web serves a graph over HTTP: MCP at /mcp, GraphQL at /graphql,
// GraphiQL at /graphiql and health checks at /healthz and /readyz, behind the same guards.
//
// Start with [New] and run the result with [Serve]. The package decides who
// may call. What a call does is up to the handlers that it is given.
package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/web/graphiql"
)

// DefaultMaxBodyBytes bounds a request's body unless [Options] says otherwise.
const DefaultMaxBodyBytes = 16 << 20

// Options configures [New]. MCP and Execute are required.
type Options struct {
	// MCP answers at /mcp.
	MCP http.Handler

	// Execute answers at /graphql.
	Execute func(context.Context, engine.Request) engine.Response

	// Example, if set, returns the query that GraphiQL opens on. It is not shown
	// if there is a BearerToken, since the page needs none.
	Example func() string

	// GraphiQLAssets is a folder of GraphiQL's npm packages, or empty for a CDN.
	GraphiQLAssets string

	// Identify, if set, returns the context of a request that the guards have
	// admitted, given its headers with the bearer token still among them.
	Identify func(context.Context, http.Header) context.Context

	// BearerToken, if set, must accompany every request to /mcp and /graphql.
	// The header that carries it is removed before they see the request.
	BearerToken string

	// Guard, if set, takes the place of BearerToken.
	Guard Guard

	// OnlyLoopback, if set, reports whether to refuse peers on other machines.
	OnlyLoopback func() bool

	// Throttle, if set, may refuse a request that has been identified.
	Throttle func(context.Context) *diag.Error

	// Names words the advice in refusals for the operator.
	Names diag.Names

	// Ready, if set, says at /readyz why requests cannot be served now.
	Ready func(context.Context) error

	// AllowOrigins lists the web origins, such as https://app.example.com, whose
	// pages may call, beside the server's own. "*" allows all.
	AllowOrigins []string

	// AllowHosts lists the names by which the server may be reached, beside
	// localhost and IP addresses. One with no port matches on every port.
	// "*" allows all.
	AllowHosts []string

	// MaxBodyBytes bounds a request's body. Zero means [DefaultMaxBodyBytes],
	// and a negative number means no bound.
	MaxBodyBytes int64

	// Logger receives panics, and refusals at debug level.
	Logger *slog.Logger
}

type handler struct {
	mcp     http.Handler
	graphql http.Handler
	page    *graphiql.Site
	hosts   hostGuard
	origins originGuard
	guard   Guard // nil if anyone may call
	prefix  string
	maxBody int64
	logger  *slog.Logger
	names   diag.Names

	identify func(context.Context, http.Header) context.Context

	// These may be nil.
	throttle     func(context.Context) *diag.Error
	ready        func(context.Context) error
	onlyLoopback func() bool
}

// New returns the handler of all the endpoints. The error lists every problem
// in opts.
func New(opts Options) (http.Handler, error) {
	if opts.MCP == nil || opts.Execute == nil {
		return nil, errors.New("web: Options needs both MCP and Execute")
	}
	hosts, hostErr := newHostGuard(opts.AllowHosts)
	origins, originErr := newOriginGuard(opts.AllowOrigins)
	guard, guardErr := opts.guard()
	page, pageErr := graphiql.New(graphiql.Options{AssetDir: opts.GraphiQLAssets, Guarded: guard != nil, Example: opts.Example})
	if err := errors.Join(hostErr, originErr, guardErr, pageErr); err != nil {
		return nil, err
	}
	if opts.Identify == nil {
		opts.Identify = func(ctx context.Context, _ http.Header) context.Context { return ctx }
	}
	return &handler{
		mcp:     opts.MCP,
		graphql: graphqlHandler(opts.Execute),
		page:    page,
		hosts:   hosts,
		origins: origins,
		guard:   guard,
		names:   opts.Names,
		prefix:  publicPrefix(guard),
		maxBody: cmp.Or(opts.MaxBodyBytes, DefaultMaxBodyBytes),
		logger:  cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),

		identify: opts.Identify, throttle: opts.Throttle, ready: opts.Ready, onlyLoopback: opts.OnlyLoopback,
	}, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = h.unprefixed(r)
	defer h.recoverPanic(w, r)
	header, values := w.Header(), []string{"nosniff", "no-store", "Origin"}
	header["X-Content-Type-Options"], header["Cache-Control"], header["Vary"] = values[:1:1], values[1:2:2], append(values[2:], header["Vary"]...)
	if refused := h.serve(w, r); refused != nil {
		h.refuse(w, r, refused)
	}
}

func (h *handler) refuse(w http.ResponseWriter, r *http.Request, refused *refusal) {
	h.logger.Debug("request refused", "path", r.URL.Path, "status", refused.status, "reason", refused.message)
	refused.hint = h.names.In(refused.hint)
	refused.write(w, r)
}

// serve applies the guards in order, and either answers or says why not.
func (h *handler) serve(w http.ResponseWriter, r *http.Request) *refusal {
	if refused := h.hosts.check(r); refused != nil {
		return refused
	}
	if page := h.guardPage(r); page != nil {
		page.ServeHTTP(w, r)
		return nil
	}
	if refused := h.origins.check(r); refused != nil {
		return refused
	}
	allowCORS(w, r)
	if isPreflight(r) { // browsers send it without credentials
		answerPreflight(w, r)
		return nil
	}
	switch endpoint(r) {
	case "/mcp":
		return h.serveGuarded(h.mcp, w, r)
	case "/graphql":
		return h.serveGuarded(h.graphql, w, r)
	case "/healthz":
		return serveHealth(w, r, nil)
	case "/readyz":
		return serveHealth(w, r, h.ready)
	}
	if h.page.Has(r.URL.Path) {
		return h.servePage(w, r)
	}
	return &refusal{http.StatusNotFound, code.BadRequest, "nothing is served at this path", "MCP is at /mcp, GraphQL at /graphql and GraphiQL at /graphiql."}
}

// endpoint ignores a trailing slash, since a redirect breaks some MCP clients.
func endpoint(r *http.Request) string { return strings.TrimSuffix(r.URL.Path, "/") }

func onlyRead(w http.ResponseWriter, r *http.Request) *refusal {
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return nil
	}
	w.Header().Set("Allow", "GET, HEAD")
	return &refusal{http.StatusMethodNotAllowed, code.BadRequest, endpoint(r) + " is only read", "Use GET. Queries go to /graphql."}
}

func (h *handler) servePage(w http.ResponseWriter, r *http.Request) *refusal {
	if refused := onlyRead(w, r); refused != nil {
		return refused
	}
	if err := h.page.Serve(w, r.URL.Path); err != nil {
		return &refusal{http.StatusInternalServerError, code.Internal, "GraphiQL's page could not be made: " + err.Error(), howToPost}
	}
	return nil
}

func serveHealth(w http.ResponseWriter, r *http.Request, check func(context.Context) error) *refusal {
	if refused := onlyRead(w, r); refused != nil {
		return refused
	}
	if check != nil {
		if err := check(r.Context()); err != nil {
			return &refusal{http.StatusServiceUnavailable, code.Unavailable, err.Error(), tryLater}
		}
	}
	writeBody(w, http.StatusOK, mediaJSON, []byte(`{"status":"ok"}`))
	return nil
}

// recoverPanic fails one request.
func (h *handler) recoverPanic(w http.ResponseWriter, r *http.Request) {
	v := recover()
	if v == nil {
		return
	}
	diag.LogPanic(h.logger, r.URL.Path, v)
	failed := refusal{http.StatusInternalServerError, code.Internal, "internal error",
		"This is a bug in Skein, and its log has the details. A write may have been applied."}
	failed.write(w, r)
}
