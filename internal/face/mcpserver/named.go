package mcpserver

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/mcpserver/named"
)

// GraphQLTools lists the names of the tools that take or describe GraphQL.
func GraphQLTools() (names []string) {
	for _, t := range new(Server).tools() {
		names = append(names, t.name)
	}
	return names
}

// namedTool offers one of the operator's documents as a tool.
func (s *Server) namedTool(op *named.Operation) tool {
	only := engine.Writes
	if op.Effect == graph.Read {
		only = engine.Reads
	}
	return tool{
		name:        op.Name,
		description: op.Description,
		input:       op.Variables.Input(),
		annotations: annotate(op.Effect),
		run: func(ctx context.Context, c *call) result {
			variables, errs := op.Variables.Read(c.values, op.Effect)
			if errs != nil {
				return refusal(errs...)
			}
			req := engine.Request{Query: op.Document, Variables: variables, Only: only, Lenient: true, AskAll: "ask for the next page"}
			return s.run(ctx, c, req, output{fixedFields: true}, op.Effect)
		},
	}
}

// hideSchema keeps the schema out of the list of resources while only named
// operations run.
func (f *front) hideSchema(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		res, err := next(ctx, method, req)
		if list, ok := res.(*mcp.ListResourcesResult); ok && err == nil && f.current().opts.OnlyNamed {
			list.Resources = slices.DeleteFunc(list.Resources, func(r *mcp.Resource) bool { return r.URI == schemaURI })
		}
		return res, err
	}
}

// takesGraphQL reports whether graphql_query is offered.
func (o *Options) takesGraphQL() bool { return o.Operations == nil && !o.OnlyNamed }

// savedReader returns the name of a named tool that reads saved results, or "".
func (o *Options) savedReader() string {
	if i := slices.IndexFunc(o.Named, func(op *named.Operation) bool { return op.ReadsSaved }); i >= 0 {
		return o.Named[i].Name
	}
	return ""
}
