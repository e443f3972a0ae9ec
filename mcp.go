package skein

import (
	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/mcpserver"
	"github.com/skein-mcp/skein/internal/face/mcpserver/optool"
	"github.com/skein-mcp/skein/internal/system/version"
)

func (s *Server) newMCP(g *snapshot) *mcpserver.Server {
	opts := mcpserver.Options{
		Version: version.String(), Title: g.schema.Title, Logger: s.logger,
		AllowWrite: g.schema.Mutation() != nil, Search: g.mode == ModeProgressive,
		Named: g.permitted(), OnlyNamed: g.named.only, SpendRequests: g.requests.Spend, Names: g.engine.Names,
	}
	if g.engine.Confirm {
		opts.Confirmations = s.state
	}
	if g.mode == ModeOperations && !g.named.only {
		opts.Operations = optool.New(g.schema, g.engine.Limits)
	}
	return mcpserver.New(backend{g.engine, g.guide}, s.store, opts)
}

// backend answers the MCP tools.
type backend struct {
	*engine.Engine
	*discover.Guide
}

func (b backend) Validate(req engine.Request) (report []byte, valid bool) {
	x := b.Explain(req)
	return x.JSON(), x.Valid
}

func (b backend) Search(text string) string { return b.Guide.Search(text, discover.DefaultHits).Text }

func (b backend) SDL() string { return b.Resource() }
