package named

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/internal/schema"
)

// A usage is what an operation may reach, whatever its variables say. The
// operation need not be valid.
type usage struct {
	schema    *schema.Schema
	fragments map[string]*definition

	// parts are the operation and then its fragments.
	parts []*definition

	// calls are the operations that it selects, other than by a relation.
	calls []*schema.Operation

	// targets has, for a variable, the first argument or input field that it is the value of.
	targets map[string]*schema.Field

	// down names a selected source that could not be loaded.
	down string
}

func survey(s *schema.Schema, d *definition, fragments map[string]*definition) *usage {
	u := &usage{schema: s, fragments: fragments, parts: []*definition{d}, targets: map[string]*schema.Field{}}
	root := s.Root.Query
	if d.operation.Operation == ast.Mutation {
		root = s.Root.Mutation
	}
	u.selections(root, d.selection)
	return u
}

// selections walks what is selected on a type, which is nil if it is unknown.
func (u *usage) selections(on *schema.Type, set ast.SelectionSet) {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			u.selections(u.field(on, s), s.SelectionSet)
		case *ast.InlineFragment:
			if s.TypeCondition == "" {
				u.selections(on, s.SelectionSet)
			} else {
				u.selections(u.schema.TypeCalled(s.TypeCondition), s.SelectionSet)
			}
		case *ast.FragmentSpread:
			if f := u.fragments[s.Name]; f != nil && !slices.Contains(u.parts, f) {
				u.parts = append(u.parts, f)
				u.selections(u.schema.TypeCalled(f.on), f.selection)
			}
		}
	}
}

// field returns the type of a selected field, or nil.
func (u *usage) field(on *schema.Type, selected *ast.Field) *schema.Type {
	if (on == u.schema.Root.Query || on == u.schema.Root.Mutation) && u.schema.IsInAbsentSource(selected.Name) {
		u.down = selected.Name
	}
	if on == nil {
		return nil
	}
	f := u.schema.Field(on, selected.Name)
	if f == nil {
		return nil
	}
	if f.Operation != nil && f.Relation == nil && !slices.Contains(u.calls, f.Operation) {
		u.calls = append(u.calls, f.Operation)
	}
	for _, arg := range f.Args {
		if given := selected.Arguments.ForName(arg.Name); given != nil {
			u.value(arg, given.Value)
		}
	}
	return f.Type.Named()
}

func (u *usage) value(target *schema.Field, v *ast.Value) {
	if v.Kind == ast.Variable && u.targets[v.Raw] == nil {
		u.targets[v.Raw] = target
	}
	for _, child := range v.Children {
		if v.Kind == ast.ListValue && child.Value.Kind != ast.Variable {
			u.value(target, child.Value)
		} else if f := target.Type.Named().Field(child.Name); f != nil {
			u.value(f, child.Value)
		}
	}
}
