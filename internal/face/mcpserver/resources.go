package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/results"
)

// anyURI sends the reads of saved results to [Server.readSaved]. The SDK's table
// of resources is the same for every caller, so they stay out of it.
var anyURI = &mcp.ResourceTemplate{Name: "saved", URITemplate: "{+uri}"}

// listSaved lists the caller's saved results as resources, and hides [anyURI].
func (f *front) listSaved(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		res, err := next(ctx, method, req)
		if err != nil {
			return res, err
		}
		switch list := res.(type) {
		case *mcp.ListResourceTemplatesResult:
			list.ResourceTemplates = []*mcp.ResourceTemplate{}
		case *mcp.ListResourcesResult:
			items, err := f.current().store.List(ctx, results.MostListed)
			if err != nil {
				return nil, f.current().unavailable(err)
			}
			for _, item := range items {
				list.Resources = append(list.Resources, &mcp.Resource{URI: item.URI, Name: item.Name, MIMEType: item.MediaType, Size: item.Size})
			}
		}
		return res, nil
	}
}

func (s *Server) unavailable(err *graph.Error) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Code + ": " + err.Message + ". " + s.opts.Names.In(err.Hint)}
}

func (s *Server) readSaved(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := req.Params.URI
	file, err := s.store.Open(ctx, uri)
	if err != nil && err.Code == code.Unavailable {
		return nil, s.unavailable(err)
	} else if err != nil {
		data, _ := json.Marshal(map[string]string{"uri": uri}) // strings always encode
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Resource not found: " + err.Message + ". " + err.Hint, Data: data}
	}
	contents := &mcp.ResourceContents{URI: uri, MIMEType: file.MediaType}
	if len(file.Content) > 0 && results.IsText(file) {
		contents.Text = string(file.Content)
	} else {
		contents.Blob = file.Content
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}
