package graphql

import "github.com/skein-mcp/skein/internal/system/backend"

// Backend returns [graph.Graph.Backend], which is known without loading.
func (s *source) Backend() string {
	return backend.Name("graphql", backend.URL(s.endpoint), backend.Tenant(s.opts.Header))
}
