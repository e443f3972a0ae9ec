package plan

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
)

// Foresight returns a call that selects what a source foresees of a write: the scalars of its
// result and, if withRecords is set, those of the records in it. It returns nil if the result has none.
func Foresight(s *schema.Schema, write *Call, withRecords bool) *Call {
	field := &ast.Field{Alias: write.Field.Name, Name: write.Field.Name, Position: write.At()}
	field.SelectionSet = scalarsOf(write.Field.Type.Named(), write.At(), withRecords)
	if field.SelectionSet == nil {
		return nil
	}
	b := &builder{schema: s, op: &document.Operation{}, plan: &Plan{}}
	n := b.node(write.Field.Operation.Parent(), secret.Place{}, []*ast.Field{field})
	n.Call = &Call{Node: n, Schema: s}
	return n.Call
}

func scalarsOf(t *schema.Type, at *ast.Position, goesDeeper bool) (set ast.SelectionSet) {
	for _, f := range t.Fields {
		selected := &ast.Field{Alias: f.Name, Name: f.Name, Position: at}
		if named := f.Type.Named(); named.IsComposite() && goesDeeper {
			selected.SelectionSet = scalarsOf(named, at, false)
		}
		if len(f.RequiredArgs()) == 0 && (f.Type.Named().IsLeaf() || selected.SelectionSet != nil) {
			set = append(set, selected)
		}
	}
	return set
}
