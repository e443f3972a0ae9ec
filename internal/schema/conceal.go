package schema

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A source that is not selective sends withheld fields along with the others.
// This file helps to keep them out of everything but the data.

// HasWithheld reports whether any reply may hold a field that is withheld.
func (s *Schema) HasWithheld() bool { return len(s.concealed) > 0 }

// MayHoldWithheld reports whether the operation's reply may hold a field that is withheld.
func (o *Operation) MayHoldWithheld() bool { return o.Field.Type.Named().MayHoldWithheld }

// MentionsWithheld reports whether text seems to quote a record with a withheld field, as
// JSON or as JSON within a string.
func (s *Schema) MentionsWithheld(text string) bool {
	return slices.ContainsFunc(s.concealed, func(wire string) bool {
		return strings.Contains(text, `"`+wire+`"`) || strings.Contains(text, `"`+wire+`\`)
	})
}

// Withholds reports whether a path into a value of type t, in the source's names,
// may lead to or through a field that is withheld.
func Withholds(t *Type, path []string) bool {
	for t = t.Nullable(); t.Kind == graph.List && len(path) > 0; t = t.Of.Nullable() {
		path = path[1:]
	}
	if len(path) == 0 || !t.MayHoldWithheld {
		return false
	}
	var next []*Type
	for _, member := range slices.Concat(t.Possible(), t.lostMembers) {
		if fieldByWire(member.withheld, path[0]) != nil {
			return true
		}
		f := fieldByWire(member.Fields, path[0])
		if f != nil && !slices.Contains(next, f.Type) {
			next = append(next, f.Type)
		}
	}
	return slices.ContainsFunc(next, func(below *Type) bool { return Withholds(below, path[1:]) })
}

// Strip returns a value of type t without its withheld fields, at any depth.
func Strip(value []byte, t *Type) []byte { return strip(value, t.Named(), 0) }

func strip(value []byte, t *Type, depth int) []byte {
	// Each level reads those below it again, and no key lies this deep.
	const deepest = 8
	switch opening := jsonscan.Peek(value, 0); {
	case !t.MayHoldWithheld:
		return value
	case depth > deepest:
		return []byte("null")
	case opening == '[':
		var items [][]byte
		for item := range jsonscan.Items(value) {
			items = append(items, strip(item, t, depth+1))
		}
		return jsonscan.Array(items)
	case opening != '{' && t.IDField.isDenied():
		return []byte("null")
	case opening != '{':
		return value
	case t.IsAbstract():
		wire := string(jsonscan.Unquote(jsonscan.Get(value, TypenameField.Name)))
		if member := typeByWire(t.Members, wire); member != nil {
			return strip(value, member, depth)
		}
		return []byte("null")
	}
	out := []byte{'{'}
	for name, member := range jsonscan.Members(value) {
		if fieldByWire(t.withheld, string(name)) != nil {
			continue
		}
		if f := fieldByWire(t.Fields, string(name)); f != nil {
			member = strip(member, f.Type.Named(), depth+1)
		}
		out = append(jsonscan.AppendKey(out, string(name)), member...)
	}
	return append(out, '}')
}

type sourceField struct {
	on   *graph.Type
	name string
}

func (s *Schema) noteWithheld(t *Type, f *Field) {
	name := f.Wire
	if f.Relation != nil {
		name = f.Relation.Def.Name
	}
	if s.withheldFields == nil {
		s.withheldFields = map[sourceField]bool{}
	}
	s.withheldFields[sourceField{t.Def, name}] = true
}

// WithholdsField is [graph.Call.Withholds].
func (s *Schema) WithholdsField(on *graph.Type, field string) bool {
	return s.withheldFields[sourceField{on, field}]
}
