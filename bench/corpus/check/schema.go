package check

import (
	"fmt"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/text/names"
)

// A schema is the types of Skein's SDL: what a client would know.
type schema map[string]*ast.Definition

func parseSchema(sdl string) (schema, error) {
	doc, err := parser.ParseSchema(&ast.Source{Input: sdl})
	if err != nil {
		return nil, fmt.Errorf("reading Skein's SDL: %w", err)
	}
	s := schema{}
	for _, def := range doc.Definitions {
		s[def.Name] = def
	}
	return s, nil
}

func (s schema) operation(field skein.Field) (def *ast.FieldDefinition) {
	parent := s["Query"]
	if field.Kind == "mutation" {
		parent = s["Mutation"]
	}
	for name := range strings.SplitSeq(field.Address, ".") {
		def = parent.Fields.ForName(name)
		parent = s[def.Type.Name()]
	}
	return def
}

// composite returns the object or input object that t is, or is a list of.
func (s schema) composite(t *ast.Type) *ast.Definition {
	if def := s[t.Name()]; def != nil && len(def.Fields) > 0 {
		return def
	}
	return nil
}

// spellings returns what GraphQL may call a name of the description: with a
// suffix if another took its place, and otherwise without.
func spellings(wire string) []string {
	legal := names.Legal(wire)
	return []string{names.Legal(legal + "_" + names.Suffix(wire)), legal}
}

// A noField is a property that a type has no field for.
type noField struct{ typeName, property string }

func (e *noField) Error() string {
	return fmt.Sprintf("%s has no field for %q", e.typeName, e.property)
}

func fieldFor(def *ast.Definition, wire string) *ast.FieldDefinition {
	for _, name := range spellings(wire) {
		if f := def.Fields.ForName(name); f != nil {
			return f
		}
	}
	return nil
}

// isOurs reports whether t is Skein's own type of that name, which takes a
// suffix if the description has one too.
func (s schema) isOurs(t *ast.Type, name string) bool {
	def := s.composite(t)
	return def != nil && strings.HasPrefix(def.Name, name) && def.Fields.ForName("media_type") != nil && def.Fields.ForName("text") != nil
}

// variable restates a value in the names of an input type.
func (s schema) variable(v any, t *ast.Type) (any, error) {
	def := s.composite(t)
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			var err error
			if list[i], err = s.variable(item, t); err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		if def != nil {
			return s.inputObject(v, def)
		}
	case string:
		if s.isOurs(t, "Upload") {
			return map[string]any{"base64": []byte(v)}, nil
		}
	}
	return v, nil
}

func (s schema) inputObject(v map[string]any, def *ast.Definition) (_ map[string]any, err error) {
	object := make(map[string]any, len(v))
	for wire, member := range v {
		f := fieldFor(def, wire)
		if f == nil {
			return nil, &noField{def.Name, wire}
		}
		if object[f.Name], err = s.variable(member, f.Type); err != nil {
			return nil, err
		}
	}
	return object, nil
}
