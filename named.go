package skein

import (
	"errors"

	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/mcpserver"
	"github.com/skein-mcp/skein/internal/face/mcpserver/named"
	"github.com/skein-mcp/skein/internal/face/mcpserver/optool"
)

// NamedOperations are documents that the operator has written.
type NamedOperations struct {
	// Files are .graphql files, or folders of them. Each operation in them
	// becomes a tool, and may use the fragments of any.
	Files []string

	// Only refuses every other document, on every face.
	Only bool
}

// namedOperations are [NamedOperations] once loaded.
type namedOperations struct {
	all  []*named.Operation
	only bool
}

// nameOperations loads the operator's documents, and makes them the engine's
// allow-list if so asked.
func (g *snapshot) nameOperations(opts *Options) error {
	if len(opts.Named.Files) == 0 {
		if opts.Named.Only {
			return errors.New("Options.Named.Only leaves nothing to run; give the .graphql files with Options.Named.Files")
		}
		return nil
	}
	config := named.Config{Schema: g.schema, Limits: g.engine.Limits, Taken: mcpserver.GraphQLTools()}
	if g.mode == ModeOperations && !opts.Named.Only {
		for _, tool := range optool.New(g.schema, g.engine.Limits) {
			config.Taken = append(config.Taken, tool.Name)
		}
	}
	set, err := named.Load(opts.Named.Files, config)
	if err != nil {
		return err
	}
	g.schema.Warnings = append(g.schema.Warnings, set.Warnings...)
	if g.named = (namedOperations{set.Operations, opts.Named.Only}); g.named.only {
		g.engine.Listed = func(query, _ string) bool { return set.Lists(query) }
	}
	return nil
}

// permitted returns the named operations of which scopes deny g's callers nothing.
func (g *snapshot) permitted() (ops []*named.Operation) {
	for _, op := range g.named.all {
		if !g.engine.Denies(engine.Request{Query: op.Document}) {
			ops = append(ops, op.In(g.schema))
		}
	}
	return ops
}
