package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/optool"
)

// operationTool offers one operation as a tool.
func (s *Server) operationTool(op *optool.Tool) tool {
	annotations := mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(true)}
	if op.Effect != graph.Read {
		annotations = mcp.ToolAnnotations{DestructiveHint: new(op.Effect == graph.Destructive), OpenWorldHint: new(true)}
	}
	return tool{
		name:        op.Name,
		description: op.Description,
		input:       op.Input(),
		annotations: annotations,
		run: func(ctx context.Context, c *call) result {
			req, errs := op.Request(c.values)
			if errs != nil {
				return refusal(errs...)
			}
			req.Header = c.header
			resp := s.backend.Execute(ctx, req)
			return result{text: string(resp.JSON), isError: resp.Failed}
		},
	}
}
