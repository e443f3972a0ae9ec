package query

import (
	"slices"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// requireOfRelated adds the tests of what the link with a name leads to.
func (b *builder) requireOfRelated(f *filter, of subject, name string, where []byte) {
	switch link := of.Related[name]; {
	case jsonscan.IsNull(where) && link.Many:
		b.refuse("The filter has null for "+clip.Excerpt(name)+", which is a list.", "Use {count: 0} or {some: {}}, or leave the test out.")
	case jsonscan.IsNull(where):
		b.refuseNull(name)
	case of.function != "":
		of.scope = b.joined(of.scope, name)
		b.require(f, of, where)
	case link.Many:
		b.requireOfList(f, of, link, where)
	default:
		b.requireOfOne(f, of, link, where)
	}
}

// across returns the subject for the rows that a link leads to.
func (b *builder) across(of subject, link mapping.Link) subject {
	far := b.scope(link.Table, false)
	if !link.Many {
		far.foundBy = link.Far[0]
	}
	return subject{scope: far, root: of.root, isRequired: of.isRequired}
}

// requireOfOne tests the row that a foreign key leads to. If there is none its columns are
// null, as they are for @filter and in a left join.
func (b *builder) requireOfOne(f *filter, of subject, link mapping.Link, where []byte) {
	far := b.across(of, link)
	inner := b.filterOf(far, where)
	switch {
	case inner.needsRow:
		f.add(b.exists(of, link, far.scope, inner), inner.traits)
	case inner.tests != nil:
		on := joined(b.join(of.column, link, far.scope), " AND ", always)
		rowOrNulls := "(SELECT 1) AS " + far.alias + "_one LEFT JOIN " + far.from() + " ON " + on
		inner.seeks = false
		f.add("EXISTS (SELECT 1 FROM "+rowOrNulls+whereClause(b.conditions(far.scope, inner))+")", inner.traits)
	}
}

var listOperators = []string{mapping.Some, mapping.None, mapping.Every, mapping.Rows, mapping.And, mapping.Or, mapping.Not}

// requireOfList tests the rows on the many side of a link.
func (b *builder) requireOfList(f *filter, of subject, link mapping.Link, where []byte) {
	var ofOneRow jsonscan.Object
	for key, value := range jsonscan.Members(where) {
		switch name := string(key); {
		case !slices.Contains(listOperators, name):
			ofOneRow.Add(name, value)
		case isJunction(name):
			b.junction(f, of, name, value, func(f *filter, of subject, where []byte) { b.requireOfList(f, of, link, where) })
		case jsonscan.IsNull(value):
			b.refuseNull(name)
		case name == mapping.Rows:
			f.merge(b.countFilter(of, link, value))
		default:
			b.quantify(f, of, link, name, value)
		}
	}
	if !ofOneRow.IsEmpty() {
		b.quantify(f, of, link, mapping.Some, ofOneRow.JSON())
	}
}

func (b *builder) quantify(f *filter, of subject, link mapping.Link, quantifier string, where []byte) {
	of.isRequired = of.isRequired && quantifier == mapping.Some
	far := b.across(of, link)
	inner := b.filterOf(far, where)
	if quantifier == mapping.Every {
		// A row for which the test is null does not pass it.
		fails := "NOT coalesce(" + b.conjunction(far.scope, inner) + ", " + never + ")"
		inner = filter{tests: []string{fails}, traits: inner.negated()}
	}
	test, some := b.exists(of, link, far.scope, inner), inner.traits
	some.varies, some.needsRow = true, true
	if quantifier == mapping.Some {
		f.add(test, some)
	} else {
		f.add("NOT "+test, some.negated())
	}
}

// exists returns the test that a link leads to a row of far that passes a filter.
func (b *builder) exists(of subject, link mapping.Link, far *scope, f filter) string {
	if link.Steps != nil {
		pairs := b.across(of, link.Steps[0])
		onward := filter{tests: []string{b.exists(pairs, link.Steps[1], far, f)}, traits: f.traits}
		return b.exists(of, link.Steps[0], pairs.scope, onward)
	}
	// SQLite runs EXISTS for each row, where IN lets it start from the few rows that an index
	// finds. But IN can be null, and it compares by the collation of its left side.
	keepsCollation := link.Many || !slices.ContainsFunc(link.Far, func(c *catalog.Column) bool { return !c.Type.Numeric() })
	isIn := func() string {
		return b.operands(of.scope, link.Near) + " IN (" + b.selectOperands(far, link.Far, b.conditions(far, f)) + ")"
	}
	switch _, loops := b.Dialect.(Looper); {
	case f.refers || !keepsCollation || link.Overlaps:
	case of.isRequired && (f.seeks || scansChildren(link)):
		return isIn()
	case loops && scansChildren(link):
		return "coalesce(" + isIn() + ", " + never + ")"
	}
	return "EXISTS (SELECT 1 FROM " + far.from() + whereClause(append(b.join(of.column, link, far), b.conditions(far, f)...)) + ")"
}

// requireIsNull tests whether a foreign key leads to no row.
func (b *builder) requireIsNull(f *filter, of subject, value []byte) {
	switch {
	case jsonscan.IsNull(value):
		b.refuseNull(of.IsNull)
	case of.foundBy == nil || of.function != "":
		b.refuse("Only a column, or the row that a foreign key leads to in a where, can be tested with "+of.IsNull+".", "For a list with no rows, use {count: 0}.")
	default:
		f.addNullTest(stored(of.scope, of.foundBy), value)
	}
}
