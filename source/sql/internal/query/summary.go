package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// summary returns the cell for the groups of a @count or an @aggregate.
func (b *builder) summary(l listing, summary graph.Summary, groups *shape) string {
	s, f := b.chosen(l)
	s.inner = summary.Keys != nil
	g, gathers := b.Dialect.(Gatherer)
	b.declineIf(s.inner && l.join != nil && gathers && !g.Correlates())
	var cells, groupBy []string
	add := func(v SortKey) {
		groups.add(strconv.Itoa(len(cells))).leaf = v.Type
		cells = append(cells, b.Dialect.Cell(s.output(v.SQL), v.Type))
	}
	for _, key := range summary.Keys {
		by, shown := b.groupKey(s, key)
		groupBy = append(groupBy, by)
		if gathers && g.WholeSort(by, shown.Type) != "" {
			groupBy = append(groupBy, g.WholeSort(by, shown.Type))
		}
		add(shown)
	}
	add(SortKey{countRows, wholeNumber})
	for _, m := range summary.Measures {
		add(b.measure(l, s, m.Function, m.Path))
	}
	clauses := s.from() + whereClause(b.conditions(s, f))
	if groupBy == nil {
		return b.Dialect.Row([]string{b.Dialect.One(b.Dialect.Row(cells), clauses)})
	}
	return b.Dialect.List(b.Dialect.Row(cells), s.subquery(clauses+" GROUP BY "+strings.Join(groupBy, ", ")))
}

// groupKey returns what rows are grouped by, and the value that stands for a group.
func (b *builder) groupKey(root *scope, key graph.GroupKey) (by string, shown SortKey) {
	s, last := b.along(root, key.Path)
	c := b.Mapping.Columns[last]
	if key.Period == "" || c == nil {
		v := b.spelled(s, c, byEquality)
		return v.SQL, SortKey{v.SQL, v.Type}
	}
	b.declineIf(!c.Type.Dated())
	b.noteTested(s, c, byParts)
	return b.Dialect.Period(s.column(c), key.Period, c.Type).SQL, SortKey{b.Dialect.Aggregate(mapping.Min, s.column(c), c.Type), c.Type}
}

// measure returns a function of the values at a path from each row of a group.
func (b *builder) measure(l listing, s *scope, function string, path []*graph.Field) SortKey {
	if at := slices.IndexFunc(path, func(f *graph.Field) bool { return b.Mapping.Links[f].Many }); at >= 0 {
		return b.measureAcross(l, s, function, path[:at+1], path[at+1:])
	}
	s, last := b.along(s, path)
	c := b.Mapping.Columns[last]
	if b.declineIf(c == nil); b.declines {
		return SortKey{countRows, wholeNumber}
	}
	switch function {
	case mapping.Sum:
		b.noteTested(s, c, byParts)
		return b.exactSum(SortKey{s.column(c), c.Type})
	case mapping.Rows:
		return SortKey{"count(" + b.unlessBlank(b.shown(s, c, byEquality)) + ")", wholeNumber}
	case mapping.Distinct:
		b.declineIf(c.Type.Unnormalized)
		return SortKey{"count(DISTINCT " + b.unlessBlank(b.ordered(l, s, c)) + ")", wholeNumber}
	}
	// The least of some texts is a number to directives if all of them are.
	v := b.shown(s, c, byParts)
	b.declineIf(v.Type.Kind == catalog.Text)
	return SortKey{b.Dialect.Aggregate(function, v.SQL, v.Type), v.Type}
}

func (b *builder) exactSum(of SortKey) SortKey {
	sum, isExact := b.Dialect.ExactSum(of.SQL, of.Type)
	b.declineIf(!isExact)
	return sum
}

// measureAcross measures the rows of a list within each row, and then what that gives.
func (b *builder) measureAcross(l listing, s *scope, function string, toList, within []*graph.Field) SortKey {
	s, last := b.along(s, toList)
	if b.declineIf(len(within) == 0 || function == mapping.Distinct); b.declines {
		return SortKey{countRows, wholeNumber}
	}
	link := b.Mapping.Links[last]
	far := b.scope(link.Table, false)
	inner := b.measure(l, far, function, within)
	each := "(SELECT " + inner.SQL + " FROM " + far.from() + whereClause(b.join(s.column, link, far)) + ")"
	if function == mapping.Sum || function == mapping.Rows {
		return b.exactSum(SortKey{each, inner.Type})
	}
	return SortKey{b.Dialect.Aggregate(function, each, inner.Type), inner.Type}
}
