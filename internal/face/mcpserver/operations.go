package mcpserver

import (
	"context"

	"github.com/skein-mcp/skein/internal/face/mcpserver/named"
	"github.com/skein-mcp/skein/internal/face/mcpserver/optool"
)

// operationTool offers one operation as a tool.
func (s *Server) operationTool(op *optool.Tool) tool {
	return tool{
		name: op.Name, description: op.Description, input: op.Input(), annotations: annotate(op.Effect),
		run: func(ctx context.Context, c *call) result {
			req, errs := op.Request(c.values)
			if errs != nil {
				return refusal(errs...)
			}
			return s.run(ctx, c, req, output{})
		},
	}
}

// namedTool offers one of the operator's documents as a tool.
func (s *Server) namedTool(op *named.Operation) tool {
	return tool{
		name: op.Name, description: op.Description, input: op.Variables.Input(), annotations: annotate(op.Effect),
		run: func(ctx context.Context, c *call) result {
			req, errs := op.Variables.Request(op.Document, c.values, op.Effect)
			if errs != nil {
				return refusal(errs...)
			}
			return s.run(ctx, c, req, output{fixedFields: true})
		},
	}
}
