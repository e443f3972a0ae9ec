package skein

import (
	"net/http"

	"github.com/skein-mcp/skein/internal/face/web"
)

// MCPHandler serves MCP alone, at whatever path a mux routes to it, behind the
// guards of [Server.Handler]. opts may be nil.
//
// A service is reached by names that Skein cannot know. So unless
// [HTTPOptions.AllowHosts] lists some, a program may use any name, and a web
// page only localhost or an IP address, which still stops DNS rebinding.
func (s *Server) MCPHandler(opts *HTTPOptions) (http.Handler, error) {
	site, err := s.Handler(opts)
	if err != nil {
		return nil, err
	}
	return web.OnlyMCP(site, opts == nil || len(opts.AllowHosts) == 0), nil
}
