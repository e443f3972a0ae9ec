package resolvers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// maxDefaults bounds how deep defaults may bring in other defaults.
const maxDefaults = 32

// complete appends an input with the defaults of its omitted fields, at every
// depth. Defaults counts those that value is inside of.
func (m *model) complete(out, value []byte, t *graph.Type, defaults int) ([]byte, error) {
	if jsonscan.IsNull(value) {
		if t.Kind == graph.NonNull {
			return nil, fmt.Errorf("%s cannot be null", sdlgraph.Notation(t))
		}
		return append(out, "null"...), nil
	}
	switch t = nullable(t); {
	case t.Kind == graph.List:
		return m.completeList(out, value, t.Of, defaults)
	case t.Kind == graph.Input && value[0] == '{':
		return m.completeObject(out, value, t, defaults)
	case t.Kind == graph.Input, !validLeaf(value, t):
		return nil, fmt.Errorf("%.80s is not a value of %s", value, t.Name)
	case t == graph.ID && value[0] != '"':
		return appendString(out, string(value)), nil
	}
	return append(out, value...), nil
}

func (m *model) completeList(out, value []byte, of *graph.Type, defaults int) (_ []byte, err error) {
	items := [][]byte{value} // One item stands for a list of it.
	if value[0] == '[' {
		items = slices.Collect(jsonscan.Items(value))
	}
	out = append(out, '[')
	for _, item := range items {
		if out, err = m.complete(separate(out), item, of, defaults); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func (m *model) completeObject(out, value []byte, t *graph.Type, defaults int) (_ []byte, err error) {
	given, err := m.givenFields(value, t)
	if err != nil {
		return nil, err
	}
	out = append(out, '{')
	for _, f := range t.Fields {
		member, depth := given[f.Name], defaults
		if member == nil && f.Default != "" {
			if depth++; depth > maxDefaults {
				return nil, errors.New("defaults refer to each other without end")
			}
			member = m.defaultOf(f)
		}
		if member == nil && f.Type.Kind != graph.NonNull {
			continue
		}
		if out, err = m.complete(appendKey(out, f.Name), member, f.Type, depth); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func (m *model) givenFields(value []byte, t *graph.Type) (map[string][]byte, error) {
	given, null := map[string][]byte{}, false
	for name, member := range jsonscan.Members(value) {
		if sdlgraph.Find(t.Fields, string(name)) == nil {
			return nil, fmt.Errorf("%s has no field %.80s", t.Name, name)
		}
		given[string(name)], null = member, null || jsonscan.IsNull(member)
	}
	if m.schema.OneOf[t] && (len(given) != 1 || null) {
		return nil, fmt.Errorf("%s takes exactly one field, which must not be null", t.Name)
	}
	return given, nil
}

// validLeaf reports whether JSON other than null is a value of a scalar or enum.
func validLeaf(value []byte, t *graph.Type) bool {
	kind := jsontext.Value(value).Kind()
	switch {
	case t.Kind == graph.Enum:
		name := string(jsonscan.Unquote(value))
		return kind == '"' && slices.ContainsFunc(t.Values, func(v graph.EnumValue) bool { return v.Name == name })
	case t == graph.String:
		return kind == '"'
	case t == graph.ID:
		return kind == '"' || kind == '0'
	case t == graph.Int:
		return kind == '0' && !slices.Contains(value, '.')
	case t == graph.Float:
		return kind == '0'
	case t == graph.Boolean:
		return kind == 't' || kind == 'f'
	}
	return true
}

func (m *model) checkDefault(f *graph.Field) error {
	_, err := m.complete(nil, m.defaultOf(f), f.Type, 0)
	return err
}

// defaultOf returns an input's default as JSON.
func (m *model) defaultOf(f *graph.Field) []byte { return appendLiteral(nil, m.schema.Defaults[f]) }

func appendLiteral(out []byte, v *ast.Value) []byte {
	switch v.Kind {
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return appendString(out, v.Raw)
	case ast.ListValue:
		out = append(out, '[')
		for _, child := range v.Children {
			out = appendLiteral(separate(out), child.Value)
		}
		return append(out, ']')
	case ast.ObjectValue:
		out = append(out, '{')
		for _, child := range v.Children {
			out = appendLiteral(appendKey(out, child.Name), child.Value)
		}
		return append(out, '}')
	default:
		return append(out, v.Raw...)
	}
}

// separate appends a comma, unless an object or an array has just been opened.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

func appendKey(out []byte, name string) []byte { return append(appendString(separate(out), name), ':') }

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // Invalid UTF-8, the only error, is replaced.
	return out
}
