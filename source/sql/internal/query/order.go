package query

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A term is one part of an order.
type term struct {
	SortKey

	// column is the one whose index might give the term's order, if there is one.
	column *catalog.Column

	descending, nullsFirst, notNull bool
}

// ascending is the direction of a term that the caller did not ask for.
var ascending = []byte(`"asc"`)

// withValue adds the terms that sort by a value in a caller's direction. c is the column
// that the value is, or nil for one that is computed or joined.
func (b *builder) withValue(order []term, value string, t *catalog.Type, c *catalog.Column, direction []byte) []term {
	for _, key := range b.Dialect.SortKeys(value, t) {
		order = withTerm(order, term{
			SortKey: key, column: c, notNull: value == countRows || c != nil && c.NotNull && !t.Unnormalized,
			descending: bytes.HasPrefix(direction, []byte(`"desc`)), nullsFirst: bytes.HasSuffix(direction, []byte(`first"`)),
		})
		c = nil
	}
	return order
}

// withTerm adds a term, unless the order has its key already.
func withTerm(order []term, t term) []term {
	if slices.ContainsFunc(order, func(other term) bool { return other.SQL == t.SQL }) {
		return order
	}
	return append(order, t)
}

// indexPutsNullsFirst reports where nulls come when an index is read in a term's direction.
func (b *builder) indexPutsNullsFirst(t term) bool {
	return (b.Dialect.NullsFirst() || t.column != nil && t.column.IndexedNullsFirst) != t.descending
}

func (b *builder) orderClause(order []term) string {
	if len(order) == 0 {
		return ""
	}
	if g, gathers := b.Dialect.(Gatherer); gathers {
		return sortClause(g, order, false)
	}
	parts := make([]string, len(order))
	for i, t := range order {
		parts[i] = t.SQL
		if t.descending {
			parts[i] += " DESC"
		}
		if t.notNull {
			t.nullsFirst = b.indexPutsNullsFirst(t)
		}
		switch byDefault := b.Dialect.NullsFirst() != t.descending; {
		case t.nullsFirst == byDefault:
		case t.nullsFirst:
			parts[i] += " NULLS FIRST"
		default:
			parts[i] += " NULLS LAST"
		}
	}
	return " ORDER BY " + strings.Join(parts, ", ")
}

// An ordering is the order of a list, with what it says of a row's place.
type ordering struct {
	terms []term

	// placed reports that the terms' values say where a row is, and unique that no two
	// rows have the same.
	placed, unique bool

	// isByKey reports that the order starts with the key, whose index gives it.
	isByKey bool
}

// order returns the caller's order with its ties broken. With no key, they are broken by
// the columns that are read: rows that still tie look the same, and no hidden column has a say.
func (b *builder) order(s *scope, orderBy []byte) ordering {
	var order []term
	var sorted []value
	for item := range jsonscan.Items(orderBy) {
		b.eachSorted(s, item, func(owner *scope, name string, direction []byte) {
			c := owner.Named[name]
			if c == nil {
				order = b.withCount(order, owner, name, jsonscan.Get(direction, mapping.Rows))
				return
			}
			b.noteTested(owner, c, byParts)
			var own *catalog.Column
			if owner == s {
				own = c
			}
			order, sorted = b.withValue(order, owner.column(c), c.Type, own, direction), append(sorted, stored(owner, c))
		})
	}
	if s.Sorted && order == nil {
		if position := b.Dialect.Position(); position != "" {
			order = []term{{SortKey: SortKey{position, wholeNumber}, notNull: true}}
		}
		return ordering{terms: order}
	}
	breakTies := func(key SortKey, c *catalog.Column) {
		order = withTerm(order, term{SortKey: key, column: c, notNull: c != nil && c.NotNull, nullsFirst: b.Dialect.NullsFirst()})
	}
	key := s.Key
	mayBeNull := func(c *catalog.Column) bool { return !c.NotNull }
	if s.RowID != nil && (key == nil || slices.ContainsFunc(key, mayBeNull)) {
		key = append(slices.Clip(key), s.RowID)
	}
	for _, c := range key {
		breakTies(SortKey{b.operand(s, c), c.Type}, c)
	}
	unique := key != nil && !s.Inherited
	if !unique {
		read := slices.DeleteFunc(slices.Clone(s.Columns), func(c *catalog.Column) bool { return !slices.Contains(s.outputs, s.column(c)) })
		for _, c := range read {
			if c.Type.Ordered() {
				breakTies(SortKey{b.operand(s, c), c.Type}, c)
			}
		}
		// Values that are equal may yet look different, as 1.0 and 1.00 do.
		for _, c := range slices.Concat(key, read) {
			sorted = append(sorted, stored(s, c))
		}
		for _, v := range sorted {
			if spelling, differs := b.Dialect.Spelling(v.SQL, v.Type); differs {
				breakTies(spelling, nil)
			}
		}
	}
	cannotCompare := func(t term) bool { return !t.Type.Ordered() }
	isByKey := unique && order[0].column == key[0] && !key[0].Type.Unnormalized && s.joins == nil
	return ordering{terms: order, placed: order != nil && !slices.ContainsFunc(order, cannotCompare), unique: unique, isByKey: isByKey}
}

// eachSorted visits what an item of order_by names, through the foreign keys that lead to one
// row. Each is a column or else a link to many rows.
func (b *builder) eachSorted(s *scope, item []byte, visit func(owner *scope, name string, direction []byte)) {
	for key, direction := range jsonscan.Members(item) {
		switch name := string(key); {
		case jsonscan.IsNull(direction):
		case s.Named[name] != nil || s.Related[name].Many:
			visit(s, name, direction)
		default:
			b.eachSorted(b.joined(s, name), direction, visit)
		}
	}
}

// withCount adds the term that sorts by the number of rows that the link with a name leads to.
func (b *builder) withCount(order []term, s *scope, name string, direction []byte) []term {
	if jsonscan.IsNull(direction) {
		return order
	}
	count := b.countToSortBy(s, s.Related[name])
	if s.foundBy != nil {
		count = "CASE WHEN " + s.column(s.foundBy) + " IS NOT NULL THEN " + count + " END"
	}
	return b.withValue(order, count, wholeNumber, nil, direction)
}
