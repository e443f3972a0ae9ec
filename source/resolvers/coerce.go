package resolvers

import (
	"errors"
	"fmt"
	"slices"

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
	t = t.Nullable()
	switch {
	case t.Kind == graph.List:
		return m.completeList(out, value, t.Of, defaults)
	case t.Kind == graph.Input && value[0] == '{':
		return m.completeObject(out, value, t, defaults)
	}
	return appendLeaf(out, value, t)
}

func (m *model) completeList(out, value []byte, of *graph.Type, defaults int) (_ []byte, err error) {
	items := [][]byte{value} // One item stands for a list of it.
	if value[0] == '[' {
		items = slices.Collect(jsonscan.Items(value))
	}
	out = append(out, '[')
	for _, item := range items {
		if out, err = m.complete(jsonscan.Separate(out), item, of, defaults); err != nil {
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
			depth++
			if depth > maxDefaults {
				return nil, errors.New("defaults refer to each other without end")
			}
			member = m.schema.Default(f)
		}
		if member == nil && f.Type.Kind != graph.NonNull {
			continue
		}
		if out, err = m.complete(jsonscan.AppendKey(out, f.Name), member, f.Type, depth); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func (m *model) givenFields(value []byte, t *graph.Type) (map[string][]byte, error) {
	given, hasNull := map[string][]byte{}, false
	for name, member := range jsonscan.Members(value) {
		if sdlgraph.Find(t.Fields, string(name)) == nil {
			return nil, fmt.Errorf("%s has no field %.80s", t.Name, name)
		}
		given[string(name)] = member
		hasNull = hasNull || jsonscan.IsNull(member)
	}
	if m.schema.OneOf[t] && (len(given) != 1 || hasNull) {
		return nil, fmt.Errorf("%s takes exactly one field, which must not be null", t.Name)
	}
	return given, nil
}
