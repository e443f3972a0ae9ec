package query

import (
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// referenceIn returns the path of an operand that is {field: "a.b"}. For a column that
// holds JSON, such an operand is a value like any other.
func referenceIn(operand []byte, t *catalog.Type) (path string, isReference bool) {
	for name, value := range jsonscan.Members(operand) {
		if string(name) != "field" || value[0] != '"' {
			return "", false
		}
		path, isReference = string(jsonscan.Unquote(value)), t.Ordered()
	}
	return path, isReference
}

// compareWithField returns the test of a value against another of the row, or of the group,
// that the whole filter is about.
func (b *builder) compareWithField(of subject, v value, operator Operator, text string) string {
	how, start := byParts, of.root.WhereType
	if operator == Equal || operator == NotEqual {
		how = byEquality
	}
	if of.isGroup {
		start = of.root.HavingType
	}
	path := b.path(start, text)
	var other value
	switch {
	case path == nil:
		return never
	case !of.isGroup:
		other = b.valueAlong(of.root, path, how)
	case path[0].Name == mapping.Rows:
		other = computed(mapping.Rows, countRows, wholeNumber)
	default:
		s, c := b.joinedAlong(of.root, path[1:])
		other = b.aggregate(s, path[0].Name, c, of.groups)
	}
	if !areComparable(v.Type, other.Type) {
		b.refuse(clip.Excerpt(v.Name)+" and "+clip.Excerpt(text)+" are of types that cannot be compared.", "Compare numbers with numbers, times with times, and text with text.")
	}
	return b.Dialect.CompareValues(SortKey{v.SQL, v.Type}, operator, SortKey{other.SQL, other.Type})
}

// valueAlong returns the value at the end of a path, with no join.
func (b *builder) valueAlong(s *scope, path []*graph.Field, how test) value {
	if c := b.Mapping.Columns[path[0]]; c != nil {
		b.noteTested(s, c, how)
		return stored(s, c)
	}
	link := b.Mapping.Links[path[0]]
	far := b.scope(link.Table, false)
	v := b.valueAlong(far, path[1:], how)
	return computed(v.Name, "(SELECT "+v.SQL+" FROM "+far.from()+whereClause(b.join(s.column, link, far))+" LIMIT 1)", v.Type)
}

func areComparable(a, b *catalog.Type) bool {
	switch {
	case !a.Ordered() || !b.Ordered():
		return false
	case a.Kind == catalog.Any || b.Kind == catalog.Any, a.Numeric() && b.Numeric(), a.Dated() && b.Dated():
		return true
	}
	return a.Kind == b.Kind && a.Enum == b.Enum && (a.Kind != catalog.Other || a.SQL == b.SQL)
}
