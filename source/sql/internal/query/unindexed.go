package query

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// Many foreign keys have no index. A subquery for each parent would then scan the children
// each time, so the forms in this file read them once for all the parents.

// A Looper is a [Dialect] whose planner never turns NOT EXISTS into a hash join, and always keeps
// the rows of an IN in an index of its own.
type Looper interface{ LoopsOverSubqueries() }

func scansChildren(link mapping.Link) bool {
	isIndexed := func(c *catalog.Column) bool { return !c.Unindexed }
	return link.Many && link.Steps == nil && !slices.ContainsFunc(link.Far, isIndexed)
}

// countsAtOnce reports whether a link's rows are best counted by [builder.grouped].
func countsAtOnce(s *scope, link mapping.Link) bool {
	return scansChildren(link) && slices.Equal(link.Near, s.Key) && !s.Inherited
}

// grouped returns what follows FROM for a group for each parent, and the number of its children.
func (b *builder) grouped(parents *scope, link mapping.Link) (from, count string) {
	children := b.scope(link.Table, false)
	on := strings.Join(b.join(parents.column, link, children), " AND ")
	from = parents.from() + " LEFT JOIN " + children.from() + " ON " + on + " GROUP BY " + b.operandList(parents, link.Near)
	return from, "count(" + children.column(link.Far[0]) + ")"
}

// countFilter returns the tests of the number of rows that a link leads to.
func (b *builder) countFilter(of subject, link mapping.Link, tests []byte) filter {
	testsOf := func(count string) (f filter) {
		b.requireOfValue(&f, of, computed(mapping.Rows, count, wholeNumber), tests)
		f.needsRow = false // A row that is missing has none.
		return f
	}
	if refers := bytes.Contains(tests, []byte(`"field"`)); refers || !countsAtOnce(of.scope, link) {
		return testsOf(b.countOf(of.scope, link))
	}
	parents := b.scope(of.Table, false)
	from, count := b.grouped(parents, link)
	f := testsOf(count)
	test := b.operands(of.scope, link.Near) + " IN (SELECT " + b.operandList(parents, link.Near) + " FROM " + from + " HAVING " + b.conjunction(parents, f) + ")"
	var nulls []string
	for _, c := range link.Near {
		if !c.NotNull || of.foundBy != nil {
			nulls = append(nulls, of.column(c)+" IS NULL")
		}
	}
	if nulls != nil {
		test = "CASE WHEN " + joined(nulls, " OR ", never) + " THEN " + b.conjunction(of.scope, testsOf("0")) + " ELSE coalesce(" + test + ", " + never + ") END"
	}
	return filter{tests: []string{test}, traits: f.traits}
}

// countToSortBy returns the number of rows that a link leads to, and may add a join for it.
func (b *builder) countToSortBy(s *scope, link mapping.Link) string {
	if !countsAtOnce(s, link) {
		return b.countOf(s, link)
	}
	parents := b.scope(s.Table, true)
	from, count := b.grouped(parents, link)
	on := make([]string, len(link.Near))
	for i, c := range link.Near {
		on[i] = Equal.Between(b.operand(s, c), parents.output(b.operand(parents, c)))
	}
	count = parents.output(count)
	s.joins = append(s.joins, leftJoin{table: parents.subquery(from), far: parents, on: strings.Join(on, " AND ")})
	return "coalesce(" + count + ", 0)"
}
