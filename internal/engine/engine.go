// Package engine runs one GraphQL document against a schema: parse, gate,
// validate, plan, call, project.
//
// Start with [New]. Every face goes through [Engine.Execute], so this is the
// one place where limits and the forwarding of headers apply. The package
// knows no transport and no particular source.
package engine

import (
	"context"
	"log/slog"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/telemetry"
)

// Limits bound a request. Zero is no bound.
type Limits struct {
	Depth, Fields, Calls int

	// InFlight bounds the calls to one source, over all requests.
	InFlight int

	// Timeout bounds each call, with its wait for a place in flight.
	Timeout time.Duration

	DocumentBytes, ResultBytes int64
}

// Config configures an [Engine].
type Config struct {
	Limits Limits

	// Forward names, in canonical form, the caller's headers that sources get.
	Forward []string

	// ForwardTo, if set, narrows Forward for each source.
	ForwardTo map[*graph.Graph][]string

	// Rules can refuse a request. Around, if set, goes around every call.
	Rules  []func(Summary) error
	Around func(ctx context.Context, address string, call *graph.Call, next Next) graph.Result

	// Listed, if set, is the allow-list of documents.
	Listed func(query, operationName string) bool

	// Confirm refuses a destructive write unless its request is Confirmed.
	Confirm bool

	// Spend, if set, takes calls from the rate of the caller of ctx, or refuses.
	Spend func(ctx context.Context, calls int) *diag.Error

	// Names words the advice in errors for the operator.
	Names diag.Names

	// Logger receives panics, and Audit a record of each call. Either may be nil.
	Logger, Audit *slog.Logger
}

// An Engine is safe for concurrent use.
type Engine struct {
	Config
	schema *schema.Schema
	cache  *cache

	// slots has a semaphore for each source, unless InFlight is off.
	slots map[*graph.Graph]chan struct{}

	// isRead and isExposed say what a read and a write may amount to.
	isRead, isExposed func(*graph.Operation) bool
}

// New returns an engine for the schema.
func New(s *schema.Schema, config Config) *Engine {
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	e := &Engine{Config: config, schema: s, cache: newCache(), slots: map[*graph.Graph]chan struct{}{}}
	exposed := make(map[*graph.Operation]*schema.Operation, len(s.Operations))
	// Rules and middleware see only addresses, so with them no call may amount to
	// another operation's. Nor may it to one whose type withholds a part of its reply.
	hooked := len(e.Rules) > 0 || e.Around != nil
	e.isExposed = func(def *graph.Operation) bool { return !hooked && exposed[def] != nil && !exposed[def].Guarded() }
	e.isRead = func(def *graph.Operation) bool { return e.isExposed(def) && exposed[def].IsRead() }
	for _, op := range s.Operations {
		exposed[op.Def] = op
		if e.slots[op.Graph] == nil && e.Limits.InFlight > 0 {
			e.slots[op.Graph] = make(chan struct{}, e.Limits.InFlight)
		}
	}
	return e
}

// Execute answers a request. Whatever goes wrong is in the response.
func (e *Engine) Execute(ctx context.Context, req Request) (resp Response) {
	ctx, span := telemetry.StartDocument(ctx)
	var r *run
	defer func() {
		if cause := recover(); cause != nil {
			resp = e.refusal(diag.List{e.panicked(cause)})
		}
		ending := telemetry.Ending{Subject: "query", Code: resp.Code, In: len(req.Query) + len(req.Variables), Out: len(resp.JSON)}
		if req.Only == Writes || r != nil && r.plan.Writes {
			ending.Subject = "mutation"
		}
		if span.End(ctx, ending); resp.Refusal != "" {
			e.auditRefusal(ctx, r, resp.Refusal)
		}
	}()
	r, errs := e.start(req)
	if errs != nil {
		return e.refusal(errs)
	}
	return r.execute(ctx, req)
}

// panicked logs a panic, and returns what its caller is told.
func (e *Engine) panicked(cause any) *diag.Error {
	diag.LogPanic(e.Logger, "a request", cause)
	return diag.New(code.Internal, nil, "The server failed while handling this.").
		WithHint("This is a fault in the server, which has logged it. If this was a write, check with a read before repeating it.")
}

// start takes a request as far as its first call.
func (e *Engine) start(req Request) (*run, diag.List) {
	if errs := e.listed(req); errs != nil {
		return nil, errs
	}
	ready, errs := e.prepare(req)
	if errs != nil {
		return nil, errs
	}
	values, errs := ready.op.Values(req.Variables, req.Strays, req.Lenient)
	if errs != nil {
		return nil, errs
	}
	p := ready.plan
	if p == nil {
		if p, errs = plan.New(e.schema, ready.op, values); errs != nil {
			return nil, errs
		}
	}
	if limit := e.Limits.Calls; limit > 0 && len(p.Calls) > limit {
		return nil, diag.List{diag.New(code.TooManyCalls, p.Calls[limit].At(), "The document would make %d calls; the limit is %d.", len(p.Calls), limit).
			WithHint("Use a list operation or split the document, or have the operator raise Options.Limits.Calls.")}
	}
	return e.newRun(req, ready.op, p, values)
}

// prepared is the work on a document that does not depend on its variables.
type prepared struct {
	op *document.Operation

	// plan is nil if the operation is conditional.
	plan *plan.Plan
}

func (e *Engine) prepare(req Request) (prepared, diag.List) {
	key := cacheKey{req.Query, req.OperationName}
	if ready, ok := e.cache.get(key); ok {
		return ready, e.gate(ready.op.Def, req.Only)
	}
	doc, err := e.parse(req.Query)
	if err != nil {
		return prepared{}, diag.List{err}
	}
	def, err := doc.Select(req.OperationName)
	if err != nil {
		return prepared{}, diag.List{err}
	}
	if errs := e.gate(def, req.Only); errs != nil {
		return prepared{}, errs
	}
	var ready prepared
	var errs diag.List
	if ready.op, errs = doc.Validate(e.schema, def); errs == nil && !ready.op.Conditional {
		ready.plan, errs = plan.New(e.schema, ready.op, nil)
	}
	if errs == nil {
		e.cache.add(key, ready)
	}
	return ready, errs
}

func (e *Engine) parse(text string) (*document.Document, *diag.Error) {
	return document.Parse(text, document.Limits{Bytes: e.Limits.DocumentBytes, Depth: e.Limits.Depth, Fields: e.Limits.Fields})
}

// gate refuses an operation whose kind the server or the face does not run.
func (e *Engine) gate(def *ast.OperationDefinition, only Only) diag.List {
	var err *diag.Error
	switch writes := def.Operation == ast.Mutation; {
	case def.Operation == ast.Subscription:
		err = diag.New(code.Unsupported, def.Position, "Subscriptions are not supported.").WithHint("Send a query, and repeat it to see changes.")
	case writes && e.schema.Mutation() == nil:
		err = diag.New(code.WritesDisabled, def.Position, "This server allows no writes, so the mutation was not run.").
			WithHint("Reads go in a query to graphql_query. Only the operator can allow writes, with Options.AllowWrite.")
	case writes && only == Reads:
		err = diag.New(code.WrongTool, def.Position, "This is a mutation, and only queries run here; nothing was sent.").
			WithHint("Send it to graphql_mutate.")
	case !writes && only == Writes:
		err = diag.New(code.WrongTool, def.Position, "This is a query, and only mutations run here; nothing was sent.").
			WithHint("Send reads to graphql_query. For a write, start the document with the word mutation.")
	default:
		return nil
	}
	return diag.List{err}
}
