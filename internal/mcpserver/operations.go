package mcpserver

import (
	"context"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/optool"
)

// operationTool offers one operation as a tool.
func (s *Server) operationTool(op *optool.Tool) tool {
	hints := annotations{ReadOnly: true}
	if op.Effect != graph.Read {
		hints = annotations{Destructive: new(op.Effect == graph.Destructive)}
	}
	return tool{
		name:        op.Name,
		description: op.Description,
		input:       op.Input(),
		annotations: hints,
		run: func(ctx context.Context, c *call) result {
			req, errs := op.Request(c.values)
			if errs != nil {
				return refusal(errs...)
			}
			return s.run(ctx, c, req, output{}, op.Effect)
		},
	}
}
