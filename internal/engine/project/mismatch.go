package project

import (
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
)

// tellSource passes on that sent is not a t, which is f's type or that of its items.
func tellSource(f *schema.Field, t *schema.Type, sent []byte) {
	m := graph.Mismatch{Sent: sent, Depth: listDepth(f.Type) - listDepth(t)}
	switch {
	case f.Relation != nil:
		// Its value may be any part of its operation's result.
	case f.Operation != nil && f.Operation.Def.Definition != nil:
		m.Type = f.Operation.Def.Result
		f.Operation.Def.Definition.Contradicted(m)
	case f.Def != nil && f.Def.Definition != nil:
		m.Field, m.Type = f.Def.Name, f.Def.Type
		f.Def.Definition.Contradicted(m)
	}
}

func listDepth(t *schema.Type) (depth int) {
	for ; t != nil; t = t.Of {
		if t.Kind == graph.List {
			depth++
		}
	}
	return depth
}
