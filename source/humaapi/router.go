package humaapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
)

// A bareRouter lets a call enter at the API's router only if the caller could have sent
// the same request there themselves. Any other handler of their server may check who
// is calling. Entering at that handler instead would be a guess, since it may have the
// API under a prefix, or not at all, and other routes at the API's paths.
type bareRouter struct {
	graph.Executor
	adapter huma.Adapter
}

func (e bareRouter) Execute(ctx context.Context, call *graph.Call) graph.Result {
	if handler := outermost(ctx); handler != nil && adapts(reflect.ValueOf(e.adapter), reflect.ValueOf(handler)) {
		return e.Executor.Execute(ctx, call)
	}
	return graph.Result{Err: &graph.Error{
		Code: code.Forbidden, Message: "Nothing was sent: the call could bypass authentication around the API's router.",
		Hint: "The operator must name the service's outermost handler: humaapi.New(api, &openapi.Options{Handler: handler})",
	}}
}

// outermost returns the handler of the server that took the request of ctx, or nil if
// there is none.
func outermost(ctx context.Context) http.Handler {
	server, ok := ctx.Value(http.ServerContextKey).(*http.Server)
	switch {
	case !ok:
		return nil
	case server.Handler == nil:
		return http.DefaultServeMux
	}
	return server.Handler
}

// adapts reports whether an adapter is router, or was made from it. No method of an
// adapter gives its router, but each has it in a field, or has another adapter there.
func adapts(adapter, router reflect.Value) bool {
	if adapter.Kind() == reflect.Interface {
		adapter = adapter.Elem()
	}
	if !adapter.IsValid() || router.Kind() != reflect.Pointer {
		return false
	}
	if adapter.Type() == router.Type() {
		return adapter.Pointer() == router.Pointer()
	}
	fields := reflect.Indirect(adapter)
	if fields.Kind() != reflect.Struct || !adapter.Type().Implements(reflect.TypeFor[huma.Adapter]()) {
		return false
	}
	for _, field := range fields.Fields() {
		if adapts(field, router) {
			return true
		}
	}
	return false
}
