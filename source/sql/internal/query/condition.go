package query

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A focus is the value that a part of a @filter tests: a row, or else its column, the rows that
// a link leads to from it, or their number.
type focus struct {
	listing
	root, scope *scope

	column   *catalog.Column
	list     *mapping.Link
	isLength bool

	// required is the list's filter, while every row that is kept must pass this part.
	required *filter
}

var conditionOperators = map[graph.ConditionKind]Operator{
	graph.Equal: Equal, graph.Less: Less, graph.AtMost: AtMost, graph.Greater: Greater, graph.AtLeast: AtLeast,
}

// holds returns a test that is true where a condition is, and elsewhere false or null.
func (b *builder) holds(c graph.Condition, at focus) string {
	if c.Kind == graph.Not || c.Kind == graph.OfSome || c.Kind == graph.Any && len(c.Parts) > 1 {
		at.required = nil
	}
	parts := func(at focus, operator, none string) string {
		tests := make([]string, len(c.Parts))
		for i, part := range c.Parts {
			tests[i] = b.holds(part, at)
		}
		return joined(tests, operator, none)
	}
	switch c.Kind {
	case graph.All:
		return parts(at, " AND ", always)
	case graph.Any:
		return parts(at, " OR ", never)
	case graph.Not:
		return "NOT coalesce(" + parts(at, " AND ", always) + ", " + never + ")"
	case graph.OfField:
		return parts(b.focusOn(at, c.Field), " AND ", always)
	case graph.OfLength:
		at.isLength = true
		return parts(at, " AND ", always)
	case graph.OfSome:
		if b.declineIf(at.list == nil); b.declines {
			return never
		}
		far := b.scope(at.list.Table, false)
		test := parts(focus{listing: at.listing, root: at.root, scope: far}, " AND ", always)
		return "EXISTS (SELECT 1 FROM " + far.from() + whereClause(append(b.join(at.scope.column, *at.list, far), test)) + ")"
	case graph.IsNull:
		return b.isNull(at)
	default:
		return b.compares(c, at)
	}
}

func (b *builder) focusOn(at focus, f *graph.Field) focus {
	link, isLink := b.Mapping.Links[f]
	b.declineIf(at.column != nil || at.list != nil)
	switch {
	case b.declines:
	case !isLink:
		at.column = b.Mapping.Columns[f]
		b.declineIf(at.column == nil)
	case link.Many:
		at.list = &link
	default:
		at.scope, at.required = b.joined(at.scope, f.Name), nil
	}
	return at
}

func (b *builder) isNull(at focus) string {
	switch {
	case at.column != nil:
		v := b.shown(at.scope, at.column, byEquality)
		if v.Type.Kind == catalog.Text {
			return at.scope.column(at.column) + " IS NULL"
		}
		return b.unlessBlank(v) + " IS NULL"
	case at.scope.foundBy == nil || at.isLength:
		return never
	default:
		return at.scope.column(at.scope.foundBy) + " IS NULL"
	}
}

func (b *builder) compares(c graph.Condition, at focus) string {
	how, operator := byParts, conditionOperators[c.Kind]
	if c.Kind == graph.Equal || c.Kind == graph.In {
		how = byEquality
	}
	var v value
	switch {
	case at.isLength && at.list != nil:
		v = computed(mapping.Rows, b.countOf(at.scope, *at.list), wholeNumber)
	case c.Operand == nil:
		v = b.ordered(at.listing, at.scope, at.column)
	default:
		v = b.shown(at.scope, at.column, how)
	}
	switch b.declineIf(at.isLength && at.list == nil); {
	case b.declines:
		return never
	case c.Operand == nil:
		return b.comparesFields(v, operator, c.Other, at)
	case c.Kind == graph.Like:
		// To directives, a backslash before any other character is itself.
		pattern := string(jsonscan.Unquote(c.Operand))
		b.declineIf(v.Type.Kind != catalog.Text || strings.Contains(escapes.Replace(pattern), `\`))
		return b.Dialect.Like(v.SQL, pattern, v.Type, true, b.bind)
	}
	operands := [][]byte{c.Operand}
	if c.Kind == graph.In {
		operands = slices.Collect(jsonscan.Items(c.Operand))
	}
	b.declineIf(slices.ContainsFunc(operands, func(operand []byte) bool { return !comparesAlike(operand, v.Type) }))
	windows := at.required
	if windows == nil {
		windows = new(filter)
	}
	test := func(v value) string {
		switch {
		case c.Kind != graph.In:
			return b.comparison(windows, v, operator, c.Operand)
		case v.Type.Dated():
			return b.inTimes(windows, v, operands)
		}
		return b.in(v, operands)
	}
	if how == byEquality && v.Type.Kind == catalog.Text && v.Column != at.column && !at.column.Type.Unnormalized {
		// The column's own equality may be looser, but its index serves that.
		return "(" + test(stored(at.scope, at.column)) + " AND " + test(v) + ")"
	}
	return test(v)
}

var escapes = strings.NewReplacer(`\\`, "", `\%`, "", `\_`, "")

// comparesAlike reports whether a database and the engine read an operand alike for values of a type.
func comparesAlike(operand []byte, t *catalog.Type) bool {
	const digitsOfFloat = 15
	text := string(jsonscan.Unquote(operand))
	switch {
	case t.Kind == catalog.Text:
		_, isTime := moment.Parse(text)
		return operand[0] == '"' && !isTime
	case t.Kind == catalog.Int:
		return strings.Trim(text, "-0123456789") == ""
	case t.Numeric():
		return len(text) <= digitsOfFloat
	}
	return true
}

func (b *builder) comparesFields(v value, operator Operator, path []*graph.Field, at focus) string {
	owner, last := b.along(at.root, path)
	other := b.ordered(at.listing, owner, b.Mapping.Columns[last])
	isExact := func(t *catalog.Type) bool { return t.Kind == catalog.Int || t.Kind == catalog.Decimal }
	b.declineIf(v.Type.Kind != other.Type.Kind && (!isExact(v.Type) || !isExact(other.Type)) && (!v.Type.Dated() || !other.Type.Dated()))
	test := b.Dialect.CompareValues(SortKey{v.SQL, v.Type}, operator, SortKey{other.SQL, other.Type})
	if operator != Equal {
		return test
	}
	return "(" + test + " OR " + b.unlessBlank(v) + " IS NULL AND " + b.unlessBlank(other) + " IS NULL)"
}
