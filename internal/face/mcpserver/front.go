package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"reflect"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/internal/telemetry"
)

// A front is the SDK's server, to which sessions are tied. It passes each
// request to the [Server] that is current then.
type front struct {
	sdk     *mcp.Server
	current func() *Server

	mu      sync.Mutex
	offered *Server // whose tools the SDK knows
}

// fixed returns a front for s alone.
func (s *Server) fixed() *front { return newFront(func() *Server { return s }, false) }

func (o *Options) identity() *mcp.Implementation {
	return &mcp.Implementation{Name: "skein", Title: o.Title, Version: cmp.Or(o.Version, "devel")}
}

func newFront(current func() *Server, changes bool) *front {
	opts := current().opts
	f := &front{current: current, offered: &Server{}}
	f.sdk = mcp.NewServer(
		opts.identity(),
		&mcp.ServerOptions{
			Instructions: instructions(opts),
			PageSize:     math.MaxInt32 - 1, // one page, which listTools reorders
			// The SDK's defaults would promise logging, and notices of every change.
			Capabilities: &mcp.ServerCapabilities{
				Tools:     &mcp.ToolCapabilities{ListChanged: changes},
				Resources: &mcp.ResourceCapabilities{},
			},
			// Every answer describes an API that may sit behind a guard.
			SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
		})
	f.offer()
	schema := &mcp.Resource{URI: schemaURI, Name: "schema", Description: "The GraphQL schema, in SDL.", MIMEType: schemaMediaType}
	f.sdk.AddResource(schema, func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return current().readSchema(ctx, req)
	})
	f.sdk.AddResourceTemplate(anyURI, func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return current().readSaved(ctx, req)
	})
	f.sdk.AddReceivingMiddleware(f.recoverPanics, followCaller, f.listTools, f.listSaved, f.hideSchema)
	return f
}

// offer tells the SDK the current tools if they differ, and it tells the clients.
func (f *front) offer() {
	f.mu.Lock()
	defer f.mu.Unlock()
	last, next := f.offered, f.current()
	if f.offered = next; last == next || reflect.DeepEqual(last.listed, next.listed) {
		return
	}
	for name, t := range next.byName {
		f.sdk.AddTool(&mcp.Tool{Name: name, InputSchema: t.input}, f.callTool)
	}
	for name := range last.byName {
		if next.byName[name] == nil {
			f.sdk.RemoveTools(name)
		}
	}
}

// callTool is the SDK's untyped handler, since the typed one rounds 64-bit
// integers and turns a model's mistake into a protocol error.
func (f *front) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	s := f.current()
	t := s.byName[req.Params.Name]
	if t == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %q", req.Params.Name)}
	}
	c := &call{sdk: req, progress: progressOf(ctx, req)}
	if req.Extra != nil {
		c.header = req.Extra.Header
	}
	var trace telemetry.Meta
	for name, value := range req.Params.Meta {
		text, _ := value.(string)
		setTrace(&trace, name, text)
	}
	return s.runTool(ctx, t, c, req.Params.Arguments, trace).forClient(req.ProtocolVersion()), nil
}

// Follow is [Server.ServeStdio] for a server that may be replaced. latest returns
// the present one, and a channel that closes when there is another. A request
// stays with the server that it started on, and the client is told when its
// tools change.
func Follow(ctx context.Context, in io.Reader, out io.Writer, latest func() (*Server, <-chan struct{})) error {
	f := newFront(func() *Server { s, _ := latest(); return s }, true)
	f.sdk.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			f.offer() // A request may overtake the goroutine below.
			return next(ctx, method, req)
		}
	})
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for ctx.Err() == nil {
			_, replaced := latest()
			f.offer()
			select {
			case <-replaced:
			case <-ctx.Done():
			}
		}
	}()
	return f.serveStdio(ctx, in, out)
}
