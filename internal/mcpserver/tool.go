package mcpserver

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/internal/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/optool"
)

// A tool is one MCP tool. To offer another, add it to [Server.tools].
type tool struct {
	name        string
	description string
	input       *optool.Schema
	annotations mcp.ToolAnnotations

	// unlisted keeps a tool out of tools/list. It still answers a call, so that
	// a model that tries it learns why it is missing.
	unlisted bool

	// run answers a call. It reads the arguments it knows, and checks
	// [arguments.mistakes] before it does anything.
	run func(context.Context, *call) result
}

// A call is one use of a tool.
type call struct {
	*arguments

	// header holds the HTTP caller's headers. It is nil on stdio.
	header http.Header
}

func object(properties map[string]*optool.Schema, required ...string) *optool.Schema {
	return &optool.Schema{Type: "object", Properties: properties, Required: required}
}

// A result is one block of text. It has no structured twin, because some
// clients then drop the text and round big integers.
type result struct {
	text    string
	isError bool
}

func newProblem(errorCode, message, hint string) *diag.Error {
	return &diag.Error{Code: errorCode, Message: message, Hint: hint}
}

// refusal returns a GraphQL response that has errors and no data.
func refusal(problems ...*diag.Error) result {
	return result{text: string(diag.List(problems).Response()), isError: true}
}

// addTool uses the SDK's untyped handler, since the typed one rounds 64-bit
// integers and turns a model's mistake into a protocol error.
func (s *Server) addTool(t tool) {
	declared := &mcp.Tool{Name: t.name, Description: t.description, InputSchema: t.input, Annotations: &t.annotations}
	if !t.unlisted {
		s.listed = append(s.listed, declared)
	}
	s.sdk.AddTool(declared, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		r := s.runTool(ctx, &t, req)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.text}}, IsError: r.isError}, nil
	})
}

func (s *Server) runTool(ctx context.Context, t *tool, req *mcp.CallToolRequest) (r result) {
	defer func() {
		if v := recover(); v != nil {
			s.logPanic(t.name, v)
			r = internalError(t)
		}
	}()
	args, ok := parseArguments(req.Params.Arguments)
	if !ok {
		return refusal(newProblem(code.BadArgument, "arguments must be a JSON object", "Send the arguments by name, as the tool's input schema lists them."))
	}
	c := &call{arguments: args}
	if req.Extra != nil {
		c.header = req.Extra.Header
	}
	return t.run(ctx, c)
}

func internalError(t *tool) result {
	hint := "This is a bug in Skein, and its log has the details. Other calls still work."
	if !t.annotations.ReadOnlyHint {
		hint += " The write may have been applied: check before you repeat it."
	}
	return refusal(newProblem(code.Internal, t.name+" failed with an internal error", hint))
}
