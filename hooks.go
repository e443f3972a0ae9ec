package skein

import (
	"context"
	"net/http"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/engine"
)

// A Rule is extra validation. It sees each request that is otherwise ready to
// run, and an error refuses the request with the error's text. Rules are called
// concurrently.
type Rule func(Plan) error

// A Plan is what a request would do.
type Plan struct {
	// Query is the document, and OperationName the operation in it that runs.
	Query, OperationName string

	// Header holds the caller's headers. It must not be modified.
	Header http.Header

	// Mutation reports that the request writes.
	Mutation bool

	// Depth and Fields are what the limits of those names count.
	Depth, Fields int

	// Addresses are those of the operations selected, in order, and then of those
	// that relations may call.
	Addresses []string
}

// A CallFunc makes one call of the operation at an address. The address of a
// resolver is its type and field.
type CallFunc func(ctx context.Context, address string, call *graph.Call) graph.Result

// Middleware goes around every call of an operation, those for pages and
// relations too. It may refuse a call, pass on a changed copy, or change the
// result. Calls that a source takes together each pass through it, and then go
// on together, except those whose context or headers it has changed.
type Middleware func(next CallFunc) CallFunc

// hooks gives the rules and the middleware to an engine's configuration.
func (o *Options) hooks(config *engine.Config) {
	for _, rule := range o.Rules {
		config.Rules = append(config.Rules, func(s engine.Summary) error { return rule(Plan(s)) })
	}
	if len(o.Middleware) == 0 {
		return
	}
	// The chain is built once, so each call's own end travels in its context.
	type endKey struct{}
	chain := CallFunc(func(ctx context.Context, _ string, call *graph.Call) graph.Result {
		end, ok := ctx.Value(endKey{}).(engine.Next)
		if !ok {
			return graph.Result{Err: &graph.Error{Code: code.Internal, Message: "a middleware passed on a context that is not derived from its own"}}
		}
		return end(ctx, call)
	})
	for _, middleware := range slices.Backward(o.Middleware) {
		chain = middleware(chain)
	}
	config.Around = func(ctx context.Context, address string, call *graph.Call, end engine.Next) graph.Result {
		var given context.Context
		given = context.WithValue(ctx, endKey{}, engine.Next(func(passed context.Context, call *graph.Call) graph.Result {
			// The engine batches a call only if it gets its own context back.
			if passed == given {
				passed = ctx
			}
			return end(passed, call)
		}))
		return chain(given, address, call)
	}
}
