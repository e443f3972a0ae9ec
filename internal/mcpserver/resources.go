package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/internal/results"
)

// serveSaved makes the caller's saved results resources. The SDK's own table of
// resources is the same for everyone, so they stay out of it.
func (s *Server) serveSaved(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if read, ok := req.(*mcp.ReadResourceRequest); ok && read.Params != nil && read.Params.URI != schemaURI {
			return s.readSaved(ctx, read.Params.URI)
		}
		res, err := next(ctx, method, req)
		if list, ok := res.(*mcp.ListResourcesResult); ok && err == nil {
			for _, item := range s.store.List(ctx, results.MostListed) {
				list.Resources = append(list.Resources, &mcp.Resource{URI: item.URI, Name: item.Name, MIMEType: item.MediaType, Size: item.Size})
			}
		}
		return res, err
	}
}

func (s *Server) readSaved(ctx context.Context, uri string) (mcp.Result, error) {
	file, err := s.store.Open(ctx, uri)
	if err != nil {
		data, _ := json.Marshal(map[string]string{"uri": uri}) // strings always encode
		return nil, &jsonrpc.Error{Code: mcp.CodeResourceNotFound, Message: "Resource not found: " + err.Message + ". " + err.Hint, Data: data}
	}
	contents := &mcp.ResourceContents{URI: uri, MIMEType: file.MediaType}
	if len(file.Content) > 0 && results.IsText(file) {
		contents.Text = string(file.Content)
	} else {
		contents.Blob = file.Content
	}
	res := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}
	res.CacheScope = "private"
	return res, nil
}
