package document

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// placement checks that each of our directives is on a field that it suits.
func (v *validator) placement(f *ast.Field, def *schema.Field) {
	for _, d := range f.Directives {
		if needs, hint := misplaced(schema.DirectiveNamed(d.Name), def); needs != "" {
			v.invalid(d.Position, "@%s belongs on %s, and %s is not one.", d.Name, needs, f.Name).WithHint(hint)
		}
	}
}

// misplaced returns what kind of field d needs and how to repair that, or
// nothing if def is of that kind.
func misplaced(d *schema.Directive, def *schema.Field) (needs, hint string) {
	const moveToCall = "Move it to the field that makes the call."
	t, named := def.Type.Nullable(), def.Type.Named()
	switch d {
	case schema.Headers, schema.Encode:
		if def.Operation == nil || def.Relation != nil {
			return "an operation", moveToCall
		}
	case schema.All:
		if def.Operation == nil || !def.Operation.IsRead() {
			return "a read or a relation", moveToCall
		}
		if def.Operation.Graph.Unpaged {
			return "an operation whose pages can be followed", "Page with its own arguments, and select its cursor."
		}
	case schema.Filter, schema.Sort, schema.First, schema.Count:
		if t.Kind != graph.List && t != schema.JSON || named.Meta {
			return "a list of the API's", listsWithin(named)
		}
	case schema.Pick:
		if named != schema.JSON {
			return "a JSON field", "Select its fields in braces instead."
		}
	case schema.Decode:
		if named != schema.String || def == schema.TypenameField {
			return "a String field", "Remove it."
		}
	}
	return "", ""
}

func listsWithin(t *schema.Type) string {
	var lists []string
	for _, f := range t.Fields {
		if f.Type.Nullable().Kind == graph.List && !t.Meta {
			lists = append(lists, f.Name)
		}
	}
	if len(lists) == 0 {
		return "Remove it."
	}
	return "Move it to a list inside: " + suggest.List(lists, 5) + "."
}

// listDirectives checks what the directives on a list say, where no variable is
// needed to know, so that their mistakes come in one reply with the others.
func (v *validator) listDirectives(f *ast.Field, def *schema.Field) {
	var list shape.ListArgs
	for _, d := range f.Directives {
		directive := schema.DirectiveNamed(d.Name)
		if len(d.Arguments) == 0 {
			list.Set(directive, nil)
		} else if !HasVariable(d.Arguments[0].Value) {
			if args, err := Arguments(d.Arguments, directive.Args, nil, nil); err == nil {
				list.Set(directive, args[0])
			}
		}
	}
	if !list.Any() {
		return
	}
	// What is masked depends on the way to the field, which only planning knows.
	for _, err := range shape.CheckList(def.Type, list) {
		v.add(err).At = f.Position
	}
}

// HasVariable reports whether there is a variable anywhere in a value.
func HasVariable(v *ast.Value) bool {
	return v.Kind == ast.Variable || slices.ContainsFunc(v.Children, func(child *ast.ChildValue) bool { return HasVariable(child.Value) })
}
